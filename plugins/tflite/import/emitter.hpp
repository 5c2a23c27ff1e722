// Helpers for translating one TFLite operator into several graph nodes.
#pragma once

#include <tenon/cpp/builder.hpp>

#include <map>
#include <memory>

#include "format/model_file.hpp"

namespace tenon::tflite {

using Values = std::vector<ValueId>;

/// Errors are sticky: the first is kept in `status`, and later calls add no node and return empty
/// ids. A translation can therefore nest calls, and check once at the end. Copies share the status.
class Emitter {
 public:
  /// Each added node is named "`name`/operator".
  Emitter(Builder builder, std::string name) : builder_(builder), name_(std::move(name)) {}

  Builder builder() const { return builder_; }
  const Status& status() const { return *status_; }
  ValueId fail(Error error);
  ValueId checked(const Result<ValueId>& result) { return result ? *result : fail(result.error()); }

  Value describe(ValueId value) const { return value ? builder_.describe(value) : Value(); }
  TensorType type(ValueId value) const;
  /// The element type as operators see it: float32 for a quantised value.
  tenon_element element(ValueId value) const;
  bool is_quantized(ValueId value) const;
  /// The size of an axis, or TENON_OPEN_DIM if it is dynamic or the axis is not known to exist.
  int64_t dim(ValueId value, size_t axis) const;
  /// Fails with TENON_UNSUPPORTED if the rank is unknown.
  Result<int64_t> rank(ValueId value) const;
  bool has_rank(ValueId value, int64_t rank) const;
  /// The contents of an int32 or int64 value, if they are known at import time.
  std::optional<Dims> known_ints(ValueId value) const;

  /// The result is not quantised.
  ValueId add(NewNode node);
  /// If `like` is quantised, the result gets its type and quantisation parameters.
  ValueId add_like(const TensorType& like, NewNode node);
  /// For data movement operators: the result keeps the first input's quantisation.
  ValueId add_like_input(NewNode node);
  Values add_with_outputs(size_t count, NewNode node);

  template <class T>
  ValueId constant(const std::vector<T>& items, Dims dims) {
    return checked(builder_.constant(items, std::move(dims)));
  }
  ValueId list(const Dims& items) { return checked(builder_.constant(items)); }
  ValueId number(int64_t item) { return checked(builder_.scalar(item)); }
  ValueId scalar(float item, tenon_element element);

  /// These add no node if the value already has the requested type.
  ValueId converted(ValueId value, tenon_element element);
  ValueId requantized(ValueId value, const TensorType& like);

  ValueId shape(ValueId value) { return add({"Shape", {value}}); }
  /// shape[first:end].
  ValueId subshape(ValueId value, int64_t first, int64_t end = INT64_MAX);
  ValueId item(ValueId list, int64_t index) { return add({"Gather", {list, number(index)}}); }
  ValueId as_scalar(ValueId value);
  /// [0, 1, ..., end - 1], for a scalar `end`.
  ValueId range_to(ValueId end) { return add({"Range", {number(0), end, number(1)}}); }
  NewNode unsqueeze(ValueId value, const Dims& axes) { return {"Unsqueeze", {value, list(axes)}}; }
  NewNode squeeze(ValueId value, const Dims& axes) { return {"Squeeze", {value, list(axes)}}; }
  NewNode slice(ValueId value, int64_t axis, int64_t first, int64_t end, int64_t step = 1);
  NewNode activation(ValueId value, format::Activation kind, tenon_element element);
  /// Appends TFLite's fused activation `kind` to `node`. `like` is the type of the final result.
  NewNode activated(NewNode node, format::Activation kind, const TensorType& like);

  /// Creates an emitter for a new subgraph: a branch or a loop's body.
  Result<Emitter> nested() const;
  /// Makes a value of the enclosing graph readable here, as a redeclared constant or a new input.
  /// An emitter that is not nested returns `outer` itself.
  ValueId capture(ValueId outer);
  /// The outer values for which `capture` has added inputs, in order.
  const Values& captured() const { return captured_; }
  ValueId add_input(const TensorType& type) { return checked(builder_.add_input("", type)); }
  void add_outputs(const Values& values);

 protected:
  /// Uses the element type and rank of `type` for `value`, where shape inference has not found
  /// them.
  void expect(ValueId value, const TensorType& type);

 private:
  struct Expected {
    tenon_element element;
    std::optional<int64_t> rank;
  };

  Builder builder_;
  std::string name_;
  std::shared_ptr<Status> status_ = std::make_shared<Status>();
  std::map<tenon_value_id, Expected> expected_;
  const Emitter* outer_ = nullptr;
  Values captured_;
};

TensorType type_of(Value value);
bool is_float(tenon_element element);

Result<int64_t> resolve_axis(int64_t axis, int64_t rank);
/// [first, first + 1, ..., end - 1].
Dims axes_from(int64_t first, int64_t end);
Dims inverse_of(const Dims& permutation);

NewNode identity(ValueId value);
NewNode cast(ValueId value, tenon_element element);
NewNode transpose(ValueId value, Dims permutation);
/// Sets allowzero=1: as in TFLite, a zero in `shape` is a size of zero.
NewNode reshape(ValueId value, ValueId shape);
NewNode join(Values values, int64_t axis = 0);
NewNode gather(ValueId value, ValueId indices, int64_t axis = 0);
/// A reduction with keepdims=0. Empty `axes` reduce nothing.
NewNode reduce(const char* name, ValueId value, ValueId axes);
NewNode in_tenon_domain(const char* name, Values inputs, Attributes attributes);

bool has_same_quantization(const TensorType& a, const TensorType& b);

}  // namespace tenon::tflite
