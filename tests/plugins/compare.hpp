// Compares a backend with `reference`. The test program of each backend defines `targets`.
#pragma once

#include "support/network.hpp"

namespace tenon::test {

/// One configuration of the backend under test, such as an instruction set.
struct Target {
  std::string backend;
  std::string name;
  Runtime runtime;
  std::optional<Runtime> threaded{};              ///< If set, it must give bit-identical results.
  bool differs_only_in_integer_products = false;  ///< From the target before it.
};
const std::vector<Target>& targets();

/// Checks the outputs on every target. Returns the plan's steps, such as "cpu:MatMul+Relu".
std::string compare_with_reference(const Network& net, const Arrays& inputs,
                                   float tolerance = 1e-5F);

inline std::string compare_with_reference(const Network& net) {
  return compare_with_reference(net, net.inputs());
}

inline std::string compare_exactly(const Network& net) {
  return compare_with_reference(net, net.inputs(), 0);
}

inline Session on_cpu(const Network& net) { return net.session({.backends = {"cpu"}}); }

/// Compares `count` random Conv or ConvTranspose nodes, of which every third is depthwise.
void compare_random_convolutions(const std::string& op, uint32_t count, int64_t most_axes);

}  // namespace tenon::test
