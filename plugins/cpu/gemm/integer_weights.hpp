// The right-hand side of integer products.
#pragma once

#include "gemm/panels.hpp"

namespace tenon::cpu {

/// The bytes of one panel, for a ByteGemm or else for pairs of 16 bits.
inline size_t integer_panel_size(const Machine& machine, size_t depth, bool for_bytes = false) {
  return (for_bytes ? sizeof(int32_t) + round_up(depth, 4) : round_up(depth, 2)) *
         machine.simd->panel_width;
}

/// A zero point, moved as the packed weights are.
inline int16_t packed_zero(const StoredNumbers& weights, int32_t zero) {
  return static_cast<int16_t>(zero + weights.offset() - (1 << (weights.bits() - 1)));
}

/// The head's weights as panels. Constants are packed once, and others at each run.
class IntegerPanels {
 public:
  /// `is_symmetric` says that they are for an IntegerGemm, and that all their packed zeros are 0.
  static Result<IntegerPanels> pack(const Request& request, const MatrixStack& stack,
                                    bool is_symmetric);
  /// For a specialised request.
  static Result<IntegerPanels> pack_at_run(const Request& request, MatrixStack stack);

  const int8_t* prepare(const RunArgs& args) const;
  /// What they are laid out for. Null for pairs of 16 bits.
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

/// What turns each output channel's products into a result. Each list has a panel's width of spare
/// entries.
struct QuantizedChannels {
  /// Of a quantised convolution, Gemm or MatMul. Nothing if its products might sum past int32.
  static std::optional<QuantizedChannels> of(Node head, const MatrixStack& stack);

  /// Lets a kernel multiply the input as it is stored.
  void fold_input_zero(Node head, const MatrixStack& stack);

  std::vector<int32_t> bias;
  /// Holds the biases that would take a sum past int32, if there are any. Converters give those to
  /// channels whose weights have all but vanished.
  std::vector<double> wide_bias;
  std::vector<int16_t> zeros;  ///< As in IntegerPanel; empty if all are zero.
  std::vector<float> multipliers;
};

}  // namespace tenon::cpu
