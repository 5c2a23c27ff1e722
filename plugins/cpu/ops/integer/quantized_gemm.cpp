#include "ops/integer/quantized_gemm.hpp"

namespace tenon::cpu {

bool is_quantized_gemm(Node node) {
  const auto input = integer_encoding_of(node.input(0));
  const Value weights = node.input(1);
  // The input minus its zero point must fit in int16.
  return input &&
         (size_of(input->storage) == 1 || (input->storage == Storage::int16 && input->zero == 0)) &&
         encoding_of(node.output()) && (!node.input(2) || is_real(node.input(2))) &&
         (weights.is_constant() ? is_4_or_8_bit_quantized(weights)
                                : integer_encoding_of(weights) && element_size(weights) == 1);
}

const char* quantized_weights_unsupported_reason(Node node, int64_t channel_axis,
                                                 const MatrixStack& stack) {
  const tenon_quantization& scales = *node.input(1).type().quantization();
  if (scales.count > 1 && (scales.block_size != 0 || scales.axis != channel_axis))
    return "its kernel needs weight scales per tensor or per output channel";
  // Placement asks several times. Here only absurd scales could fail, and packing finds those.
  if (element_size(node.input(0)) == 1 && stack.depth() <= INT32_MAX / (255 * 255)) return nullptr;
  return QuantizedChannels::of(node, stack) ? nullptr : overflow_reason;
}

IntegerFormats formats_of(const Pattern& pattern) {
  return {encoding_of(pattern.input())->storage, output_encoding(pattern), pattern.activation};
}

Result<Specializer> pack_quantized_gemm(
    const std::function<Result<Executable>(const Request&, const QuantizedBinder&)>& specialize,
    const Request& request, const MatrixStack& stack, std::optional<QuantizedChannels> channels,
    Merging merging) {
  if (!channels) return unsupported(overflow_reason);
  TENON_TRY_ASSIGN(const IntegerPanels panels, IntegerPanels::pack(request, stack, merging));
  channels->repeat(merging.pixels());
  request.args.report_memory(channels->byte_size());
  return [=, shared = std::make_shared<const QuantizedChannels>(std::move(*channels))](
             const Request& shaped) { return specialize(shaped, {shaped, panels, shared}); };
}

}  // namespace tenon::cpu
