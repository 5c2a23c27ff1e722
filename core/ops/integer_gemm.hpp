// What ONNX's integer convolutions and matrix products have in common.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

/// The inputs of QLinearConv and QLinearMatMul. A tensor's scale and zero point follow it.
namespace qlinear {
enum Input : uint8_t { x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, bias };
}  // namespace qlinear

/// Those inputs, without the bias.
std::vector<Port> qlinear_ports();
/// The inputs of ConvInteger and MatMulInteger: two tensors, then their zero points.
std::vector<Port> integer_ports();

/// Applies ConvInteger or MatMulInteger to a QLinear node's operands.
ValueId integer_sums(DecompositionBuilder& node, std::string_view op, Attributes attributes = {});
/// An input that is a scalar or a list, shaped to broadcast along the axis that has `later_axes`
/// after it. One with more axes stays as it is.
ValueId along_axis(DecompositionBuilder& node, size_t input, size_t later_axes);
/// Takes int32 sums to the QLinear node's output. The two scales broadcast to the sums.
ValueId rescale_sums(DecompositionBuilder& node, ValueId sums, ValueId x_scale, ValueId w_scale);

}  // namespace tenon::core::ops
