// Which values a node depends on, and an order in which nodes can be added.
#pragma once

#include "format/proto.hpp"

namespace tenon::onnx {

/// The names that the node's subgraphs take from the graphs around them.
std::vector<Name> captured_names(const NodeProto& node);

/// Producers come before their readers. A graph that is already sorted keeps its order.
Result<std::vector<const NodeProto*>> sorted_nodes(const GraphProto& graph);

}  // namespace tenon::onnx
