// Small queries that the passes use to match patterns of nodes.
#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Whether the node is this standard operator, in the version that importers use by default.
bool is_onnx(const Node& node, std::string_view op);

/// The version of a standard operator with the meaning that ONNX has given it lately.
Operator recent_operator(Name op);

/// The node that computes the value. Null for an input, a constant or an omitted operand.
const Node* producer_of(const Graph& graph, ValueId value);
/// The same, but also null unless the node is this standard operator.
const Node* producer_of(const Graph& graph, ValueId value, std::string_view op);

/// Whether the node is an Identity, a Concat of one input, or a Cast without quantisation.
bool is_copy_or_cast(const Graph& graph, const Node& node);
/// The value that this one is made from by such nodes.
ValueId before_casts(const Graph& graph, ValueId value);

/// The elements of a known value, or nullopt for a quantised type or an uncommon element type.
std::optional<std::vector<float>> numbers_of(const Value& value);

/// If the node is a Gather of one static dimension from a Shape, that dimension.
std::optional<int64_t> gathered_dimension(const Graph& graph, const Node& node);

}  // namespace tenon::core
