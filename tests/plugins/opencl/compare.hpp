#pragma once

#include "support/network.hpp"

namespace tenon::test {

/// A runtime with these `opencl` options. The disk cache is off unless they enable it.
Runtime opencl_runtime(const std::vector<std::pair<std::string, std::string>>& options = {});
/// A runtime shared by all tests, so that each kernel is built once. `tuning` is "cpu" or "gpu".
const Runtime& tuned_runtime(const std::string& tuning = "cpu");

Arrays run_on_reference(const Network& net, const Arrays& inputs);

/// Checks that `opencl` matches `reference` with both the CPU and the GPU tuning. Returns the
/// plan's steps, such as "opencl:Mul+Relu".
std::string compare_on_opencl(const Network& net, const Arrays& inputs, float tolerance = 1e-5F);

inline std::string compare_on_opencl(const Network& net, float tolerance = 1e-5F) {
  return compare_on_opencl(net, net.inputs(), tolerance);
}

}  // namespace tenon::test
