// Which of a model's constants are parameters, and of which layers.
#pragma once

#include "ir/graph.hpp"

namespace tenon::core::train {

/// A node's input that is a parameter, perhaps rearranged on its way there.
struct ParameterUse {
  ValueId parameter;
  NodeId node;
  size_t input = 0;
};

/// A node with parameters, and the additions and multiplications of parameters right after it.
struct Layer {
  std::vector<ParameterUse> uses;

  NodeId head() const { return uses.front().node; }
};

/// The layers that the graph's first `output_count` outputs depend on, in order.
std::vector<Layer> find_layers(const Graph& graph, size_t output_count);

/// The axes of a convolution's or a matrix product's weights, as the node reads them.
struct WeightAxes {
  /// Nothing for any other use.
  static std::optional<WeightAxes> of(const Graph& graph, const ParameterUse& use);

  size_t outputs = 0;
  int64_t fan_in = 0;  ///< How many weights each output sums over.
};

}  // namespace tenon::core::train
