#include "conv/window.hpp"

namespace tenon::cpu {

std::vector<WindowAxis> window_axes(Node node, const int64_t* input, const int64_t* output) {
  std::vector<WindowAxis> axes(node.integers("kernel_shape").size());
  for (size_t i = 0; i < axes.size(); ++i)
    axes[i] = {input[i],
               output[i],
               node.integers("kernel_shape")[i],
               node.integers("strides")[i],
               node.integers("dilations")[i],
               node.integers("pads")[i],
               node.integers("pads")[axes.size() + i]};
  return axes;
}

std::vector<WindowAxis> window_axes(const Pattern& pattern) {
  const Node head = pattern.head;
  const size_t rank = head.output().rank();
  const size_t first = head.is("ConvInteger") ? 2 : 1;  // It is always channels-first.
  const DimsView out = (head.is("ConvWeightGradient") ? head.input(1) : head.output()).dims();
  std::vector<WindowAxis> axes =
      window_axes(head, &pattern.operands[0].view().dims[first], &out[first]);
  for (size_t i = 0; pattern.pad && i < axes.size(); ++i) {
    axes[i].pad_before += pattern.pad.integers("pads")[i + 1];
    axes[i].pad_after += pattern.pad.integers("pads")[rank + i + 1];
  }
  return axes;
}

RowLayout Windows::layout(size_t run_length, bool joins_taps) const {
  const Dims strides = dense_strides(dims);
  RowLayout rows{{dims[0]}, {strides[0]}, {}, run_length};
  Dims taps;
  Dims tap_strides;
  for (size_t i = 0; i < axes.size(); ++i) {
    rows.add_axis(axes[i].output, axes[i].stride * strides[i + 1]);
    if (axes[i].kernel == 1) continue;
    taps.push_back(axes[i].kernel);
    tap_strides.push_back(axes[i].dilation * strides[i + 1]);
  }
  while (joins_taps && !taps.empty() && std::cmp_equal(tap_strides.back(), rows.run_length)) {
    rows.run_length *= taps.back();
    taps.pop_back();
    tap_strides.pop_back();
  }
  rows.run_offsets = offsets_of(taps, tap_strides);
  return rows;
}

GemmBatch Windows::convolution(size_t groups, size_t outputs) const {
  const size_t inputs = dims.back() / groups;
  const size_t columns = outputs / groups;
  GemmBatch batch{layout(inputs, true), columns, outputs};
  for (size_t group = 0; group < groups; ++group)
    batch.offsets.push_back({group * inputs, group, group * columns, group * columns});
  return batch;
}

Result<PaddedImages> PaddedImages::create(const Request& request, Dims dims, size_t element_size,
                                          std::vector<WindowAxis> axes, size_t slack) {
  PaddedImages images(request.machine, dims, std::move(axes));
  Dims pads(2 * dims.size());
  Dims& padded = images.windows_.dims;
  for (size_t i = 0; i < images.windows_.axes.size(); ++i) {
    const WindowAxis& axis = images.windows_.axes[i];
    padded[i + 1] = axis.padded_size();
    pads[i + 1] = axis.pad_before;
    pads[dims.size() + i + 1] = padded[i + 1] - axis.pad_before - axis.input;
  }
  if (padded == dims && slack == 0) return images;
  double size = 1;
  for (const int64_t dim : padded) size *= static_cast<double>(dim);
  if (size > 0x1p44) return unsupported("its padded input is too large: ", padded);
  images.padder_.emplace(dims, pads, element_size);
  TENON_TRY_ASSIGN(images.scratch_,
                   request.args.add_scratch((element_count(padded) + slack) * element_size));
  return images;
}

Result<PaddedImages> PaddedImages::create(const Request& request, size_t slack) {
  const Value input = request.pattern.input();
  return create(request, input.dims().to_vector(), element_size(input),
                window_axes(request.pattern), slack);
}

const void* PaddedImages::prepare(const RunArgs& args, const void* input, uint64_t fill) const {
  if (!padder_) return input;
  padder_->run(machine_, static_cast<const std::byte*>(input), fill,
               args.scratch<std::byte>(scratch_));
  return args.scratch<void>(scratch_);
}

}  // namespace tenon::cpu
