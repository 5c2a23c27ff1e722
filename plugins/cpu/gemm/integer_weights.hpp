#pragma once

#include "gemm/panels.hpp"

namespace tenon::cpu {

/// The size of one panel in bytes, for the ByteGemm layout or else for the int16 kernel's.
inline size_t integer_panel_size(const Machine& machine, size_t depth, bool for_bytes = false) {
  return (for_bytes ? sizeof(int32_t) + round_up(depth, 4) : round_up(depth, 2)) *
         machine.simd->panel_width;
}

/// Shifts a zero point by the same amount as packing shifts the weights to make them signed.
inline int16_t packed_zero(const StoredNumbers& weights, int32_t zero) {
  return static_cast<int16_t>(zero + weights.offset() - (1 << (weights.bits() - 1)));
}

/// The packed weights of an integer GEMM. Constants are packed once, and others on every run.
class IntegerPanels {
 public:
  /// `is_symmetric` allows the ByteGemm layout. Set it only if all packed zero points are 0.
  static Result<IntegerPanels> pack(const Request& request, const MatrixStack& stack,
                                    bool is_symmetric);
  /// For non-constant weights. The request must have concrete shapes.
  static Result<IntegerPanels> pack_at_run(const Request& request, MatrixStack stack);

  const int8_t* prepare(const RunArgs& args) const;
  /// The u8 x s8 kernel that the panels are packed for, or null for the int16 kernel.
  ByteGemm byte_gemm() const { return byte_gemm_; }

 private:
  explicit IntegerPanels(const Machine& machine) : machine_(machine) {}

  Machine machine_;
  ByteGemm byte_gemm_ = nullptr;
  const int8_t* packed_ = nullptr;
  std::optional<MatrixStack> stack_;
  size_t input_ = 0;
  size_t scratch_ = 0;
};

/// Requantisation parameters per output channel. Each array is padded by `max_panel_width`
/// channels.
struct QuantizedChannels {
  /// For a quantised Conv, Gemm or MatMul. Returns nullopt if a sum could overflow int32.
  static std::optional<QuantizedChannels> of(Node head, const MatrixStack& stack);

  /// Folds the input's zero point into the bias, so that the kernel need not subtract it.
  void fold_input_zero(Node head, const MatrixStack& stack);

  std::vector<int32_t> bias;
  /// The biases that could overflow an int32 sum, or empty if there are none. Converters produce
  /// such biases for channels whose weights are almost zero.
  std::vector<double> wide_bias;
  std::vector<int16_t> zeros;  ///< As in IntegerPanel. Empty if all are 0.
  std::vector<float> multipliers;
};

}  // namespace tenon::cpu
