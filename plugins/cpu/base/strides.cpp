#include "base/strides.hpp"

namespace tenon::cpu {

Dims dense_strides(DimsView dims) {
  Dims strides(dims.size(), 1);
  for (size_t axis = dims.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * dims[axis];
  return strides;
}

Dims broadcast_strides(DimsView dims, size_t rank) {
  Dims strides = dense_strides(dims);
  for (size_t axis = 0; axis < dims.size(); ++axis)
    if (dims[axis] == 1) strides[axis] = 0;
  strides.insert(strides.begin(), rank - dims.size(), 0);
  return strides;
}

Dims permuted(DimsView items, DimsView perm) {
  Dims result;
  for (const int64_t axis : perm) result.push_back(items[axis]);
  return result;
}

std::vector<size_t> offsets_of(DimsView dims, DimsView strides) {
  std::vector<size_t> offsets{0};
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    std::vector<size_t> longer;
    longer.reserve(offsets.size() * dims[axis]);
    for (const size_t outer : offsets)
      for (int64_t i = 0; i < dims[axis]; ++i) longer.push_back(outer + i * strides[axis]);
    offsets = std::move(longer);
  }
  return offsets;
}

}  // namespace tenon::cpu
