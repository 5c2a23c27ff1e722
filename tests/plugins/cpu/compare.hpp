#pragma once

#include "support/network.hpp"

namespace tenon::test {

/// Checks that `cpu` matches `reference` on every instruction set of this machine, and that it is
/// bit-identical on one and three threads. Returns the plan's steps, such as "cpu:MatMul+Relu".
std::string compare_with_reference(const Network& net, const Arrays& inputs,
                                   float tolerance = 1e-5F);

inline std::string compare_with_reference(const Network& net) {
  return compare_with_reference(net, net.inputs());
}

inline std::string compare_exactly(const Network& net) {
  return compare_with_reference(net, net.inputs(), 0);
}

}  // namespace tenon::test
