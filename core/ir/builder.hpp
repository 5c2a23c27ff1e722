#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Works out a node's outputs. Each arrives with its name and declared type, and leaves with its
/// real type, and with its contents if shapes settle them. The rule may complete the attributes.
using TypeRule = Result<> (*)(const Graph& graph, Node& node, std::span<Value> outputs);

/// A node's output as declared. Nothing stands for an optional one that is left out.
using NewOutput = std::optional<Value>;

/// Builds a graph that is well formed at every step. A failed call adds nothing.
class GraphBuilder {
 public:
  explicit GraphBuilder(TypeRule infer, Graph start = {})
      : infer_(infer), graph_(std::move(start)) {}

  [[nodiscard]] Result<ValueId> add_input(std::string name, TensorType type,
                                          GraphInput details = {});
  /// An input of a part of a graph, whose type may be unknown and whose name need not be unique.
  ValueId add_argument(std::string name, TensorType type, GraphInput details = {});
  [[nodiscard]] Result<ValueId> add_constant(std::string name, TensorType type, Constant data);
  /// The node's own `outputs` are ignored. With no name, it takes that of its first output.
  [[nodiscard]] Result<std::vector<ValueId>> add_node(Node node, std::vector<NewOutput> outputs);
  [[nodiscard]] Result<> add_output(ValueId value, std::string name);

  /// Later nodes that have no origin take this node's, rather than one of their own.
  void derive_from(const Node& node) { origin_ = node.origin; }
  void derive_from(Origin origin) { origin_ = std::make_shared<Origin>(std::move(origin)); }

  /// Adds a node with one output, which takes the node's name.
  [[nodiscard]] Result<ValueId> apply(Node node);
  /// Add unnamed constants, which cannot fail.
  ValueId integers(DimsView items);
  ValueId scalar(float item);

  const Graph& graph() const { return graph_; }
  const TensorType& type(ValueId value) const { return graph_.values[value].type; }
  Graph finish() && { return std::move(graph_); }

 private:
  TypeRule infer_;
  Graph graph_;
  std::shared_ptr<const Origin> origin_;
};

}  // namespace tenon::core
