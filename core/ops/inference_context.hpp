#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Reads a node's inputs and attributes. The node must already match its schema (arity, element
/// types and attribute kinds), and every input must have a known rank.
class NodeReader {
 public:
  NodeReader(const Graph& graph, const Node& node) : graph_(&graph), node_(&node) {}

  size_t input_count() const { return node_->inputs.size(); }
  size_t output_count() const { return node_->outputs.size(); }
  bool has_input(size_t index) const { return static_cast<bool>(node_->input(index)); }
  bool has_output(size_t index) const { return index < output_count() && node_->outputs[index]; }

  /// The input's type. A quantised input is reported as float32.
  TensorType input(size_t index) const;
  /// The input with its real, possibly quantised, type.
  const Value& stored(size_t index) const { return graph_->values[node_->inputs[index]]; }
  /// These return an input's contents, or nullopt if it is omitted, has another element type, or is
  /// not known yet.
  std::optional<Dims> integers(size_t index) const;
  std::optional<std::vector<float>> floats(size_t index) const;
  std::optional<Bytes> contents(size_t index) const;

  bool has_attribute(Name name) const { return find_attribute(node_->attributes, name) != nullptr; }
  /// The attribute must exist: it is required, has a default, or has_attribute() found it.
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

/// The argument of a shape inference function, like ONNX's InferenceContext.
class InferenceContext : public NodeReader {
 public:
  using NodeReader::NodeReader;

  /// The size limit for data propagation.
  static constexpr int64_t max_propagated_elements = 64;

  /// Data propagation: sets the contents of the first output. They are used only if it is int32 or
  /// int64. See data_propagation.hpp.
  void propagate(Dims contents) { propagated_output = std::move(contents); }

  /// Records an attribute in canonical form, such as a non-negative axis or explicit pads, so that
  /// backends need not derive it themselves.
  void canonicalize(Name name, AttributeValue value) {
    set_attribute(canonical_attributes, name, std::move(value));
  }

  std::optional<Dims> propagated_output;
  Attributes canonical_attributes;
};

}  // namespace tenon::core
