// Code shared by quantised Conv, Gemm and MatMul, which sum exactly in int32 and requantise once.
#pragma once

#include "conv/window.hpp"
#include "gemm/integer_loops.hpp"
#include "gemm/integer_weights.hpp"

namespace tenon::cpu {

inline constexpr const char* overflow_reason = "its sums or scales might overflow 32 bits";

bool is_quantized_gemm(Node node);
/// Returns why the constant weights are unsupported, or null. Each column of `stack` is one sum.
const char* quantized_weights_unsupported_reason(Node node, int64_t channel_axis,
                                                 const MatrixStack& stack);

IntegerFormats formats_of(const Pattern& pattern);

using SharedChannels = std::shared_ptr<const QuantizedChannels>;

/// Collects the IntegerOperands for each run.
class QuantizedBinder {
 public:
  QuantizedBinder(const Request& request, IntegerPanels panels, SharedChannels channels)
      : panels_(std::move(panels)),
        channels_(std::move(channels)),
        input_(request.index_of(request.pattern.input())),
        zero_(encoding_of(request.pattern.input())->zero) {}

  const DotKernels& kernels() const { return panels_.kernels(); }

  IntegerOperands operator()(const RunArgs& args) const {
    return {.input = args.input<void>(input_),
            .input_zero = zero_,
            .panels = panels_.prepare(args),
            .weight_zeros = channels_->zeros.empty() ? nullptr : channels_->zeros.data(),
            .bias = channels_->bias.data(),
            .wide_bias = channels_->wide_bias.empty() ? nullptr : channels_->wide_bias.data(),
            .may_overflow = channels_->may_overflow,
            .multipliers = channels_->multipliers.data(),
            .out = args.output<void>()};
  }

  IntegerOperands operator()(const RunArgs& args, const PaddedImages& images) const {
    IntegerOperands operands = (*this)(args);
    operands.input = images.prepare(args, operands.input, zero_);
    return operands;
  }

 private:
  IntegerPanels panels_;
  SharedChannels channels_;
  size_t input_;
  int32_t zero_;
};

/// Prepacks constant weights, and passes them to `specialize` for each set of input shapes.
Result<Specializer> pack_quantized_gemm(
    const std::function<Result<Executable>(const Request&, const QuantizedBinder&)>& specialize,
    const Request& request, const MatrixStack& stack, std::optional<QuantizedChannels> channels,
    Merging merging = {});

}  // namespace tenon::cpu
