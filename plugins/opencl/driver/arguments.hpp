// The kernels' argument structs for C++, and helpers for strides.
#pragma once

#include <tenon/cpp/tensor_type.hpp>

#include "driver/api.hpp"

namespace tenon::opencl {

using Offsets = cl_int4;
#include "kernels/arguments.h"

/// For numbers bounded by a tensor's size. The generator declines tensors too large for an int.
constexpr int narrow(int64_t number) { return static_cast<int>(number); }

constexpr int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

inline Dims dense_strides(DimsView dims) {
  Dims strides(dims.size(), 1);
  for (size_t axis = dims.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * dims[axis];
  return strides;
}

/// The strides of a dense tensor when it is broadcast to `rank` axes: 0 along broadcast axes.
inline Dims broadcast_strides(DimsView dims, size_t rank) {
  Dims strides = dense_strides(dims);
  for (size_t axis = 0; axis < dims.size(); ++axis)
    if (dims[axis] == 1) strides[axis] = 0;
  strides.insert(strides.begin(), rank - dims.size(), 0);
  return strides;
}

inline Dims permuted(DimsView items, DimsView perm) {
  Dims result;
  for (const int64_t axis : perm) result.push_back(items[axis]);
  return result;
}

/// The offset of every element of a strided tensor, in row-major order.
inline Dims offsets_of(DimsView dims, DimsView strides, int64_t start = 0) {
  Dims offsets{start};
  for (size_t axis = 0; axis < dims.size(); ++axis)
    for (const int64_t outer : std::exchange(offsets, {}))
      for (int64_t i = 0; i < dims[axis]; ++i) offsets.push_back(outer + i * strides[axis]);
  return offsets;
}

}  // namespace tenon::opencl
