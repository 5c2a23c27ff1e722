#pragma once

#include "base/machine.hpp"
#include "ukernels/indexing/kernels.hpp"

namespace tenon::cpu {

/// The tables of an ElementFilter, in memory that the caller provides.
class ElementTable {
 public:
  static size_t bytes_for(const Machine& machine, size_t outputs, size_t taps);
  /// Every tap starts out unused. `taps` is at least 1.
  ElementTable(const Machine& machine, size_t inputs, size_t outputs, size_t taps,
               std::byte* memory);

  void set(size_t output, size_t tap, FilterTap value) {
    const size_t at =
        (((output >> shift_) * filter_.taps + tap) << shift_) + (output & (lanes() - 1));
    indices_[at] = value.index;
    weights_[at] = value.weight;
  }
  /// Applies `filter` to each of `inner` interleaved signals, whose first sample is `origin`.
  void set_all(const SparseFilter& filter, size_t inner, int32_t origin = 0);

  int32_t* indices() { return indices_; }
  float* weights() { return weights_; }
  const ElementFilter& filter() const { return filter_; }
  /// Lets the filter use permutes if the taps lie close enough together. Call it after `set`.
  void find_windows();

 private:
  size_t lanes() const { return size_t{1} << shift_; }

  size_t shift_;
  size_t entries_;  ///< The vectors of outputs, times the taps.
  int32_t* indices_;
  float* weights_;
  int32_t* bases_;
  ElementFilter filter_;
};

/// At least 1.
size_t most_taps(const SparseFilter& filter);

}  // namespace tenon::cpu
