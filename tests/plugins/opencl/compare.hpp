#pragma once

#include "support/network.hpp"

namespace tenon::test {

/// A runtime whose `opencl` has these options, and no cache on disk unless they name one.
Runtime opencl_runtime(const std::vector<std::pair<std::string, std::string>>& options = {});
/// One that all tests share, so that each kernel is built once. `tuning` is "cpu" or "gpu".
const Runtime& tuned_runtime(const std::string& tuning = "cpu");

Arrays run_on_reference(const Network& net, const Arrays& inputs);

/// Checks that `opencl` alone runs the network as `reference` does, with the kernels tuned for
/// CPUs and with those for GPUs. Gives its steps.
std::string compare_on_opencl(const Network& net, const Arrays& inputs, float tolerance = 1e-5F);

inline std::string compare_on_opencl(const Network& net, float tolerance = 1e-5F) {
  return compare_on_opencl(net, net.inputs(), tolerance);
}

}  // namespace tenon::test
