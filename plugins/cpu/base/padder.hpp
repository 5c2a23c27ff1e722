#pragma once

#include <tenon/cpp/tensor_type.hpp>

#include "base/machine.hpp"

namespace tenon::cpu {

/// Copies a dense tensor into a larger one, and fills the border.
class Padder {
 public:
  /// `pads` is in ONNX order and must not be negative. `element_size` is 1, 2, 4 or 8 bytes.
  Padder(DimsView dims, DimsView pads, size_t element_size);

  /// The padding value is the first `element_size` bytes of `fill`.
  void run(const Machine& machine, const std::byte* in, uint64_t fill, std::byte* out) const;

 private:
  /// Sizes along the last axis are in bytes.
  struct Axis {
    size_t before = 0;
    size_t size = 1;
    size_t after = 0;
    size_t in_stride = 1;
    size_t out_stride = 1;

    size_t padded() const { return before + size + after; }
  };

  void add_axis(const Axis& next);
  void write(size_t axis, size_t begin, size_t end, const std::byte* in, uint64_t pattern,
             std::byte* out) const;

  std::vector<Axis> axes_;
  size_t element_size_;
};

}  // namespace tenon::cpu
