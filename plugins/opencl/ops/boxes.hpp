// Launches of the elementwise kernels. A "box" is an N-dimensional iteration space.
#pragma once

#include "driver/launches.hpp"

namespace tenon::opencl {

/// A tensor's offset and strides in a box. Empty strides mean a broadcast scalar, or no tensor.
struct BoxOperand {
  TensorRef ref{};
  Dims strides{};
  int64_t start = 0;
};

/// A dense tensor of shape `dims`, broadcast to `rank` axes.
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

  /// Merges axes that are contiguous in every operand. Fails if more than `max_loops` remain.
  Result<LoopNest> loop_nest(const Tuning& tuning) const;
};

inline int64_t items_of(const LoopNest& loops, const Tuning& tuning) {
  return divide_up(loops.units, tuning.coarsening);
}

/// output = activation(function(a, b) + addend)
Status launch_binary(Launches& launches, const Box& box, int function, Activation activation = {});
Status copy(Launches& launches, DimsView dims, const BoxOperand& from, const BoxOperand& to);

}  // namespace tenon::opencl
