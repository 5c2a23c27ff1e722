#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Such as "Conv", or "tenon.ConvChannelsLast" outside the default domain.
std::string to_string(const Operator& op);

/// Names a node in a message: "node 'conv1' (Conv)".
std::string describe(const Node& node);

/// Prints the graph with one line for each input, node and output.
std::string print(const Graph& graph);

}  // namespace tenon::core
