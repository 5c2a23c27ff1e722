// Loops over tensors. Offsets and strides count elements, not bytes.
#pragma once

#include <tenon/cpp/strides.hpp>

namespace tenon::reference {

/// `count` elements, `step` apart.
struct Range {
  int64_t start = 0;
  int64_t count = 1;
  int64_t step = 1;

  int64_t at(int64_t index) const { return start + index * step; }
  /// The subrange that starts at element `first` and has at most `limit` elements.
  Range part(int64_t first, int64_t limit) const {
    return {at(first), std::min(limit, count - first), step};
  }
};

/// Visits every index of a shape in row-major order, for several operands with their own strides.
class LoopNest {
 public:
  static constexpr size_t max_operands = 4;
  using Offsets = std::array<int64_t, max_operands>;

  /// One pass along the innermost axis: a Range for each operand.
  class Row {
   public:
    Range operator[](size_t operand) const {
      return {starts_[operand], length_, (*steps_)[operand]};
    }
    int64_t length() const { return length_; }

   private:
    friend LoopNest;
    Row(const Offsets& starts, int64_t length, const Offsets& steps)
        : starts_(starts), length_(length), steps_(&steps) {}

    Offsets starts_;
    int64_t length_;
    const Offsets* steps_;
  };

  LoopNest(DimsView dims, const std::vector<Dims>& strides) {
    if (element_count(dims) == 0) return;
    axes_ = merge_axes<max_operands>(dims, strides);
    if (axes_.empty()) axes_.emplace_back();
  }

  /// Calls `visit(Row)` for each row. `origin` is each operand's starting offset.
  template <class Visit>
  void for_each_row(const Visit& visit, const Offsets& origin = {}) const {
    if (!axes_.empty()) descend(0, origin, visit);
  }

  /// Calls `visit(Offsets)` for each index.
  template <class Visit>
  void for_each_index(const Visit& visit) const {
    for_each_row([&](const Row& row) {
      for (int64_t i = 0; i < row.length(); ++i)
        visit(Offsets{row[0].at(i), row[1].at(i), row[2].at(i), row[3].at(i)});
    });
  }

 private:
  using Axis = LoopAxis<max_operands>;

  template <class Visit>
  void descend(size_t depth, Offsets offsets, const Visit& visit) const {
    const Axis& axis = axes_[depth];
    if (depth + 1 == axes_.size()) return visit(Row(offsets, axis.extent, axis.strides));
    for (int64_t i = 0; i < axis.extent; ++i) {
      descend(depth + 1, offsets, visit);
      for (size_t operand = 0; operand < max_operands; ++operand)
        offsets[operand] += axis.strides[operand];
    }
  }

  std::vector<Axis> axes_;  // Empty if the shape has no elements.
};

/// Views a dense tensor as [outer, length, inner]. A line is a 1-D slice along the middle axis.
struct Lines {
  Lines(DimsView dims, size_t axis)
      : outer(element_count(dims.first(axis))),
        length(dims[axis]),
        inner(element_count(dims.subspan(axis + 1))) {}

  int64_t count() const { return outer * inner; }
  Range operator[](int64_t line) const {
    return {line / inner * length * inner + line % inner, length, inner};
  }

  int64_t outer;
  int64_t length;
  int64_t inner;
};

}  // namespace tenon::reference
