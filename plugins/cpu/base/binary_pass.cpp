#include "base/binary_pass.hpp"

namespace tenon::cpu {

BinaryPass::BinaryPass(Binary function, DimsView a, DimsView b, DimsView out, Activation activation)
    : function_(function),
      nest_(out, {broadcast_strides(a, out.size()), broadcast_strides(b, out.size()),
                  dense_strides(out)}),
      activation_(activation) {}

void BinaryPass::run(const Machine& machine, const float* a, const float* b, float* out) const {
  nest_.run(machine, [&](const auto& at, size_t rows, size_t columns) {
    const auto operand = [&](const float* data, size_t i) {
      return BinaryOperand{data + at[i], nest_.rows().strides[i], nest_.columns().strides[i] == 0};
    };
    machine.simd->binary.of(function_)({operand(a, 0), operand(b, 1), out + at[2],
                                        nest_.rows().strides[2], rows, columns,
                                        activation_.clamp()});
    // A tile is either part of one row or several whole rows, so its output is contiguous.
    activation_.finish(*machine.simd, out + at[2], rows * columns);
  });
}

}  // namespace tenon::cpu
