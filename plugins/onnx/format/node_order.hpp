#pragma once

#include "format/proto.hpp"

namespace tenon::onnx {

/// The outer-scope names that the node's subgraphs read: its implicit inputs.
std::vector<Name> captured_names(const NodeProto& node);

/// Sorts the nodes topologically. A graph that is already sorted keeps its order.
Result<std::vector<const NodeProto*>> sorted_nodes(const GraphProto& graph);

}  // namespace tenon::onnx
