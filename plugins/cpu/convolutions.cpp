// A convolution is a matrix product whose rows are the windows of the input, read where they lie.
// One with a single channel in each group is depthwise, and runs across channels instead.
#include "epilogue.hpp"
#include "gemm.hpp"
#include "padder.hpp"
#include "window.hpp"
#include "winograd.hpp"

namespace tenon::cpu {
namespace {

// A filter's axes are [outputs, inputs of a group, kernel...].
size_t outputs_of(const Filter& filter) { return filter.dims[0]; }

bool is_depthwise(const Filter& filter) {
  return filter.groups > 1 && outputs_of(filter) == filter.groups && filter.dims[1] == 1 &&
         filter.dims.size() <= 4;
}

// One output's weights in the order of a channels-last window.
std::vector<size_t> window_offsets(const Filter& filter) {
  const auto channels_last = [](Dims axes) {
    std::rotate(axes.begin() + 1, axes.begin() + 2, axes.end());
    axes.erase(axes.begin());
    return axes;
  };
  return offsets_of(channels_last(filter.dims), channels_last(filter.strides));
}

Fusions fusions(Node node) {
  return {.pad = true,
          .channel_steps = true,
          .residual = !is_depthwise(Filter(node)),
          .activation = true};
}

// `dims` are those of the padded input. Taps that lie side by side in it make one run.
RowLayout windows_of(const std::vector<WindowAxis>& axes, const Dims& dims, size_t groups) {
  const Dims strides = dense_strides(dims);
  RowLayout layout{{dims[0]}, {strides[0]}, {}, dims.back() / groups};
  Dims taps;
  Dims tap_strides;
  for (size_t i = 0; i < axes.size(); ++i) {
    layout.dims.push_back(axes[i].output);
    layout.strides.push_back(axes[i].stride * strides[i + 1]);
    taps.push_back(axes[i].kernel);
    tap_strides.push_back(axes[i].dilation * strides[i + 1]);
  }
  if (std::cmp_equal(tap_strides.back(), layout.run_length))
    layout.run_length *= std::exchange(taps.back(), 1);
  layout.run_offsets = offsets_of(taps, tap_strides);
  return layout;
}

Result<Executable> specialize(const Request& request, const float* panels, size_t group_size) {
  const std::vector<WindowAxis> axes = window_axes(request.pattern);
  const Value input = request.pattern.input();
  Dims padded = input.dims().to_vector();
  Dims pads(2 * padded.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    pads[i + 1] = axes[i].pad_before;
    pads[padded.size() + i + 1] = axes[i].pad_after;
    padded[i + 1] += axes[i].pad_before + axes[i].pad_after;
  }
  // A padded copy of the input spares the microkernel all border cases.
  std::optional<Padder> padder;
  size_t scratch = 0;
  if (std::ranges::max(pads) > 0) {
    double size = sizeof(float);
    for (const int64_t extent : padded) size *= static_cast<double>(extent);
    if (size > 0x1p46) return unsupported("its padding is too large to copy");
    padder.emplace(input.dims(), pads);
    TENON_TRY_ASSIGN(scratch, request.args.add_scratch(element_count(padded) * sizeof(float)));
  }

  const size_t groups = request.head().integer("group");
  const size_t outputs = request.head().output().dims().back();
  std::vector<ProductOffsets> products(groups);
  for (size_t group = 0; group < groups; ++group)
    products[group] = {group * (padded.back() / groups), group * group_size,
                       group * (outputs / groups)};
  TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(request));
  const Gemm gemm(request.machine, windows_of(axes, padded, groups), outputs / groups, outputs,
                  std::move(products), epilogue.activation());

  return [=, machine = request.machine, x = request.index_of(input)](const RunArgs& args) {
    const auto* image = args.input<float>(x);
    if (padder) {
      padder->run(machine, image, 0, args.scratch<float>(scratch));
      image = args.scratch<float>(scratch);
    }
    return epilogue.run(
        args, [&](const float* residual, float* out) { gemm.run(image, panels, residual, out); });
  };
}

Result<Specializer> pack_depthwise(const Request& request, const Filter& filter,
                                   const ChannelMap& map, const std::string& key) {
  const std::vector<size_t> taps = window_offsets(filter);
  const auto fill = [&](float* packed) {
    packed = std::ranges::copy(map.shift, packed).out;
    for (const size_t tap : taps)
      for (size_t c = 0; c < outputs_of(filter); ++c)
        *packed++ = filter.values.at<float>(c * filter.strides[0] + tap) * map.scale[c];
  };
  TENON_TRY_ASSIGN(const float* weights,
                   request.args.share_packed<float>(map.sources, "depthwise " + key,
                                                    (taps.size() + 1) * outputs_of(filter), fill));
  return [weights](const Request& shaped) -> Result<Executable> {
    return channelwise(shaped, shaped.machine.simd->depthwise, weights);
  };
}

Result<Specializer> pack(const Request& request) {
  const Filter filter(request.head());
  const ChannelMap map(request.pattern, outputs_of(filter), request.head().input(2));
  const std::string key =
      concat(request.head().integers("weight_perm"), " ", filter.groups, " ", map.key);
  if (is_depthwise(filter)) return pack_depthwise(request, filter, map, key);
  if (suits_winograd(request.head(), filter)) return pack_winograd(request, filter, map, key);

  const PanelPacker packer{window_offsets(filter), static_cast<size_t>(filter.strides[0]),
                           outputs_of(filter) / filter.groups, request.machine.simd->panel_width};
  const auto fill = [&](float* packed) {
    request.machine.for_ranges(
        filter.groups * packer.panel_count(), packer.panel_size(), [&](size_t begin, size_t end) {
          for (size_t i = begin; i < end; ++i) {
            const size_t group = i / packer.panel_count();
            const size_t first = group * packer.columns;
            packer.pack(i % packer.panel_count(),
                        &filter.values.bytes()[first * packer.column_stride * sizeof(float)],
                        &map.scale[first], &map.shift[first], packed + group * packer.size());
          }
        });
  };
  TENON_TRY_ASSIGN(const float* panels,
                   request.args.share_packed<float>(map.sources, "convolution " + key,
                                                    filter.groups * packer.size(), fill));
  return [panels, group_size = packer.size()](const Request& shaped) {
    return specialize(shaped, panels, group_size);
  };
}

}  // namespace

Operators convolutions() { return {{"ConvChannelsLast", Filter::objection, fusions, pack}}; }

}  // namespace tenon::cpu
