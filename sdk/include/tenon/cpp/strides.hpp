// Strided views of tensors, and loops over them. Offsets and strides count elements, not bytes.
#pragma once

#include <tenon/cpp/tensor_type.hpp>

#include <algorithm>
#include <array>

namespace tenon {

/// Returns `items[axes[0]]`, `items[axes[1]]` and so on.
inline Dims permuted(DimsView items, DimsView axes) {
  Dims result;
  for (const int64_t axis : axes) result.push_back(items[axis]);
  return result;
}

inline Dims dense_strides(DimsView dims) {
  Dims strides(dims.size(), 1);
  for (size_t axis = dims.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * dims[axis];
  return strides;
}

struct StridedView {
  /// The view's strides when it is broadcast to `rank` axes: 0 along broadcast axes.
  Dims broadcast_strides(size_t rank) const {
    Dims result(rank, 0);
    for (size_t back = 1; back <= std::min(rank, dims.size()); ++back)
      if (dims[dims.size() - back] != 1) result[rank - back] = strides[dims.size() - back];
    return result;
  }
  void swap_axes(size_t a, size_t b) {
    std::swap(dims[a], dims[b]);
    std::swap(strides[a], strides[b]);
  }

  Dims dims;
  Dims strides;
  int64_t start = 0;
};

/// A view of a whole dense tensor, transposed by `perm` unless that is empty.
inline StridedView dense_view(DimsView dims, DimsView perm = {}) {
  if (perm.empty()) return {dims.to_vector(), dense_strides(dims)};
  return {permuted(dims, perm), permuted(dense_strides(dims), perm)};
}

/// StridedView::broadcast_strides for a dense tensor.
inline Dims broadcast_strides(DimsView dims, size_t rank) {
  return dense_view(dims).broadcast_strides(rank);
}

/// The offset of every element of a strided tensor, in row-major order.
template <class Offset = size_t>
std::vector<Offset> offsets_of(DimsView dims, DimsView strides, Offset start = 0) {
  std::vector<Offset> offsets{start};
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const std::vector<Offset> outer = std::exchange(offsets, {});
    offsets.reserve(outer.size() * dims[axis]);
    for (const Offset first : outer)
      for (int64_t i = 0; i < dims[axis]; ++i) offsets.push_back(first + i * strides[axis]);
  }
  return offsets;
}

/// One loop of a nest, with each operand's stride along it.
template <size_t Operands>
struct LoopAxis {
  int64_t extent = 1;
  std::array<int64_t, Operands> strides{};
};

/// The loops that visit a shape, outermost first. Axes of size 1 are dropped, and adjacent axes
/// that are contiguous in every operand are merged. An operand without strides has a stride of 0.
template <size_t Operands>
std::vector<LoopAxis<Operands>> merge_axes(DimsView dims, Span<const Dims> strides) {
  std::vector<LoopAxis<Operands>> loops;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] == 1) continue;
    LoopAxis<Operands> next{dims[axis]};
    bool merges = !loops.empty();
    for (size_t i = 0; i < strides.size(); ++i) {
      if (!strides[i].empty()) next.strides[i] = strides[i][axis];
      merges = merges && loops.back().strides[i] == next.extent * next.strides[i];
    }
    if (merges) {
      loops.back() = {loops.back().extent * next.extent, next.strides};
    } else {
      loops.push_back(next);
    }
  }
  return loops;
}

}  // namespace tenon
