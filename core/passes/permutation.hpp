// Permutations of axes, as in ONNX's Transpose: axis i of the result is axis perm[i] of the source.
#pragma once

#include <algorithm>
#include <numeric>

#include "ir/tensor_type.hpp"

namespace tenon::core {

using Permutation = Dims;

inline Permutation identity_permutation(size_t rank) {
  Permutation perm(rank);
  std::iota(perm.begin(), perm.end(), 0);
  return perm;
}

inline bool is_identity(const Permutation& perm) { return std::ranges::is_sorted(perm); }

/// The items at `positions`. If both are permutations, the result applies `items` first.
inline Dims permuted(DimsView items, DimsView positions) {
  return transformed(positions, [&](int64_t axis) { return items[axis]; });
}

inline Permutation inverse(const Permutation& perm) {
  Permutation result(perm.size());
  for (int64_t axis = 0; axis < std::ssize(perm); ++axis) result[perm[axis]] = axis;
  return result;
}

/// Whether transposing a tensor of this shape changes the order of its elements.
inline bool moves_elements(DimsView dims, Permutation perm) {
  std::erase_if(perm, [&](int64_t axis) { return dims[axis] == 1; });
  return !is_identity(perm);
}

}  // namespace tenon::core
