#pragma once

#include "gemm/panels.hpp"
#include "ukernels/integer/dot_kernels.hpp"

namespace tenon::cpu {

/// In bytes.
inline size_t integer_panel_size(const Machine& machine, const DotKernels& kernels, size_t depth) {
  return (sizeof(int32_t) + round_up(depth, kernels.depth_unit)) * machine.simd->panel_width;
}

/// The kernels for the pattern's input and weights. The depthwise one needs pairs if the weights
/// have zero points.
const DotKernels& dot_kernels_for(const Request& request, bool is_depthwise = false,
                                  bool has_zeros = false);

/// Shifts a zero point by the same amount as packing shifts the weights to make them signed.
inline int32_t packed_zero(const StoredNumbers& weights, int32_t zero) {
  return zero + weights.offset() - (1 << (weights.bits() - 1));
}

/// A narrow matrix leaves most of a vector empty. So several groups of a convolution, or several
/// adjacent pixels, become the parts of one wider matrix, whose other weights are 0. Each `run` of
/// a part's rows starts `step` rows after that of the part before it.
struct Merging {
  size_t merged_run() const { return run + (parts - 1) * step; }
  size_t depth_of(const MatrixStack& stack) const { return stack.depth() / run * merged_run(); }
  size_t groups() const { return are_pixels ? 1 : parts; }
  size_t pixels() const { return are_pixels ? parts : 1; }

  size_t parts = 1;
  size_t run = 1;
  size_t step = 0;
  bool are_pixels = false;  ///< If so, all the parts have the same weights.
};

/// The packed weights of an integer GEMM. Constants are packed once, and others on every run.
class IntegerPanels {
 public:
  static Result<IntegerPanels> pack(const Request& request, const MatrixStack& stack,
                                    Merging merging = {});
  /// For non-constant weights. The request must have concrete shapes.
  static Result<IntegerPanels> pack_at_run(const Request& request, MatrixStack stack);

  const int8_t* prepare(const RunArgs& args) const;
  const DotKernels& kernels() const { return *kernels_; }

 private:
  explicit IntegerPanels(const Request& request)
      : machine_(request.machine), kernels_(&dot_kernels_for(request)) {}

  Machine machine_;
  const DotKernels* kernels_;
  const int8_t* packed_ = nullptr;
  std::optional<MatrixStack> stack_;
  size_t input_ = 0;
  size_t scratch_ = 0;
};

/// Requantisation parameters per output channel. Each array is padded by `integer_slack`
/// channels, in which the multipliers repeat.
struct QuantizedChannels {
  /// For a quantised Conv, Gemm or MatMul. Returns nullopt if a sum could overflow int32, unless
  /// it has 16-bit inputs and is that of a single IntegerGemm, which can then take it in parts.
  static std::optional<QuantizedChannels> of(Node head, const MatrixStack& stack);

  /// Makes these the parameters of `copies` adjacent pixels.
  void repeat(size_t copies);

  size_t byte_size() const {
    return (bias.size() + 2 * wide_bias.size() + zeros.size() + multipliers.size()) *
           sizeof(int32_t);
  }

  std::vector<int32_t> bias;
  /// In place of `bias`, if any of those could overflow an int32 sum. Converters produce
  /// such biases for channels whose weights are almost zero.
  std::vector<double> wide_bias;
  std::vector<int32_t> zeros;  ///< Those of the packed weights. Empty if all are 0.
  std::vector<float> multipliers;
  bool may_overflow = false;
};

}  // namespace tenon::cpu
