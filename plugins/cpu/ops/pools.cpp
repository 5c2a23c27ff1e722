#include "ops/pools.hpp"

#include <algorithm>

#include "conv/window.hpp"

namespace tenon::cpu {
namespace {

// A group has only one partner (the gradient node that shares its scratch memory). If an activation
// were fused, its gradient would be that partner instead of the MaxPoolGradient.
Fusions pool_fusions(Node node) {
  const auto is_gradient = [](Node reader) { return reader.is("MaxPoolGradient"); };
  return {.activation = std::ranges::none_of(node.input(0).consumers(), is_gradient)};
}

template <auto Kernel>
Result<Executable> pool(const Request& request) {
  return Channelwise(request, request.machine.simd->conv->*Kernel);
}

Result<Executable> max_pool(const Request& request) {
  const Node partner = request.args.group().partner();
  return partner && partner.is("MaxPoolGradient") ? max_pool_with_argmax(request)
                                                  : pool<&ConvKernels::max_pool>(request);
}

constexpr Operators pools_table() {
  return {
      {"MaxPoolChannelsLast", pool_unsupported_reason, pool_fusions, nullptr, max_pool},
      {"AveragePoolChannelsLast", pool_unsupported_reason, pool_fusions, nullptr,
       pool<&ConvKernels::average_pool>},
  };
}

}  // namespace

const char* pool_unsupported_reason(Node node) {
  return node.output().rank() > 4 ? "its kernel needs one or two spatial axes" : nullptr;
}

Operators pools() { return kept<pools_table>(); }

}  // namespace tenon::cpu
