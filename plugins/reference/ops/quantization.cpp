// ONNX's quantisation operators, whose parameters are inputs.
#include <algorithm>
#include <cmath>

#include "ops/kernels.hpp"
#include "base/real_view.hpp"

namespace tenon::reference {
namespace {

Spread spread_of(Node node) {
  if (node.input(1).type().count() == 1) return {};
  return {node.input(0).dims(), static_cast<size_t>(node.integer("axis")),
          node.integer("block_size")};
}

Reals with_parameters(Tensor integers, const Spread& spread, const RunArgs& run) {
  return {integers, {spread, Numbers(run.inputs()[1]), Numbers(run.inputs()[2])}};
}

Result<Executable> dequantize(const KernelArgs& args) {
  return [spread = spread_of(args.node()),
          count = args.node().output().type().count()](const RunArgs& run) {
    convert(with_parameters(run.inputs()[0], spread, run), Reals(run.outputs()[0]), count);
    return Status();
  };
}

// Divides in the element type `precision`.
Executable quantize_in(tenon_element precision, const Spread& spread, int64_t count) {
  const auto rounded = [read = reader_of<double>(precision),
                        write = writer_of<double>(precision)](double number) {
    uint64_t stored = 0;
    write(&stored, {}, &number);
    read(&stored, {}, &number);
    return number;
  };
  return [=](const RunArgs& run) {
    const Numbers input(run.inputs()[0]);
    const Reals output = with_parameters(run.outputs()[0], spread, run);
    for (int64_t i = 0; i < count; ++i) {
      double steps = rounded(rounded(input[i]) / rounded(output.scale_at(i)));
      output.write_steps({i}, &steps);
    }
    return Status();
  };
}

Result<Executable> quantize(const KernelArgs& args) {
  const Spread spread = spread_of(args.node());
  const int64_t count = args.node().output().type().count();
  if (const auto precision = static_cast<tenon_element>(args.node().integer("precision")))
    return quantize_in(precision, spread, count);
  return [=](const RunArgs& run) {
    convert(Reals(run.inputs()[0]), with_parameters(run.outputs()[0], spread, run), count);
    return Status();
  };
}

// Each step is in float32, as in ONNX Runtime.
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
    const Reals::Parameters parameters{{}, {TENON_FLOAT32, &scale}, {TENON_UINT8, &zero_point}};
    convert(Reals(run.inputs()[0]), Reals(run.outputs()[0], parameters), count);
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
