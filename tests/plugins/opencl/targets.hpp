#pragma once

#include "plugins/compare.hpp"

namespace tenon::test {

/// A runtime with these `opencl` options. The disk cache is off unless they enable it.
Runtime opencl_runtime(const std::vector<std::pair<std::string, std::string>>& options = {});
/// A runtime with the tuning for CPUs. All tests share it, so that each kernel is built once.
inline const Runtime& tuned_runtime() { return targets()[0].runtime; }

}  // namespace tenon::test
