// The kernels' argument structs for C++.
#pragma once

#include <tenon/cpp/strides.hpp>

#include "driver/api.hpp"

namespace tenon::opencl {

using Offsets = cl_int4;
#include "kernels/arguments.h"

/// For numbers bounded by a tensor's size. The generator declines tensors too large for an int.
constexpr int narrow(int64_t number) { return static_cast<int>(number); }

constexpr int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

}  // namespace tenon::opencl
