#pragma once

#include <set>

#include "ir/graph.hpp"

namespace tenon::core {

/// Type and shape inference for one node. Each of `outputs` comes in with its name and declared
/// type, and gets its inferred type, plus its contents if data propagation finds them. The function
/// may also add default attributes to the node.
using InferNodeFn = Result<> (*)(const Graph& graph, Node& node, std::span<Value> outputs);

/// The declared name and type of a new node's output, or nullopt for an omitted optional output.
using NewOutput = std::optional<Value>;

/// Builds a graph, validating each addition. A call that fails leaves the graph unchanged.
class GraphBuilder {
 public:
  explicit GraphBuilder(InferNodeFn infer, Graph start = {})
      : infer_(infer), graph_(std::move(start)) {}

  [[nodiscard]] Result<ValueId> add_input(std::string name, TensorType type,
                                          GraphInput details = {});
  /// Adds an input without checks: the type may be unknown and the name may repeat. For subgraphs
  /// and rewritten graphs.
  ValueId add_argument(std::string name, TensorType type, GraphInput details = {});
  [[nodiscard]] Result<ValueId> add_constant(std::string name, TensorType type, Constant data);
  /// Ignores `node.outputs`. An unnamed node takes the name of its first output.
  [[nodiscard]] Result<std::vector<ValueId>> add_node(Node node, std::vector<NewOutput> outputs);
  /// Adds a node whose inputs are values of this graph, and whose outputs are values of `source`.
  /// The new outputs take their names and declared types from those.
  [[nodiscard]] Result<std::vector<ValueId>> add_copy(Node node, const Graph& source);
  /// Like add_copy, without inference: the node's inputs must be like those it had in `source`.
  const std::vector<ValueId>& add_inferred_copy(Node node, const Graph& source);
  [[nodiscard]] Result<> add_output(ValueId value, std::string name);

  /// Sets the Origin for nodes that are added later without one.
  void derive_from(const Node& node) { origin_ = node.origin; }
  void derive_from(Origin origin) { origin_ = std::make_shared<Origin>(std::move(origin)); }

  /// Adds a node with one output, which takes the node's name. Declaring its `type` is how an
  /// output gets a quantised type.
  [[nodiscard]] Result<ValueId> apply(Node node, const TensorType& type = TensorType::unknown());
  /// These add an unnamed int64 list or float32 scalar constant, and cannot fail.
  ValueId integers(DimsView items);
  ValueId scalar(float item);

  const Graph& graph() const { return graph_; }
  const TensorType& type(ValueId value) const { return graph_.values[value].type; }
  Graph finish() && { return std::move(graph_); }

 private:
  InferNodeFn infer_;
  Graph graph_;
  std::set<std::string> input_names_;
  std::shared_ptr<const Origin> origin_;
};

}  // namespace tenon::core
