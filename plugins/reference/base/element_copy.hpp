// Moving elements without looking at them: only their size matters.
#pragma once

#include <cstring>

#include "base/iteration.hpp"

namespace tenon::reference {

/// Calls `work(size)`, with a size that is known at compile time if it is an element's. A memcpy
/// of that size is then a single move.
template <class Work>
void with_size(int64_t size, const Work& work) {
  if (size == 1) return work(std::integral_constant<int64_t, 1>());
  if (size == 2) return work(std::integral_constant<int64_t, 2>());
  if (size == 4) return work(std::integral_constant<int64_t, 4>());
  if (size == 8) return work(std::integral_constant<int64_t, 8>());
  work(size);
}

/// Where a box of elements lies in a tensor.
struct StridedLayout {
  Dims strides;
  int64_t start = 0;
};

/// Copies a box of elements from one tensor to another.
class BoxCopy {
 public:
  BoxCopy(DimsView dims, int64_t element_size, const StridedLayout& to, const StridedLayout& from)
      : loops_(dims, {to.strides, from.strides}),
        origin_{to.start, from.start},
        element_size_(element_size) {}

  void run(std::byte* to, const std::byte* from) const;

 private:
  LoopNest loops_;
  LoopNest::Offsets origin_;
  int64_t element_size_;
};

/// For kernels that keep a table for each axis of their output. A few bytes of a model can ask for
/// a vast one, whose tables would fill the memory before the host had refused the tensor itself.
Status check_table_sizes(DimsView output_dims);

/// Fills a dense tensor from another, choosing the source's index along each axis from a table.
class LookupCopy {
 public:
  /// In a table, this stands for the filler.
  static constexpr int64_t outside = -1;

  /// `tables[axis][i]` is the index that the output's index `i` is copied from.
  LookupCopy(DimsView source_dims, int64_t element_size, std::vector<Dims> tables);

  /// `filler` is one element.
  void run(std::byte* to, const std::byte* from, const std::byte* filler) const;

 private:
  void copy_axis(size_t axis, std::byte* to, const std::byte* from, const std::byte* filler) const;
  void fill(std::byte* to, int64_t size, const std::byte* filler) const;

  std::vector<Dims> tables_;  // Without the last axes, if those are copied whole.
  Dims source_pitches_;       // Strides in bytes.
  Dims target_pitches_;
  int64_t element_size_;
};

}  // namespace tenon::reference
