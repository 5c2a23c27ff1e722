// Code shared by ConvInteger, MatMulInteger, QLinearConv and QLinearMatMul.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

/// The input indices of QLinearConv and QLinearMatMul.
namespace qlinear {
enum Input : uint8_t { x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, bias };
}  // namespace qlinear

/// The inputs of QLinearConv and QLinearMatMul, without the bias.
constexpr PortList qlinear_ports() {
  return {{"x", elements::bytes},
          {"x_scale", elements::floats},
          Port{"x_zero_point"}.like(qlinear::x),
          {"w", elements::bytes},
          {"w_scale", elements::floats},
          Port{"w_zero_point"}.like(qlinear::w),
          Port{"y_scale", elements::floats}.scalar(),
          Port{"y_zero_point", elements::bytes}.scalar()};
}
/// The inputs of ConvInteger and MatMulInteger: two tensors, then their zero points.
constexpr PortList integer_ports() {
  return {{"x", elements::bytes},
          {"w", elements::bytes},
          Port{"x_zero_point"}.like(0).optional(),
          Port{"w_zero_point"}.like(1).optional()};
}

/// Adds a ConvInteger or MatMulInteger that computes a QLinear node's int32 accumulators.
ValueId integer_accumulate(DecompositionBuilder& node, std::string_view op,
                           Attributes attributes = {});
/// Reshapes a scalar or 1-D input to broadcast along the axis that has `later_axes` axes after it.
/// Any other input is returned unchanged.
ValueId along_axis(DecompositionBuilder& node, size_t input, size_t later_axes);
/// Requantizes int32 accumulators to the QLinear node's output. Both scales broadcast to `sums`.
ValueId requantize_accumulators(DecompositionBuilder& node, ValueId sums, ValueId x_scale,
                                ValueId w_scale);

}  // namespace tenon::core::ops
