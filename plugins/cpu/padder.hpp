#pragma once

#include <tenon/cpp/tensor_type.hpp>

#include "machine.hpp"

namespace tenon::cpu {

/// Copies a dense tensor into a larger one, and fills the border.
class Padder {
 public:
  /// `pads` are not negative, and list the beginnings of all axes, then the ends.
  Padder(DimsView dims, DimsView pads);

  void run(const Machine& machine, const float* in, float fill, float* out) const;

 private:
  struct Axis {
    size_t before = 0;
    size_t size = 1;
    size_t after = 0;
    size_t in_stride = 1;
    size_t out_stride = 1;

    size_t padded() const { return before + size + after; }
  };

  void write(size_t axis, size_t begin, size_t end, const float* in, float fill, float* out) const;

  std::vector<Axis> axes_;
};

}  // namespace tenon::cpu
