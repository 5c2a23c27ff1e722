#pragma once

#include <tenon/cpp/tensor_type.hpp>

#include "base/filler.hpp"

namespace tenon::cpu {

/// Where the indices along one axis of an output come from. In order: `before` of them are filled,
/// `head` lists the sources of the next, `kept` come from consecutive ones starting at `first`,
/// `tail` lists further sources, and `after` are filled.
struct AxisMap {
  size_t size() const { return before + head.size() + kept + tail.size() + after; }
  /// Returns -1 for an index that is filled.
  int64_t source_of(size_t index) const;

  size_t before = 0;
  Dims head{};
  size_t first = 0;
  size_t kept = 0;
  Dims tail{};
  size_t after = 0;
};

/// Copies a dense tensor into another, with a map for each axis. That covers Pad in every mode, and
/// nearest Resize. `element_size` is 1, 2, 4 or 8 bytes.
class Padder {
 public:
  Padder(DimsView dims, std::vector<AxisMap> maps, size_t element_size);
  /// Constant padding. `pads` is in ONNX order and must not be negative.
  Padder(DimsView dims, DimsView pads, size_t element_size);

  /// The padding value is the first `element_size` bytes of `fill`.
  void run(const Machine& machine, const std::byte* in, uint64_t fill, std::byte* out) const;

 private:
  struct Axis {
    bool is_unchanged() const { return map.kept == extent && map.size() == extent; }

    AxisMap map;
    size_t extent;  ///< Of the input.
  };

  int64_t source_row(size_t row) const;
  size_t consecutive_rows(size_t row) const;
  void write_rows(const Machine& machine, const Filler& filler, const std::byte* in, std::byte* out,
                  size_t rows) const;

  /// The axes that number the rows. There is at least one.
  std::vector<Axis> outer_;
  /// The last axis that changes. Its items are slices of `slice_size_` bytes.
  Axis columns_;
  size_t slice_size_;
  size_t element_size_;
  size_t rows_ = 1;
};

}  // namespace tenon::cpu
