#pragma once

#include "plugins/cpu/compare.hpp"

namespace tenon::test {

/// Adds an operator from tenon's own domain.
inline std::vector<ValueId> own_op(const Network& net, const std::string& op,
                                   const std::vector<ValueId>& inputs, const Attributes& attributes,
                                   size_t outputs) {
  return must(net.builder().add_node({.op = op,
                                      .inputs = inputs,
                                      .attributes = attributes,
                                      .outputs = std::vector<NewOutput>(outputs),
                                      .domain = TENON_DOMAIN_TENON}));
}

/// Like `own_op`, but also makes its outputs the network's outputs.
inline void output_of(Network& net, const std::string& op, const std::vector<ValueId>& inputs,
                      const Attributes& attributes = {}, size_t outputs = 1) {
  for (const ValueId output : own_op(net, op, inputs, attributes, outputs)) net.output(output);
}

inline Session on_cpu(const Network& net) {
  return must(Session::create(net.model(make_runtime()), {.backends = {"cpu"}}));
}

}  // namespace tenon::test
