#include "window.hpp"

namespace tenon::cpu {
namespace {

const char* objection(Node node) {
  return node.output().rank() > 4 ? "its kernel pools one or two dimensions only" : nullptr;
}

Fusions fusions(Node /*node*/) { return {.activation = true}; }

template <auto Kernel>
Result<Executable> pool(const Request& request) {
  return Channelwise(request, request.machine.simd->*Kernel);
}

}  // namespace

Operators pools() {
  return {
      {"MaxPoolChannelsLast", objection, fusions, nullptr, pool<&SimdKernels::max_pool>},
      {"AveragePoolChannelsLast", objection, fusions, nullptr, pool<&SimdKernels::average_pool>},
  };
}

}  // namespace tenon::cpu
