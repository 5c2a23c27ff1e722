#include "base/iteration.hpp"

#include <algorithm>

namespace tenon::reference {

Dims dense_strides(DimsView dims) {
  Dims strides(dims.size(), 1);
  for (size_t axis = dims.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * dims[axis - 1];
  return strides;
}

Dims broadcast_strides(DimsView dims, size_t rank) {
  const Dims dense = dense_strides(dims);
  Dims strides(rank, 0);
  for (size_t back = 1; back <= std::min(rank, dims.size()); ++back)
    if (dims[dims.size() - back] != 1) strides[rank - back] = dense[dims.size() - back];
  return strides;
}

Dims select(DimsView items, DimsView axes) {
  Dims selected;
  for (const int64_t axis : axes) selected.push_back(items[axis]);
  return selected;
}

LoopNest::LoopNest(DimsView dims, const std::vector<Dims>& strides) {
  if (element_count(dims) == 0) return;
  for (size_t index = 0; index < dims.size(); ++index) {
    if (dims[index] == 1) continue;
    Axis axis{dims[index], {}};
    Offsets spans{};
    for (size_t operand = 0; operand < strides.size(); ++operand) {
      axis.strides[operand] = strides[operand][index];
      spans[operand] = axis.strides[operand] * axis.extent;
    }
    if (!axes_.empty() && axes_.back().strides == spans) {
      axes_.back() = {axes_.back().extent * axis.extent, axis.strides};
    } else {
      axes_.push_back(axis);
    }
  }
  if (axes_.empty()) axes_.push_back({1, {}});
}

}  // namespace tenon::reference
