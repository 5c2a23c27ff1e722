// Float Conv. The general case is an implicit GEMM (no im2col) with one row per input window.
// Depthwise, Winograd and non-constant weights each have their own path: see pack_conv.
#include <algorithm>

#include "conv/indirect_conv.hpp"
#include "conv/window.hpp"
#include "conv/winograd.hpp"
#include "fusion/epilogue.hpp"
#include "gemm/gemm.hpp"

namespace tenon::cpu {
namespace {

bool uses_depthwise_kernel(const Filter& filter) {
  return filter.is_depthwise() && filter.dims.size() <= 4;
}

const char* conv_unsupported_reason(Node node) {
  if (has_dynamic_weights(node)) return indirect_conv_unsupported_reason(node);
  if (const char* reason = Filter::unsupported_reason(node)) return reason;
  return QuantizedPanels::unsupported_reason(node.input(1), Filter(node).by_group());
}

Fusions conv_fusions(Node node) {
  if (has_dynamic_weights(node)) return indirect_conv_fusions(node);
  return {.pad = true,
          .channel_steps = true,
          .residual = !uses_depthwise_kernel(Filter(node)),
          .activation = true};
}

Result<Executable> specialize_conv(const Request& request, const Panels& panels) {
  const Node conv = request.head();
  TENON_TRY_ASSIGN(const PaddedImages images, PaddedImages::create(request));
  TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(request));
  GemmBatch batch = images.convolution(conv.integer("group"), conv.output().dims().back());
  TENON_TRY_ASSIGN(const Gemm gemm,
                   Gemm::create(request, std::move(batch), panels, epilogue.activation()));
  return [=, x = request.index_of(request.pattern.input())](const RunArgs& args) {
    const auto* image = static_cast<const float*>(images.prepare(args, args.input<void>(x), 0));
    return epilogue.run(
        args, [&](const float* residual, float* out) { gemm.run(args, {image, residual, out}); });
  };
}

Result<Specializer> pack_depthwise(const Request& request, const MatrixStack& stack,
                                   const ChannelMap& map) {
  const Value values = request.head().input(1);
  const size_t channels = stack.columns;
  const auto fill = [&](float* packed) {
    packed = std::ranges::copy(map.shift, packed).out;
    for (const size_t tap : stack.depth_offsets)
      for (size_t c = 0; c < channels; ++c)
        *packed++ = values.at<float>(stack.column_start(0, c) + tap) * map.scale[c];
  };
  TENON_TRY_ASSIGN(const float* weights,
                   request.args.share_packed<float>(
                       map.sources, concat("depthwise ", key_of(stack), " ", map.key),
                       (stack.depth() + 1) * channels, fill));
  return [=](const Request& shaped) -> Result<Executable> {
    return [=, rows = Channelwise(shaped, shaped.machine.simd->conv->depthwise)](
               const RunArgs& args) { return rows(args, weights, channels); };
  };
}

// Depthwise weights are tiny compared with the image, so they are all dequantised on every run.
Result<Specializer> pack_quantized_depthwise(const Request& request, const MatrixStack& stack,
                                             const ChannelMap& map) {
  TENON_TRY_ASSIGN(const auto panels,
                   QuantizedPanels::pack(request, request.head().input(1), stack, map));
  const size_t width = request.machine.simd->panel_width;
  const size_t stride = round_up(stack.columns, width);
  return [=, size = (stack.depth() + 1) * stride](const Request& shaped) -> Result<Executable> {
    TENON_TRY_ASSIGN(const size_t scratch, shaped.args.add_scratch(size * sizeof(float)));
    return
        [=, rows = Channelwise(shaped, shaped.machine.simd->conv->depthwise)](const RunArgs& args) {
          auto* weights = args.scratch<float>(scratch);
          for (size_t i = 0; i < stride / width; ++i)
            panels->kernels().widen((*panels)[i], weights + i * width, stride);
          return rows(args, weights, stride);
        };
  };
}

Result<Specializer> pack_conv(const Request& request) {
  const Node conv = request.head();
  if (has_dynamic_weights(conv)) return pack_indirect_conv(request);
  const Filter filter(conv);
  const ChannelMap map(request.pattern, filter.dims[0], conv.input(2));
  if (uses_depthwise_kernel(filter))
    return filter.values.type().quantization()
               ? pack_quantized_depthwise(request, filter.by_channel(), map)
               : pack_depthwise(request, filter.by_channel(), map);
  if (suits_winograd(conv, filter) && suits_winograd(request.weight_magnitudes()))
    return pack_winograd(request, filter, map);
  TENON_TRY_ASSIGN(const Panels panels,
                   Panels::pack(request, filter.values, filter.by_group(), map));
  return [panels](const Request& shaped) { return specialize_conv(shaped, panels); };
}

Value weights_of_winograd(Node conv) {
  return !has_dynamic_weights(conv) && suits_winograd(conv, Filter(conv)) ? conv.input(1) : Value();
}

constexpr Operators convolutions_table() {
  return {{.name = "ConvChannelsLast",
           .unsupported_reason = conv_unsupported_reason,
           .fusions = conv_fusions,
           .pack = pack_conv,
           .flushes_subnormals = true,
           .takes = {types::float_gemm, is_float_gemm},
           .reads_in_place = weights_of_winograd}};
}

}  // namespace

Operators convolutions() { return kept<convolutions_table>(); }

}  // namespace tenon::cpu
