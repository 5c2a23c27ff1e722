#pragma once

#include <tenon/cpp/strides.hpp>

#include "fusion/operators.hpp"
#include "ukernels/indexing/kernels.hpp"

namespace tenon::cpu {

/// Reads the second input of a gather or a scatter. Each index, or each tuple of them in GatherND
/// and ScatterND, picks one slice of the data. For Gather, that is within one outer position.
class IndexReader {
 public:
  static constexpr size_t block_size = 512;
  using Block = std::array<int64_t, block_size>;

  explicit IndexReader(const Request& request);

  size_t count() const { return count_; }
  /// In elements.
  size_t slice_size() const { return slice_size_; }

  /// Finds the slices of `size` picks from `first` on. Returns false if an index is out of range.
  bool read(const RunArgs& args, size_t first, size_t size, Block& slices) const;
  /// The error for the first index that is out of range.
  Status failure(const RunArgs& args) const;

 private:
  int64_t given(const std::byte* indices, size_t at) const;
  bool read_tuples(const std::byte* indices, size_t first, size_t size, int64_t* slices) const;
  bool read_elements(const std::byte* indices, size_t first, size_t size, int64_t* slices) const;

  const IndexingKernels* kernels_;
  bool are_wide_;
  bool has_tuples_;
  Dims extents_;  ///< Of the axes that the indices of one pick refer to.
  size_t count_;
  size_t slice_size_ = 1;
  size_t tuples_per_batch_ = 1;
  /// For single indices: the stride of their axis, and the data's strides along their own axes.
  size_t scale_ = 1;
  std::vector<LoopAxis<1>> loops_;
};

}  // namespace tenon::cpu
