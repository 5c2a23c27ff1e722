// The graph IR. Nodes stand in an order in which they can run, and each value is written once.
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
  /// A constant's contents, or those of another value once shapes have settled them.
  std::optional<Constant> data;
  NodeId producer;
};

struct PluginOperator;

struct Operator {
  std::string domain;
  std::string name;
  uint32_t version = 0;
  const PluginOperator* definition = nullptr;  ///< The runtime's, if a plugin defines it.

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
  gradient_sum,  ///< Adds up the shares of a gradient, one from each reader of its value.
  update,
};

/// A node as the model has it. All that the passes make of that node share one of these, and its
/// gradient has one with the same names.
struct Origin {
  std::string name;
  std::string op;
  Phase phase = Phase::forward;
};

struct Node {
  Operator op;
  std::vector<ValueId> inputs;  ///< False where an optional one is left out.
  Attributes attributes;
  std::string name;
  std::vector<ValueId> outputs;  ///< Likewise.
  /// What the shape rule worked out for these shapes, such as explicit padding. Backends see these
  /// in place of attributes of the same name; passes ignore them.
  Attributes settled;
  std::shared_ptr<const Origin> origin;  ///< The builder gives every node one.

  ValueId input(size_t index) const { return index < inputs.size() ? inputs[index] : ValueId(); }
};

struct GraphInput {
  ValueId value;
  std::vector<std::string> dim_names;  ///< Empty, or a hint for each dimension.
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
};

/// Who reads each value.
struct Uses {
  explicit Uses(const Graph& graph);

  IndexedVector<ValueId, std::vector<NodeId>> consumers;  ///< In order, once for each read.
  IndexedVector<ValueId, bool> is_output;
};

}  // namespace tenon::core
