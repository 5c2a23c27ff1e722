#pragma once

#include "fusion/operators.hpp"
#include "ukernels/indexing/kernels.hpp"

namespace tenon::cpu {

/// Greedy non-maximum suppression over one list of scores, in memory that the caller provides.
class Suppressor {
 public:
  static size_t bytes_for(size_t boxes) {
    return round_up(boxes * (sizeof(Ranked) + sizeof(BoundingBox)) + 1, 64);
  }
  Suppressor(const Machine& machine, size_t boxes, std::byte* memory)
      : kernels_(machine.simd->indexing),
        boxes_(boxes),
        entries_(reinterpret_cast<Ranked*>(memory)),
        spare_(reinterpret_cast<float*>(entries_ + boxes)) {}

  /// Lists the boxes whose score is above `threshold`, or equal to it if `admits_equal`. NaN never
  /// passes.
  void admit(const float* scores, float threshold, bool admits_equal) {
    auto* keys = reinterpret_cast<int32_t*>(spare_);
    const std::array bounds{threshold, std::numeric_limits<float>::infinity()};
    std::array<int32_t, 2> range{};
    kernels_->sort_keys(bounds.data(), bounds.size(), 0, range.data());
    count_ = 0;
    if (range[0] > range[1]) return;
    kernels_->sort_keys(scores, boxes_, 0, keys);
    count_ = kernels_->collect(keys, boxes_, range[0] + (admits_equal ? 0 : 1), range[1], entries_);
  }

  /// Returns at most `most` of the admitted boxes, best first. `box_at(index)` is called only for
  /// the boxes that are looked at, and only so many are sorted.
  template <class BoxAt>
  Span<const Ranked> choose(size_t most, OverlapLimit limit, const BoxAt& box_at) {
    BoxList kept{spare_, boxes_};
    for (size_t next = 0, sorted = 0; next < count_ && kept.count < most; ++next) {
      if (next == sorted) {
        sorted = std::min(count_, 4 * sorted + 2 * std::min(most, count_));
        kernels_->sort_best(entries_ + next, count_ - next, sorted - next);
      }
      const BoundingBox box = box_at(index_in(entries_[next]));
      if (kernels_->suppresses(kept, box, limit)) continue;
      size_t at = kept.count;
      for (const float side : {box.top, box.left, box.bottom, box.right})
        spare_[std::exchange(at, at + boxes_)] = side;
      entries_[kept.count++] = entries_[next];
    }
    return {entries_, kept.count};
  }

 private:
  const IndexingKernels* kernels_;
  size_t boxes_;
  Ranked* entries_;
  float* spare_;  ///< Holds the keys, and later the boxes that are kept.
  size_t count_ = 0;
};

}  // namespace tenon::cpu
