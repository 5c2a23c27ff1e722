// A convolution is a matrix product whose rows are the windows of the input, read where they lie.
// One with a single channel in each group is depthwise, and runs across channels instead.
#include <algorithm>

#include "fusion/epilogue.hpp"
#include "gemm/gemm.hpp"
#include "conv/indirect_conv.hpp"
#include "conv/window.hpp"
#include "conv/winograd.hpp"

namespace tenon::cpu {
namespace {

bool runs_across_channels(const Filter& filter) {
  return filter.is_depthwise() && filter.dims.size() <= 4;
}

const char* objection(Node node) {
  if (has_live_weights(node)) return region_objection(node);
  if (const char* reason = Filter::objection(node)) return reason;
  return NarrowPanels::objection(node.input(1), Filter(node).by_group());
}

Fusions fusions(Node node) {
  if (has_live_weights(node)) return region_fusions(node);
  return {.pad = true,
          .channel_steps = true,
          .residual = !runs_across_channels(Filter(node)),
          .activation = true};
}

Result<Executable> specialize(const Request& request, const Panels& panels) {
  const Node conv = request.head();
  TENON_TRY_ASSIGN(const PaddedImages images, PaddedImages::create(request));
  TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(request));
  Products products = images.convolution(conv.integer("group"), conv.output().dims().back());
  TENON_TRY_ASSIGN(const Gemm gemm,
                   Gemm::create(request, std::move(products), panels, epilogue.activation()));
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
    return [=, rows = Channelwise(shaped, shaped.machine.simd->depthwise)](const RunArgs& args) {
      return rows(args, weights, channels);
    };
  };
}

// The weights are so few beside the image that all of them are widened at each run.
Result<Specializer> pack_narrow_depthwise(const Request& request, const MatrixStack& stack,
                                          const ChannelMap& map) {
  TENON_TRY_ASSIGN(const auto panels,
                   NarrowPanels::pack(request, request.head().input(1), stack, map));
  const size_t width = request.machine.simd->panel_width;
  const size_t stride = round_up(stack.columns, width);
  return [=, size = (stack.depth() + 1) * stride](const Request& shaped) -> Result<Executable> {
    TENON_TRY_ASSIGN(const size_t scratch, shaped.args.add_scratch(size * sizeof(float)));
    return [=, rows = Channelwise(shaped, shaped.machine.simd->depthwise)](const RunArgs& args) {
      auto* weights = args.scratch<float>(scratch);
      for (size_t i = 0; i < stride / width; ++i)
        panels->kernels().widen((*panels)[i], weights + i * width, stride);
      return rows(args, weights, stride);
    };
  };
}

Result<Specializer> pack(const Request& request) {
  const Node conv = request.head();
  if (has_live_weights(conv)) return pack_region_convolution(request);
  const Filter filter(conv);
  const ChannelMap map(request.pattern, filter.dims[0], conv.input(2));
  if (runs_across_channels(filter))
    return filter.values.type().quantization()
               ? pack_narrow_depthwise(request, filter.by_channel(), map)
               : pack_depthwise(request, filter.by_channel(), map);
  if (suits_winograd(conv, filter))
    return pack_winograd(request, filter, map, concat(conv.integers("weight_perm"), " ", map.key));
  TENON_TRY_ASSIGN(const Panels panels,
                   Panels::pack(request, request.head().input(1), filter.by_group(), map));
  return [panels](const Request& shaped) { return specialize(shaped, panels); };
}

constexpr Operators table() {
  return {{.name = "ConvChannelsLast",
           .objection = objection,
           .fusions = fusions,
           .pack = pack,
           .takes = {types::float_products, is_float_product}}};
}

}  // namespace

Operators convolutions() { return kept<table>(); }

}  // namespace tenon::cpu
