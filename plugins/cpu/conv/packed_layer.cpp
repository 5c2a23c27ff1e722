#include "conv/packed_layer.hpp"

#include <cmath>

namespace tenon::cpu {
namespace {

// Depthwise weights are tiny compared with the image, so they are always packed as floats.
Result<const float*> pack_depthwise(const Request& request, const Filter& filter,
                                    const ChannelMap& map) {
  const MatrixStack stack = filter.by_channel();
  const auto fill = [&, stored = StoredNumbers(filter.values)](float* packed) {
    packed = std::ranges::copy(map.shift, packed).out;
    for (const size_t tap : stack.depth_offsets)
      for (size_t c = 0; c < stack.columns; ++c)
        *packed++ = stored.real(c * stack.column_stride + tap) * map.scale[c];
  };
  return request.args.share_packed<float>(map.sources,
                                          concat("depthwise ", key_of(stack), " ", map.key),
                                          (stack.depth() + 1) * stack.columns, fill);
}

// How many inputs of a window are sure to be contiguous.
size_t window_run_length(Node conv, const Filter& filter) {
  const bool joins_taps = filter.groups == 1 && conv.integers("dilations").back() == 1;
  return filter.dims[1] * (joins_taps ? filter.dims.back() : 1);
}

// Only the depthwise kernel skips the padding, which an infinite weight would turn into NaN.
bool must_skip_padding(const Request& request, const Filter& filter) {
  return filter.is_depthwise() && !filter.values.type().quantization() &&
         !std::isfinite(request.weight_magnitudes().mean);
}

}  // namespace

bool PackedLayer::is_channelwise(Node conv) {
  return conv.output().rank() <= 4 && Filter(conv).is_depthwise();
}

Result<PackedLayer> PackedLayer::pack(const Request& request) {
  PackedLayer layer;
  const Node conv = request.head();
  if (!conv.is("ConvChannelsLast")) return layer;
  const Filter filter(conv);
  const ChannelMap map(request.pattern, filter.outputs(), conv.input(2));
  const size_t run_length = window_run_length(conv, filter);
  if (conv.output().rank() <= 4 && filter.outputs() / filter.groups < request.machine.lanes()) {
    LaneConv lanes(request.machine, conv, filter);
    if (lanes.is_best(request.machine, filter, run_length) && !must_skip_padding(request, filter)) {
      TENON_TRY(layer.lanes_.emplace(std::move(lanes)).pack(request, filter, map));
      return layer;
    }
  }
  if (is_channelwise(conv)) {
    TENON_TRY_ASSIGN(layer.depthwise_, pack_depthwise(request, filter, map));
  } else {
    TENON_TRY_ASSIGN(layer.panels_,
                     Panels::pack(request, filter.values, filter.by_group(), map, run_length));
  }
  return layer;
}

void PackedLayer::add_steps(const LineLayer& layer, Activation activation,
                            std::vector<LineStep>& steps) const {
  const ConvKernels& kernels = *layer.request.machine.simd->conv;
  if (panels_ || lanes_) {
    if (layer.is_padded() || (lanes_ && steps.empty())) steps.push_back(pad_step(layer));
    steps.push_back(lanes_ ? lanes_->step(layer.padded(), activation)
                           : gemm_step(layer.padded(), *panels_, activation));
  } else if (depthwise_) {
    steps.push_back(channelwise_step(layer, kernels.depthwise, activation, depthwise_));
  } else {
    const bool is_max = layer.request.head().is("MaxPoolChannelsLast");
    steps.push_back(
        channelwise_step(layer, is_max ? kernels.max_pool : kernels.average_pool, activation));
  }
}

}  // namespace tenon::cpu
