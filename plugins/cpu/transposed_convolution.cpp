// A transposed convolution in two steps: a matrix product gives what each input pixel contributes
// through each tap, and then each output row sums the contributions that land on it.
#include "filter.hpp"
#include "gemm.hpp"
#include "window.hpp"

namespace tenon::cpu {
namespace {

const char* objection(Node node) {
  if (node.output().rank() > 4 || node.integer("group") != 1)
    return "its kernel takes one group, in one or two dimensions";
  return Filter::objection(node);
}

Fusions fusions(Node /*node*/) { return {.channel_steps = true, .activation = true}; }

// Sums contributions, which are laid out as [input y, input x, tap y, tap x, channel].
struct RowSummer {
  void sum(const SimdKernels& simd, const float* contributions, int64_t row, float* out) const {
    for (int64_t column = 0; column < x.output; ++column)
      std::copy_n(bias, channels, out + column * channels);
    const int64_t pixel_size = y.kernel * x.kernel * channels;
    for (int64_t tap_y = 0; tap_y < y.kernel; ++tap_y) {
      const int64_t reach = row + y.pad_before - tap_y * y.dilation;
      if (reach < 0 || reach % y.stride != 0 || reach / y.stride >= y.input) continue;
      const float* taps =
          contributions + reach / y.stride * x.input * pixel_size + tap_y * x.kernel * channels;
      for (int64_t tap_x = 0; tap_x < x.kernel; ++tap_x) {
        // Input pixel i lands on `origin + i * stride`.
        const int64_t origin = tap_x * x.dilation - x.pad_before;
        const int64_t first = pixels_before(-origin);
        const int64_t end = pixels_before(x.output - origin);
        if (first == end) continue;
        float* sums = out + (origin + first * x.stride) * channels;
        simd.binary.of(Binary::add)(
            {{sums, x.stride * channels, false},
             {taps + first * pixel_size + tap_x * channels, pixel_size, false},
             sums,
             x.stride * channels,
             static_cast<size_t>(end - first),
             static_cast<size_t>(channels),
             {}});
      }
    }
  }

  int64_t pixels_before(int64_t distance) const {
    return std::clamp<int64_t>((distance + x.stride - 1) / x.stride, 0, x.input);
  }

  WindowAxis y;
  WindowAxis x;
  int64_t channels;
  const float* bias;
};

Result<Executable> specialize(const Request& request, const float* panels, size_t tap_size) {
  const std::vector<WindowAxis> axes = window_axes(request.pattern);
  const DimsView in = request.head().input(0).dims();
  const int64_t channels = request.head().output().dims().back();
  const size_t taps = element_count(request.head().integers("kernel_shape"));
  const RowSummer summer{axes.size() == 2 ? axes[0] : WindowAxis(), axes.back(), channels,
                         panels + taps * tap_size};
  const size_t pixels = summer.y.input * summer.x.input;
  if (pixels == 0 || pixels > (size_t{1} << 40U) / (taps * channels))
    return unsupported("its input is empty or too large");

  std::vector<ProductOffsets> products(taps);
  for (size_t tap = 0; tap < taps; ++tap) products[tap] = {0, tap * tap_size, tap * channels};
  const Gemm gemm(request.machine, RowLayout::dense(pixels, in.back()), channels, taps * channels,
                  std::move(products), {});
  TENON_TRY_ASSIGN(const size_t scratch,
                   request.args.add_scratch(pixels * taps * channels * sizeof(float)));

  return [=, machine = request.machine, activation = request.pattern.activation, batch = in[0],
          image_size = pixels * in.back()](const RunArgs& args) {
    const size_t row_size = summer.x.output * channels;
    for (int64_t image = 0; image < batch; ++image) {
      gemm.run(args.input<float>(0) + image * image_size, panels, nullptr,
               args.scratch<float>(scratch));
      machine.for_ranges(summer.y.output, row_size, [&](size_t begin, size_t end) {
        for (size_t row = begin; row < end; ++row) {
          float* out = args.output<float>() + (image * summer.y.output + row) * row_size;
          summer.sum(*machine.simd, args.scratch<float>(scratch), static_cast<int64_t>(row), out);
          activation.apply(*machine.simd, out, out, row_size);
        }
      });
    }
    return Status();
  };
}

// A matrix for each tap, and then the bias.
Result<Specializer> pack(const Request& request) {
  const Filter filter(request.head());
  const auto outputs = static_cast<size_t>(filter.dims[1]);
  const ChannelMap map(request.pattern, outputs, request.head().input(2));
  const auto taps =
      offsets_of(DimsView(filter.dims).subspan(2), DimsView(filter.strides).subspan(2));
  const PanelPacker packer{offsets_of(DimsView(filter.dims).first(1), filter.strides),
                           static_cast<size_t>(filter.strides[1]), outputs,
                           request.machine.simd->panel_width};
  const auto fill = [&](float* packed) {
    const std::vector<float> no_bias(outputs);
    for (const size_t tap : taps) {
      for (size_t panel = 0; panel < packer.panel_count(); ++panel)
        packer.pack(panel, &filter.values.bytes()[tap * sizeof(float)], map.scale.data(),
                    no_bias.data(), packed);
      packed += packer.size();
    }
    std::ranges::copy(map.shift, packed);
  };
  const std::string key =
      concat("transposed ", request.head().integers("weight_perm"), " ", map.key);
  TENON_TRY_ASSIGN(const float* panels,
                   request.args.share_packed<float>(map.sources, key,
                                                    taps.size() * packer.size() + outputs, fill));
  return [panels, tap_size = packer.size()](const Request& shaped) {
    return specialize(shaped, panels, tap_size);
  };
}

}  // namespace

Operators transposed_convolutions() {
  return {{"ConvTransposeChannelsLast", objection, fusions, pack}};
}

}  // namespace tenon::cpu
