#pragma once

#include "support/network.hpp"

namespace tenon::test {

/// Checks that `cpu` alone runs the network as `reference` does, with every instruction set that
/// this machine has, and gives the same bits on one thread and on three. Gives its steps.
std::string compare_with_reference(const Network& net, const Arrays& inputs,
                                   float tolerance = 1e-5F);

inline std::string compare_with_reference(const Network& net) {
  return compare_with_reference(net, net.inputs());
}

inline std::string compare_exactly(const Network& net) {
  return compare_with_reference(net, net.inputs(), 0);
}

}  // namespace tenon::test
