// The graph IR. Nodes are in topological order, and each value is defined once (SSA form).
#pragma once

#include "base/index.hpp"
#include "ir/attribute.hpp"

namespace tenon::core {

using ValueId = Index<struct ValueTag>;
using NodeId = Index<struct NodeTag>;

enum class ValueKind { placeholder, constant, result };

struct Value {
  std::string name;
  TensorType type;
  ValueKind kind = ValueKind::result;
  /// Set for a constant, and for a result that data propagation or constant folding has computed.
  std::optional<Constant> data;
  NodeId producer;
};

struct PluginOperator;

struct Operator {
  std::string domain;
  std::string name;
  uint32_t version = 0;
  const PluginOperator* definition = nullptr;  ///< Set for a plugin's op. The runtime owns it.

  static Operator onnx(Name name) {
    return {TENON_DOMAIN_ONNX, std::string(name), TENON_ONNX_OP_VERSION};
  }
  static Operator tenon(Name name) {
    return {TENON_DOMAIN_TENON, std::string(name), TENON_TENON_OP_VERSION};
  }
  bool operator==(const Operator&) const = default;
};

/// The part of a training step that a node belongs to. In inference, all are forward.
enum class Phase {
  forward,
  backward,
  gradient_sum,  ///< Sums a value's partial gradients, one from each of its consumers.
  update,
};

/// Identifies the model node that an IR node came from. All nodes that passes derive from one model
/// node share its Origin. Its gradient nodes have an Origin with the same name and op, but another
/// phase.
struct Origin {
  std::string name;
  std::string op;
  Phase phase = Phase::forward;
};

struct Node {
  Operator op;
  std::vector<ValueId> inputs;  ///< An omitted optional input is an invalid ValueId.
  Attributes attributes;
  std::string name;
  std::vector<ValueId> outputs;  ///< An omitted optional output is an invalid ValueId.
  /// Attributes that shape inference canonicalized for the current shapes, such as explicit pads.
  /// Backends see these instead of `attributes` of the same name. Shape inference recomputes them,
  /// so passes need not update them.
  Attributes canonical_attributes;
  std::shared_ptr<const Origin> origin;  ///< The builder gives every node one.

  ValueId input(size_t index) const { return index < inputs.size() ? inputs[index] : ValueId(); }
  /// Null if shape inference has not recorded the attribute.
  template <class T>
  const T* canonical(Name attribute) const {
    return std::get_if<T>(find_attribute(canonical_attributes, attribute));
  }
};

struct GraphInput {
  ValueId value;
  std::vector<std::string> dim_names;  ///< Empty, or a symbolic name for each dimension.
  std::optional<Constant> default_data;
};

struct GraphOutput {
  ValueId value;
  std::string name;
};

struct Graph {
  IndexedVector<ValueId, Value> values;
  IndexedVector<NodeId, Node> nodes;
  std::vector<GraphInput> inputs;
  std::vector<GraphOutput> outputs;

  /// One member of each input's Value, such as its name or its type.
  template <class T>
  std::vector<T> of_inputs(T Value::* member) const {
    return transformed(inputs,
                       [&](const GraphInput& input) { return values[input.value].*member; });
  }
};

/// The consumers of each value.
struct Uses {
  explicit Uses(const Graph& graph);

  IndexedVector<ValueId, std::vector<NodeId>> consumers;  ///< In node order, once per use.
  IndexedVector<ValueId, bool> is_output;
};

}  // namespace tenon::core
