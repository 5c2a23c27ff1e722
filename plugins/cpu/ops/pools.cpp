#include "ops/pools.hpp"

#include <algorithm>

#include "conv/layer_chain.hpp"
#include "conv/separable_pool.hpp"

namespace tenon::cpu {
namespace {

// A group has only one partner (the gradient node that shares its scratch memory). If an activation
// were fused, its gradient would be that partner instead of the MaxPoolGradient.
Fusions pool_fusions(Node node) {
  const auto is_gradient = [](Node reader) { return reader.is("MaxPoolGradient"); };
  return {.activation = std::ranges::none_of(node.input(0).consumers(), is_gradient)};
}

bool suits_separable_pool(const Request& request) {
  const Node pool = request.head();
  const DimsView window = pool.integers("kernel_shape");
  const bool overlaps_much =
      window.size() == 2 && window[0] > 2 && window[1] > 2 * pool.integers("strides")[1];
  return overlaps_much || window.size() > 2 ||
         std::cmp_less(pool.output().dims().back(), request.machine.lanes());
}

Result<Specializer> pack_pool(const Request& request) {
  const Node partner = request.args.group().partner();
  if (partner && partner.is("MaxPoolGradient")) return max_pool_with_argmax;
  const Pattern& pattern = request.pattern;
  const bool is_planar = !pattern.operands[0].transposes.empty() && pattern.output_transpose &&
                         pattern.followers.empty();
  if (is_planar || (!pattern.is_chain() && suits_separable_pool(request)))
    return [is_planar](const Request& shaped) {
      return specialize_separable_pool(shaped, {}, is_planar);
    };
  return pack_layer_chain(request);
}

constexpr Operators pools_table() {
  Operators operators;
  for (const char* name : {"MaxPoolChannelsLast", "AveragePoolChannelsLast"})
    operators.push_back({.name = name,
                         .unsupported_reason = pool_unsupported_reason,
                         .fusions = pool_fusions,
                         .pack = pack_pool,
                         .extend = extend_layer_chain});
  operators.push_back(
      {.name = "LpPool", .unsupported_reason = pool_unsupported_reason, .specialize = lp_pool});
  return operators;
}

}  // namespace

const char* pool_unsupported_reason(Node node) {
  return node.output().rank() > 5 ? "its kernel needs at most three spatial axes" : nullptr;
}

const char* pool_gradient_unsupported_reason(Node node) {
  return node.output().rank() > 4 ? "its kernel needs one or two spatial axes" : nullptr;
}

Operators pools() { return kept<pools_table>(); }

}  // namespace tenon::cpu
