#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Reads a node whose arity, element types and attribute kinds already match its schema, and whose
/// inputs all have a rank.
class NodeReader {
 public:
  NodeReader(const Graph& graph, const Node& node) : graph_(&graph), node_(&node) {}

  size_t input_count() const { return node_->inputs.size(); }
  size_t output_count() const { return node_->outputs.size(); }
  bool has_input(size_t index) const { return static_cast<bool>(node_->input(index)); }
  bool has_output(size_t index) const { return index < output_count() && node_->outputs[index]; }

  /// A quantised input's type is that of the real numbers that it stands for.
  TensorType input(size_t index) const;
  /// The input with its type as it is stored.
  const Value& stored(size_t index) const { return graph_->values[node_->inputs[index]]; }
  /// An input's contents. Nothing if it is left out, of another kind, or not known yet.
  std::optional<Dims> integers(size_t index) const;
  std::optional<std::vector<float>> floats(size_t index) const;
  std::optional<Bytes> contents(size_t index) const;

  bool has_attribute(Name name) const { return find_attribute(node_->attributes, name) != nullptr; }
  /// An attribute that is required, has a default, or was found by has_attribute.
  template <class T>
  const T& attribute(Name name) const {
    return std::get<T>(*find_attribute(node_->attributes, name));
  }
  template <class T>
  T attribute_or(Name name, const T& fallback) const {
    return has_attribute(name) ? attribute<T>(name) : fallback;
  }

 protected:
  const Node& node() const { return *node_; }

 private:
  const Graph* graph_;
  const Node* node_;
};

/// A node as its shape rule sees it.
class Inference : public NodeReader {
 public:
  using NodeReader::NodeReader;

  /// The most elements that a rule carries along.
  static constexpr int64_t max_propagated_elements = 64;

  /// Gives the contents of the first output, an int32 or int64 tensor, so that chains such as
  /// Shape -> Gather -> Concat -> Reshape are resolved without a kernel.
  void carry(Dims contents) { carried_output = std::move(contents); }

  /// Tells backends what the rule worked out, so that none has to work it out again.
  void settle(Name name, AttributeValue value) { set_attribute(settled, name, std::move(value)); }

  std::optional<Dims> carried_output;
  Attributes settled;
};

}  // namespace tenon::core
