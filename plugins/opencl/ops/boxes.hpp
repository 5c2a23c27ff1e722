// Kernels that visit every element of a box.
#pragma once

#include "driver/launches.hpp"

namespace tenon::opencl {

/// How a tensor lies in a box. Without strides it has one element for all of it, or is absent.
struct BoxOperand {
  TensorRef ref{};
  Dims strides{};
  int64_t start = 0;
};

/// A dense tensor of `dims`, repeated to fill a box of `rank` axes.
inline BoxOperand broadcast(TensorRef ref, DimsView dims, size_t rank) {
  return {ref, broadcast_strides(dims, rank)};
}
inline BoxOperand dense(TensorRef ref, DimsView dims) { return {ref, dense_strides(dims)}; }

struct Box {
  Dims dims;
  BoxOperand a;
  BoxOperand b{};
  BoxOperand addend{};
  BoxOperand output{};

  /// Joins the axes along which all sides run on. TENON_UNSUPPORTED if too many are left.
  Result<LoopNest> loop_nest(const Tuning& tuning) const;
};

inline int64_t items_of(const LoopNest& loops, const Tuning& tuning) {
  return divide_up(loops.units, tuning.coarsening);
}

/// output = activation(function(a, b) + addend)
Status launch_binary(Launches& launches, const Box& box, int function, Activation activation = {});
Status copy(Launches& launches, DimsView dims, const BoxOperand& from, const BoxOperand& to);

}  // namespace tenon::opencl
