// Copies that depend only on the element size, not on the element type.
#pragma once

#include "base/iteration.hpp"

namespace tenon::reference {

/// Calls `work(size)`, passing 1, 2, 4 or 8 as a compile-time constant so that memcpy is inlined.
template <class Work>
void with_size(int64_t size, const Work& work) {
  if (size == 1) return work(std::integral_constant<int64_t, 1>());
  if (size == 2) return work(std::integral_constant<int64_t, 2>());
  if (size == 4) return work(std::integral_constant<int64_t, 4>());
  if (size == 8) return work(std::integral_constant<int64_t, 8>());
  work(size);
}

/// A strided N-dimensional copy between two views of the same shape.
class BoxCopy {
 public:
  BoxCopy(int64_t element_size, const StridedView& to, const StridedView& from)
      : loops_(to.dims, {to.strides, from.strides}),
        origin_{to.start, from.start},
        element_size_(element_size) {}

  void run(std::byte* to, const std::byte* from) const;

 private:
  LoopNest loops_;
  LoopNest::Offsets origin_;
  int64_t element_size_;
};

/// Limits the output's dimensions, for kernels that build an index table per axis. Otherwise a tiny
/// model could exhaust memory with these tables before the core's tensor size limit rejects it.
Status check_table_sizes(DimsView output_dims);

/// A copy that looks up the source index along each axis in a table. Pad and Resize use it.
class LookupCopy {
 public:
  /// A table entry that selects `filler` instead of a source element.
  static constexpr int64_t outside = -1;

  /// `tables[axis][i]` is the source index for output index `i`.
  LookupCopy(DimsView source_dims, int64_t element_size, std::vector<Dims> tables);

  /// `filler` points to one element.
  void run(std::byte* to, const std::byte* from, const std::byte* filler) const;

 private:
  void copy_axis(size_t axis, std::byte* to, const std::byte* from, const std::byte* filler) const;
  void fill(std::byte* to, int64_t size, const std::byte* filler) const;

  std::vector<Dims> tables_;  // Omits trailing axes that are copied unchanged.
  Dims source_pitches_;       // Strides in bytes.
  Dims target_pitches_;
  int64_t element_size_;
};

}  // namespace tenon::reference
