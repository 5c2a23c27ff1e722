#include "fusion/operators.hpp"

#include "ukernels/gemm/kernels.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t magnitude_piece = 1024;

// 16-bit floats are converted as if they were the rows of a panel, with scales of 1. `out` needs
// room for a row before it.
void read_weights(const SimdKernels& simd, Value weights, size_t first, size_t count, float* out) {
  if (weights.type().quantization()) {
    StoredNumbers(weights).read_reals(first, {out, count});
    return;
  }
  uint16_t halves[magnitude_piece] = {};
  std::memcpy(halves, weights.bytes().data() + first * sizeof(uint16_t), count * sizeof(uint16_t));
  float ones[max_panel_width];
  std::ranges::fill(ones, 1.F);
  const size_t rows = divide_up(count, simd.panel_width);
  (weights.element() == TENON_FLOAT16 ? simd.products->float16 : simd.products->bfloat16)
      .widen({ones, ones, nullptr, reinterpret_cast<const uint8_t*>(halves), &rows, 1},
             out - simd.panel_width, simd.panel_width);
}

}  // namespace

Magnitudes Request::weight_magnitudes() const {
  const Value weights = constant_weights(head());
  const size_t size = weights.type().count();
  if (is_plain_float(weights))
    return machine.simd->magnitudes(reinterpret_cast<const float*>(weights.bytes().data()), size);
  Magnitudes all{0, 0};
  for (size_t first = 0; first < size; first += magnitude_piece) {
    const size_t count = std::min(magnitude_piece, size - first);
    float reals[max_panel_width + magnitude_piece];
    read_weights(*machine.simd, weights, first, count, reals + max_panel_width);
    const Magnitudes piece = machine.simd->magnitudes(reals + max_panel_width, count);
    all = {std::max(all.largest, piece.largest),
           all.mean + piece.mean * static_cast<double>(count) / static_cast<double>(size)};
  }
  return all;
}

}  // namespace tenon::cpu
