// Kernels that visit every element of a box.
#pragma once

#include "driver/launches.hpp"

namespace tenon::opencl {

/// How a tensor lies in a box. Without strides it has one element for all of it, or is absent.
struct Side {
  Place place{};
  Dims strides{};
  int64_t start = 0;
};

/// A dense tensor of `dims`, repeated to fill a box of `rank` axes.
inline Side spread(Place place, DimsView dims, size_t rank) {
  return {place, broadcast_strides(dims, rank)};
}
inline Side dense(Place place, DimsView dims) { return {place, dense_strides(dims)}; }

struct Box {
  Dims dims;
  Side a;
  Side b{};
  Side addend{};
  Side output{};

  /// Joins the axes along which all sides run on. TENON_UNSUPPORTED if too many are left.
  Result<Walk> walk(const Tuning& tuning) const;
};

inline int64_t items_of(const Walk& walk, const Tuning& tuning) {
  return divide_up(walk.units, tuning.run);
}

/// output = activation(function(a, b) + addend)
Status combine(Launches& launches, const Box& box, int function, Activation activation = {});
Status copy(Launches& launches, DimsView dims, const Side& from, const Side& to);

}  // namespace tenon::opencl
