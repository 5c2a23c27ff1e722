#include "ops/integer_gemm.hpp"

namespace tenon::core::ops {
namespace {

ValueId cast_to(DecompositionBuilder& node, ValueId value, tenon_element element) {
  return node.apply("Cast", {value}, {{"to", int64_t{element}}});
}

}  // namespace

ValueId integer_accumulate(DecompositionBuilder& node, std::string_view op, Attributes attributes) {
  return node.apply(op,
                    {node.value(qlinear::x), node.value(qlinear::w), node.value(qlinear::x_zero),
                     node.value(qlinear::w_zero)},
                    std::move(attributes));
}

ValueId along_axis(DecompositionBuilder& node, size_t input, size_t later_axes) {
  const Dims dims = node.input(input).dims;
  if (element_count(dims) == 1) return node.apply("Reshape", {node.value(input), node.list({})});
  if (dims.size() > 1) return node.value(input);
  Dims shape(later_axes + 1, 1);
  shape[0] = -1;
  return node.apply("Reshape", {node.value(input), node.list(shape)});
}

// Uses the same arithmetic as Conv and MatMul on quantised types, so that the results agree.
ValueId requantize_accumulators(DecompositionBuilder& node, ValueId sums, ValueId x_scale,
                                ValueId w_scale) {
  const auto wide = [&](ValueId scale) { return cast_to(node, scale, TENON_FLOAT64); };
  const ValueId unit = node.apply("Mul", {wide(x_scale), wide(w_scale)});
  const ValueId factor = node.apply("Div", {unit, wide(along_axis(node, qlinear::y_scale, 0))});
  const ValueId steps =
      node.apply("Mul", {cast_to(node, sums, TENON_FLOAT32), cast_to(node, factor, TENON_FLOAT32)});
  return node.apply("QuantizeLinear",
                    {steps, node.number(1, TENON_FLOAT32), node.value(qlinear::y_zero)});
}

}  // namespace tenon::core::ops
