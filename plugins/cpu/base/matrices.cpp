#include "base/matrices.hpp"

#include <algorithm>

namespace tenon::cpu {

size_t RowLayout::extent() const {
  size_t last_row = 0;
  for (size_t axis = 0; axis < dims.size(); ++axis) last_row += (dims[axis] - 1) * strides[axis];
  return last_row + run_offsets.back() + run_length;
}

void RowLayout::add_axis(int64_t count, int64_t stride) {
  if (count == 1) return;
  if (dims.back() == 1 || strides.back() == count * stride) {
    dims.back() *= count;
    strides.back() = stride;
  } else {
    dims.push_back(count);
    strides.push_back(stride);
  }
}

void RowLayout::find_rows(size_t first, Span<size_t> offsets, size_t origin) const {
  const auto line_length = static_cast<size_t>(dims.back());
  const auto step = static_cast<size_t>(strides.back());
  for (size_t i = 0; i < offsets.size();) {
    size_t start = origin;
    size_t rest = first + i;
    const size_t count = std::min(offsets.size() - i, line_length - rest % line_length);
    for (size_t axis = dims.size(); axis-- > 0; rest /= dims[axis])
      start += rest % dims[axis] * strides[axis];
    for (const size_t end = i + count; i < end; start += step) offsets[i++] = start;
  }
}

}  // namespace tenon::cpu
