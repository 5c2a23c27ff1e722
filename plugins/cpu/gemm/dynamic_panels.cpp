#include "gemm/dynamic_panels.hpp"

#include <algorithm>

namespace tenon::cpu {
namespace {

// A GEMM is taken to be in the backward pass if an earlier GEMM or Conv reads the same weights.
bool is_backward(const Pattern& pattern) {
  for (const Node reader : pattern.operands[1].source.consumers()) {
    if (std::ranges::count(pattern.nodes, reader) > 0) break;
    if (reader.is("MatMul") || reader.is("Gemm") || reader.op().starts_with("Conv")) return true;
  }
  return false;
}

}  // namespace

Result<size_t> add_panel_scratch(const Request& request, size_t floats) {
  return request.args.add_scratch(
      floats * sizeof(float), TENON_SPACE_HOST,
      is_backward(request.pattern) ? TENON_LIFETIME_BACKWARD : TENON_LIFETIME_FORWARD);
}

DynamicPanels::DynamicPanels(const Request& request, MatrixStack stack)
    : machine_(request.machine),
      copier_(machine_, std::move(stack)),
      weights_(request.index_of(request.pattern.operands[1].source)),
      bias_(request.index_of(request.pattern.dynamic_bias())) {
  const Pattern& pattern = request.pattern;
  const Node head = pattern.head;
  const size_t channels = copier_.stack().channels();
  const float alpha = head.is("Gemm") ? head.real("alpha") : 1;
  const float beta = head.is("Gemm") && head.input(2) ? head.real("beta") : 1;
  ChannelMap map(pattern, channels, pattern.dynamic_bias() ? Value() : head.input(2), alpha, beta);
  scale_ = std::move(map.scale);
  shift_ = std::move(map.shift);
  if (const Value bias = pattern.dynamic_bias()) {
    bias_scale_ = ChannelMap(pattern, channels, Value(), beta).scale;
    bias_stride_ = bias.type().count() == 1 ? 0 : 1;
  }
  for (const Operand& operand : pattern.operands)
    for (const auto& [scalar, divides] : operand.scalars)
      scalars_.emplace_back(request.index_of(scalar), divides);
}

void DynamicPanels::find_map(const RunArgs& args, size_t first, size_t count, float* scale,
                             float* shift) const {
  float factor = 1;
  for (const auto& [input, divides] : scalars_)
    factor = divides ? factor / *args.input<float>(input) : factor * *args.input<float>(input);
  for (size_t n = 0; n < count; ++n) scale[n] = scale_[first + n] * factor;
  std::copy_n(&shift_[first], count, shift);
  if (const auto* bias = args.input<float>(bias_))
    for (size_t c = first; c < first + count; ++c)
      shift[c - first] += bias[c * bias_stride_] * bias_scale_[c];
}

void DynamicPanels::pack(const RunArgs& args, size_t index, float* panel) const {
  const size_t width = machine_.simd->panel_width;
  const size_t columns = copier_.columns_of(index);
  float scale[max_panel_width];
  find_map(args, copier_.first_channel(index), columns, scale, panel);
  std::fill(panel + columns, panel + width, 0.F);
  copier_.pack_scaled(index, weights(args), scale, panel);
}

void DynamicPanels::pack_all(const RunArgs& args, float* panels) const {
  const size_t size = copier_.panel_size();
  machine_.for_each(copier_.panel_count(), size / 2,
                    [&](size_t index) { pack(args, index, panels + index * size); });
}

}  // namespace tenon::cpu
