// Strides and offsets, counted in elements.
#pragma once

#include <tenon/cpp/tensor_type.hpp>

namespace tenon::cpu {

Dims dense_strides(DimsView dims);

/// The strides with which a dense tensor is read when it is broadcast to `rank` axes.
Dims broadcast_strides(DimsView dims, size_t rank);

Dims permuted(DimsView items, DimsView perm);

/// The offset of each index of a box, in row-major order.
std::vector<size_t> offsets_of(DimsView dims, DimsView strides);

}  // namespace tenon::cpu
