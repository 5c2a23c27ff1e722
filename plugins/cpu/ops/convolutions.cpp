// Float Conv. The general case is an implicit GEMM (no im2col) with one row per input window.
// Winograd, non-constant weights and few channels each have their own path: see pack_conv.
#include <algorithm>

#include "conv/indirect_conv.hpp"
#include "conv/layer_chain.hpp"
#include "conv/window.hpp"
#include "conv/winograd.hpp"
#include "fusion/epilogue.hpp"
#include "gemm/gemm.hpp"

namespace tenon::cpu {
namespace {

const char* conv_unsupported_reason(Node node) {
  if (has_dynamic_weights(node)) return indirect_conv_unsupported_reason(node);
  if (const char* reason = Filter::unsupported_reason(node)) return reason;
  return QuantizedPanels::unsupported_reason(node.input(1), Filter(node).by_group());
}

Fusions conv_fusions(Node node) {
  if (has_dynamic_weights(node)) return indirect_conv_fusions(node);
  return {.pad = true,
          .channel_steps = true,
          .residual = !PackedLayer::is_channelwise(node),
          .activation = true,
          .prelu = true};
}

// For any number of spatial axes. It suits small images, since it can share the weights among the
// threads, and takes a whole batch as one matrix.
Result<Executable> convolve_whole(const Request& request, const Panels& panels) {
  const Node conv = request.head();
  TENON_TRY_ASSIGN(const PaddedImages images, PaddedImages::create(request));
  TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(request));
  GemmBatch batch =
      images.windows().convolution(conv.integer("group"), conv.output().dims().back());
  TENON_TRY_ASSIGN(const Gemm gemm,
                   Gemm::create(request, std::move(batch), panels, epilogue.activation()));
  return [=, x = request.index_of(request.pattern.input())](const RunArgs& args) {
    const auto* image = static_cast<const float*>(images.prepare(args, args.input<void>(x), 0));
    return epilogue.run(
        args, [&](const float* residual, float* out) { gemm.run(args, {image, residual, out}); });
  };
}

// A padded copy of such an image would not stay in the cache, and nor would one that each group
// reads in turn.
bool gains_from_lines(const Request& request) {
  const Value image = request.pattern.input();
  return image.rank() <= 4 &&
         image.type().byte_size() > image.dims()[0] * request.machine.caches.second / 3 &&
         (request.head().integer("group") > 1 ||
          std::ranges::any_of(window_axes(request.pattern), &WindowAxis::is_padded));
}

bool keeps_winograd_weights(Node conv) {
  const DimsView out = conv.output().dims();
  return !has_dynamic_weights(conv) && !constant_weights(conv).type().quantization() &&
         suits_winograd(conv, false) && std::min(out[1], out[2]) != TENON_OPEN_DIM;
}

// The float32 constant of a Conv whose Winograd weights are kept, or else null.
Value weights_of_winograd(Node conv) {
  return is_plain_float(constant_weights(conv)) && keeps_winograd_weights(conv) ? conv.input(1)
                                                                                : Value();
}

Result<Specializer> pack_conv(const Request& request) {
  const Node conv = request.head();
  if (has_dynamic_weights(conv)) return pack_indirect_conv(request);
  if (request.pattern.is_chain()) return pack_layer_chain(request);
  const bool allows_winograd =
      suits_winograd(conv, false) && suits_winograd(request.weight_magnitudes());
  if (allows_winograd && weights_of_winograd(conv)) {
    TENON_TRY_ASSIGN(const auto weights, WinogradWeights::pack(request));
    return [weights](const Request& shaped) { return specialize_winograd(shaped, weights); };
  }
  TENON_TRY_ASSIGN(const PackedLayer layer, PackedLayer::pack(request));
  std::shared_ptr<const WinogradWeights> weights;
  if (allows_winograd && layer.panels() && !layer.panels()->columns) {
    if (keeps_winograd_weights(conv)) {
      TENON_TRY_ASSIGN(weights, WinogradWeights::pack(request, *layer.panels()));
    } else {
      weights = std::make_shared<const WinogradWeights>(request, *layer.panels());
    }
  }
  return [=](const Request& shaped) {
    if (weights && suits_winograd(shaped.head(), !weights->is_kept()))
      return specialize_winograd(shaped, weights);
    return layer.panels() && !gains_from_lines(shaped) ? convolve_whole(shaped, *layer.panels())
                                                       : specialize_layer_chain(shaped, {layer});
  };
}

constexpr Operators convolutions_table() {
  return {{.name = "ConvChannelsLast",
           .unsupported_reason = conv_unsupported_reason,
           .fusions = conv_fusions,
           .pack = pack_conv,
           .flushes_subnormals = true,
           .takes = {types::float_gemm, is_float_gemm},
           .reads_in_place = weights_of_winograd,
           .extend = extend_layer_chain}};
}

}  // namespace

Operators convolutions() { return kept<convolutions_table>(); }

}  // namespace tenon::cpu
