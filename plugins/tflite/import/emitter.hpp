// Adds the nodes that a translation is made of.
#pragma once

#include <tenon/cpp/builder.hpp>

#include <map>
#include <memory>

#include "format/model_file.hpp"

namespace tenon::tflite {

using Values = std::vector<ValueId>;

/// The first failure is kept in `status`, and later calls add nothing and give absent values, so
/// that translations read as plain formulas. Copies share that status.
class Emitter {
 public:
  /// Nodes are named after `name`.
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
  /// TENON_OPEN_DIM unless the value is known to have this axis, and the axis is fixed.
  int64_t dim(ValueId value, size_t axis) const;
  /// Unsupported if the rank is not known.
  Result<int64_t> rank(ValueId value) const;
  bool has_rank(ValueId value, int64_t rank) const;
  /// The contents of an int32 or int64 value, if they are known already.
  std::optional<Dims> known_ints(ValueId value) const;

  /// The result is not quantised.
  ValueId add(NewNode node);
  /// The result is quantised if `like` is, and as it is.
  ValueId add_like(const TensorType& like, NewNode node);
  /// For a node that only moves the elements of its first input.
  ValueId add_like_input(NewNode node);
  Values add_with_outputs(size_t count, NewNode node);

  template <class T>
  ValueId constant(const std::vector<T>& items, Dims dims) {
    return checked(builder_.constant(items, std::move(dims)));
  }
  ValueId list(const Dims& items) { return checked(builder_.constant(items)); }
  ValueId number(int64_t item) { return checked(builder_.scalar(item)); }
  ValueId scalar(float item, tenon_element element);

  /// These add nothing if the value has the type already.
  ValueId converted(ValueId value, tenon_element element);
  ValueId requantized(ValueId value, const TensorType& like);

  ValueId shape(ValueId value) { return add({"Shape", {value}}); }
  /// A list of the extents from axis `first` up to, but without, `end`.
  ValueId subshape(ValueId value, int64_t first, int64_t end = INT64_MAX);
  ValueId item(ValueId list, int64_t index) { return add({"Gather", {list, number(index)}}); }
  ValueId as_scalar(ValueId value);
  /// 0, 1 and so on, without the scalar `end`.
  ValueId range_to(ValueId end) { return add({"Range", {number(0), end, number(1)}}); }
  NewNode unsqueeze(ValueId value, const Dims& axes) { return {"Unsqueeze", {value, list(axes)}}; }
  NewNode squeeze(ValueId value, const Dims& axes) { return {"Squeeze", {value, list(axes)}}; }
  NewNode slice(ValueId value, int64_t axis, int64_t first, int64_t end, int64_t step = 1);
  NewNode activation(ValueId value, format::Activation kind, tenon_element element);
  /// Follows `node` with a fused activation, if there is one. The result will be of type `like`.
  NewNode activated(NewNode node, format::Activation kind, const TensorType& like);

  /// Starts a branch or a loop's body.
  Result<Emitter> nested() const;
  /// The value that stands here for one of the enclosing graph: a copy of a constant, or else a
  /// new input. A formula that is not nested gives the value itself.
  ValueId capture(ValueId outer);
  /// The values of the enclosing graph for which `take` has added inputs.
  const Values& captured() const { return captured_; }
  ValueId add_input(const TensorType& type) { return checked(builder_.add_input("", type)); }
  void add_outputs(const Values& values);

 protected:
  /// Falls back on `type` for the element type and the rank, where the graph does not know them.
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

/// Counts a negative axis from the end.
Result<int64_t> resolve_axis(int64_t axis, int64_t rank);
/// `first`, `first + 1` and so on, up to but without `end`.
Dims axes_from(int64_t first, int64_t end);
/// The permutation that undoes this one.
Dims inverse_of(const Dims& permutation);

NewNode identity(ValueId value);
NewNode cast(ValueId value, tenon_element element);
NewNode transpose(ValueId value, Dims permutation);
/// A zero in `shape` is an extent, as in TFLite.
NewNode reshape(ValueId value, ValueId shape);
NewNode join(Values values, int64_t axis = 0);
NewNode gather(ValueId value, ValueId indices, int64_t axis = 0);
/// Drops the axes that it reduces.
NewNode reduce(const char* name, ValueId value, ValueId axes);
NewNode in_tenon_domain(const char* name, Values inputs, Attributes attributes);

}  // namespace tenon::tflite
