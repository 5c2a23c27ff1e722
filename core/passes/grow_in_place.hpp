// Rewrites append-only state, such as a KV cache, to grow in place instead of being copied each
// step.
#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// The index of a state input of a graph, and of the output that holds its next value.
struct StatePair {
  size_t input = 0;
  size_t output = 0;
  /// Set if the output is the input with rows appended along this axis. The graph then reads and
  /// writes the state with that axis moved to the front, so that appending moves no existing data.
  std::optional<size_t> appended_axis;
};

/// The axis along which `whole` is a concatenation of `part` and other values, in this graph or in
/// a branch of it.
std::optional<size_t> concatenated_axis(const Graph& graph, ValueId whole, ValueId part);

/// Replaces each Concat that extends a state along a dynamic dimension by an Append, and sets that
/// pair's `appended_axis`. Other consumers read the state through a Transpose, which a backend may
/// fuse.
[[nodiscard]] Result<Graph> grow_in_place(const Graph& graph, std::span<StatePair> states);

/// The dimensions with `axis` moved to the front, and the reverse.
Dims with_axis_first(Dims dims, size_t axis);
Dims with_axis_restored(Dims dims, size_t axis);

}  // namespace tenon::core
