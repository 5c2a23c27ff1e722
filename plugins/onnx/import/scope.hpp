// What the names of a graph stand for.
#pragma once

#include <unordered_map>

#include "format/tensors.hpp"
#include "import/operand.hpp"

namespace tenon::onnx {

/// How a subgraph declares the values that it is given. The core checks it again with the real
/// types, so `loose` only defers errors.
enum class Typing { exact, loose };

/// A stored tensor joins the graph when it is first read, so one that tenon cannot hold is
/// reported with its readers, and an unused one costs nothing. Likewise, a value of an outer graph
/// becomes an argument of a subgraph when that first reads it.
class Scope {
 public:
  Scope(Builder builder, TensorReader& tensors) : builder_(builder), tensors_(&tensors) {}

  Builder builder() const { return builder_; }

  /// The scope of a function that is expanded here: the same graph, and none of these names.
  Scope for_function() const;
  /// The scope of a new subgraph, which this one must outlive.
  Result<Scope> for_subgraph(Typing typing);

  /// Takes in the graph's initializers and declared types. It must outlive the scope.
  void enter(const GraphProto& graph);

  /// Null unless `name` is a stored tensor.
  const TensorProto* stored(Name name) const;
  /// The type that the file declares for a value, if tenon can express it. It is only a hint.
  std::optional<TensorType> declared_type(Name name) const;

  void define(Name name, Operand operand) { operands_[name] = std::move(operand); }
  /// What `tensor` borrows must outlive the scope.
  void define_stored(Name name, TensorProto tensor);

  /// An empty name gives an absent value.
  Result<Operand> find(Name name);

  // The rest is for subgraphs.

  /// Adds an input that starts as the outer value `initial`, and may change its extents.
  Result<ValueId> add_carried_input(ValueId initial);
  /// Makes an outer value readable here. It comes after any other inputs.
  Result<ValueId> capture(ValueId outer);
  /// The outer values that the captures stand for, in order.
  const Values& arguments() const { return arguments_; }
  Status add_outputs(const Values& values) const;

 private:
  Result<Operand> capture_all(Operand outer);
  TensorType argument_type(ValueId outer) const;

  Builder builder_;
  TensorReader* tensors_;
  std::unordered_map<Name, Operand> operands_;
  std::unordered_map<Name, const TensorProto*> stored_;
  std::unordered_map<Name, const TensorType*> declared_;
  std::deque<TensorProto> kept_;
  /// All calls of a function share its constants, so they have no names and are not trained.
  bool is_function_ = false;

  Scope* outer_ = nullptr;
  Typing typing_ = Typing::exact;
  std::unordered_map<tenon_value_id, ValueId> captured_;
  Values arguments_;
};

}  // namespace tenon::onnx
