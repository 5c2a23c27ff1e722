// State that only has rows added to it, such as a key-value cache, need not be copied at each step.
#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// An input of a graph, and the output that it takes its next value from. Both are positions.
struct StatePair {
  size_t input = 0;
  size_t output = 0;
  /// Set if the output is the input with rows appended along this axis. The graph then takes and
  /// gives the state with that axis moved to the front, where appending moves nothing.
  std::optional<size_t> appended_axis;
};

/// The axis along which `whole` is a concatenation of `part` and other values, in this graph or in
/// a branch of it.
std::optional<size_t> concatenated_axis(const Graph& graph, ValueId whole, ValueId part);

/// Turns each Concat that extends a state along an open axis into an Append, and sets the
/// `appended_axis` of that pair. Other readers get the state through a Transpose, which a backend
/// may fuse.
[[nodiscard]] Result<Graph> grow_in_place(const Graph& graph, std::span<StatePair> states);

/// The dimensions with `axis` moved to the front, and the reverse.
Dims with_axis_first(Dims dims, size_t axis);
Dims with_axis_restored(Dims dims, size_t axis);

}  // namespace tenon::core
