#pragma once

#include <tenon/cpp/graph.hpp>
#include <tenon/cpp/result.hpp>

namespace tenon::cpu {

/// Views Gather's data as [outer, length, inner], and its output as [outer, count, inner].
struct GatherShape {
  GatherShape(DimsView data, int64_t axis, Value indices)
      : outer(element_count(data.first(axis))),
        length(data[axis]),
        inner(element_count(data.subspan(axis + 1))),
        count(indices.type().count()),
        has_wide_indices(indices.element() == TENON_INT64) {}

  Status check(const void* indices) const {
    for (size_t i = 0; i < count; ++i)
      if (const int64_t index = given(indices, i); index < -length || index >= length)
        return invalid("index ", index, " is outside an axis of ", length, " elements");
    return {};
  }

  int64_t given(const void* indices, size_t i) const {
    return has_wide_indices ? static_cast<const int64_t*>(indices)[i]
                            : static_cast<const int32_t*>(indices)[i];
  }
  /// The slice of the data that index `i` selects at outer position `box`. Call `check` first.
  size_t picked(const void* indices, size_t box, size_t i) const {
    const int64_t index = given(indices, i);
    return box * length + (index < 0 ? index + length : index);
  }

  size_t outer;
  int64_t length;
  size_t inner;
  size_t count;
  bool has_wide_indices;
};

}  // namespace tenon::cpu
