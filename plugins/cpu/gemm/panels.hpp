// Prepacked constant weights for the float GEMM. See ukernels/kernels.hpp for the panel layout.
#pragma once

#include <memory>

#include "base/matrices.hpp"
#include "fusion/operators.hpp"
#include "ukernels/gemm/kernels.hpp"

namespace tenon::cpu {

/// With this many rows each, the threads can afford to all read the same weights.
inline constexpr size_t rows_per_thread = 48;

/// Calls `body(index, matrix, first column, columns)` in parallel for each panel of a stack.
template <class Body>
void for_each_panel(const Machine& machine, const MatrixStack& stack, const Body& body) {
  const size_t width = machine.simd->panel_width;
  const size_t across = divide_up(stack.columns, width);
  machine.for_each(stack.starts.size() * across, (stack.depth() + 1) * width, [&](size_t i) {
    const size_t column = i % across * width;
    body(i, i / across, column, std::min(width, stack.columns - column));
  });
}

/// A string that identifies the stack's layout, as a cache key for KernelArgs::share_packed.
std::string key_of(const MatrixStack& stack);

size_t packed_float_count(const Machine& machine, const MatrixStack& stack);

/// Panels that keep their weights at 4 or 8 bits (weight-only quantisation), or as 16-bit floats.
class QuantizedPanels {
 public:
  /// Returns why these weights cannot be packed, or null.
  static const char* unsupported_reason(Value weights, const MatrixStack& stack);
  static Result<std::shared_ptr<const QuantizedPanels>> pack(const Request& request, Value weights,
                                                             const MatrixStack& stack,
                                                             const ChannelMap& map);

  QuantizedPanels(const Machine& machine, Value weights, const MatrixStack& stack);

  const QuantizedPanelKernels& kernels() const { return *kernels_; }
  QuantizedPanel operator[](size_t index) const;

 private:
  void fill(const Machine& machine, Value constant, const MatrixStack& stack, const ChannelMap& map,
            uint8_t* memory) const;

  const QuantizedPanelKernels* kernels_;
  size_t width_;
  size_t row_bytes_;
  std::vector<size_t> group_lengths_;
  /// Byte offsets from the start of a panel, which begins with the bias.
  size_t scales_;
  size_t zeros_;
  size_t rows_;
  size_t panel_bytes_;
  const uint8_t* memory_ = nullptr;
};

/// Packed weights, in one of three forms.
struct Panels {
  /// Given the length of the runs of A, it may choose `columns`.
  static Result<Panels> pack(const Request& request, Value weights, const MatrixStack& stack,
                             const ChannelMap& map, size_t run_length = 0);

  /// Returns one panel, dequantised into `buffer` if need be. It is not for `columns`.
  const float* as_floats(size_t index, size_t panel_size, size_t width, float* buffer) const;

  const float* floats = nullptr;
  const float* columns = nullptr;  ///< For GemmKernels::dot_products.
  std::shared_ptr<const QuantizedPanels> quantized;
};

/// About how many half cycles the dot products of one row take. The GEMM takes one per weight.
size_t dot_product_cost(const Machine& machine, const MatrixStack& stack, size_t run_length);

}  // namespace tenon::cpu
