#pragma once

#include <tenon/cpp/tensor_type.hpp>

namespace tenon::cpu {

Dims dense_strides(DimsView dims);

/// The strides of a dense tensor when it is broadcast to `rank` axes: 0 along broadcast axes.
Dims broadcast_strides(DimsView dims, size_t rank);

Dims permuted(DimsView items, DimsView perm);

/// The offset of every element of a strided tensor, in row-major order.
std::vector<size_t> offsets_of(DimsView dims, DimsView strides);

}  // namespace tenon::cpu
