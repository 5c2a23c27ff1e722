// ONNX's quantisation operators, which take their scales and zero points as inputs.
#include <algorithm>
#include <cmath>

#include "base/real_view.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

Granularity granularity_of(Node node) {
  if (node.input(1).type().count() == 1) return {};
  return {node.input(0).dims(), static_cast<size_t>(node.integer("axis")),
          node.integer("block_size")};
}

RealView with_parameters(Tensor integers, const Granularity& granularity, const RunArgs& run) {
  return {integers, {granularity, NumberArray(run.inputs()[1]), NumberArray(run.inputs()[2])}};
}

Result<Executable> dequantize(const KernelArgs& args) {
  return [granularity = granularity_of(args.node()),
          count = args.node().output().type().count()](const RunArgs& run) {
    convert(with_parameters(run.inputs()[0], granularity, run), RealView(run.outputs()[0]), count);
    return Status();
  };
}

// QuantizeLinear with the `precision` attribute: the division is rounded to that element type.
Executable quantize_in(tenon_element precision, const Granularity& granularity, int64_t count) {
  const auto rounded = [read = reader_of<double>(precision),
                        write = writer_of<double>(precision)](double number) {
    uint64_t stored = 0;
    write(&stored, {}, &number);
    read(&stored, {}, &number);
    return number;
  };
  return [=](const RunArgs& run) {
    const NumberArray input(run.inputs()[0]);
    const RealView output = with_parameters(run.outputs()[0], granularity, run);
    for (int64_t i = 0; i < count; ++i) {
      double unscaled = rounded(rounded(input[i]) / rounded(output.scale_at(i)));
      output.write_unscaled({i}, &unscaled);
    }
    return Status();
  };
}

Result<Executable> quantize(const KernelArgs& args) {
  const Granularity granularity = granularity_of(args.node());
  const int64_t count = args.node().output().type().count();
  if (const auto precision = static_cast<tenon_element>(args.node().integer("precision")))
    return quantize_in(precision, granularity, count);
  return [=](const RunArgs& run) {
    convert(RealView(run.inputs()[0]), with_parameters(run.outputs()[0], granularity, run), count);
    return Status();
  };
}

// Computes in float32 at every step, as ONNX Runtime does.
Result<Executable> quantize_dynamically(const KernelArgs& args) {
  return [count = args.node().output().type().count()](const RunArgs& run) {
    constexpr float highest = 255;
    float least = 0;
    float most = 0;
    for (const float x : Span(run.input<float>(0), count)) {
      least = std::min(least, x);
      most = std::max(most, x);
    }
    const float scale = most == least ? 1 : (most - least) / highest;
    const auto zero_point =
        static_cast<uint8_t>(std::nearbyint(std::fmax(0.0F, std::fmin(highest, -least / scale))));
    const RealView::Parameters parameters{{}, {TENON_FLOAT32, &scale}, {TENON_UINT8, &zero_point}};
    convert(RealView(run.inputs()[0]), RealView(run.outputs()[0], parameters), count);
    if (run.outputs()[1]) *run.output<float>(1) = scale;
    if (run.outputs()[2]) *run.output<uint8_t>(2) = zero_point;
    return Status();
  };
}

}  // namespace

KernelTable quantization_kernels() {
  return {{"DequantizeLinear", dequantize},
          {"DynamicQuantizeLinear", quantize_dynamically},
          {"QuantizeLinear", quantize}};
}

}  // namespace tenon::reference
