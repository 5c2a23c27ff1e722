// What the names of a graph stand for.
#pragma once

#include <unordered_map>

#include "tensors.hpp"

namespace tenon::onnx {

/// A stored tensor joins the graph when it is first read, so one that tenon cannot hold is
/// reported with its readers, and an unused one costs nothing.
class Scope {
 public:
  Scope(Builder builder, TensorReader& tensors, const GraphProto& graph);

  /// Null unless `name` is a stored tensor.
  const TensorProto* stored(Name name) const;
  /// The type that the file declares for a value, if tenon can express it. It is only a hint.
  std::optional<TensorType> declared_type(Name name) const;

  void define(Name name, ValueId value) { values_[name] = value; }
  /// `tensor` must outlive the scope.
  void define(Name name, const TensorProto& tensor) { stored_[name] = &tensor; }

  /// An empty name gives an absent value.
  Result<ValueId> find(Name name);

 private:
  Builder builder_;
  TensorReader* tensors_;
  std::unordered_map<Name, ValueId> values_;
  std::unordered_map<Name, const TensorProto*> stored_;
  std::unordered_map<Name, const TensorType*> declared_;
};

}  // namespace tenon::onnx
