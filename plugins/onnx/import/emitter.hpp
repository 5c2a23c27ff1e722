// Helpers for translating one ONNX node into several graph nodes.
#pragma once

#include <tenon/cpp/builder.hpp>

#include <limits>

namespace tenon::onnx {

using Values = std::vector<ValueId>;

/// As the end of a slice, this means "to the end".
inline constexpr int64_t to_end = std::numeric_limits<int64_t>::max();

/// Whether the value's data is available at import time, and cannot be overridden by an input.
inline bool is_known(Value value) {
  return value && (value.is_constant() || (value.has_data() && !value.has_default()));
}

/// Errors are sticky: the first is kept in `status`, and later calls add no node and return empty
/// ids. A translation can therefore nest calls, and check once at the end.
class Emitter {
 public:
  /// Each added node is named "`name`/operator".
  Emitter(Builder builder, std::string name) : builder_(builder), name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  /// Returns an empty Value for an empty id.
  Value describe(ValueId value) const { return value ? builder_.describe(value) : Value(); }
  /// Returns an empty Value unless `value` is a constant of type `element`.
  Value constant_of(ValueId value, tenon_element element) const;
  /// The contents of an int32 or int64 constant.
  std::optional<Dims> integers(ValueId value) const;
  std::optional<int64_t> rank(ValueId value) const;
  /// Returns nullopt for a dynamic dimension. A negative axis counts from the end.
  std::optional<int64_t> dim(ValueId value, int64_t axis) const;

  /// Adds a node with one output.
  ValueId add(NewNode node) { return add(std::move(node), 1).front(); }
  Values add(NewNode node, size_t output_count);
  ValueId constant(const std::string& name, const TensorType& type, Span<const std::byte> bytes);
  /// Passes the parameters on without a copy, so that the host can leave scales in the file.
  ValueId constant(const std::string& name, tenon_element element, const Dims& dims,
                   const tenon_quantization& parameters, Span<const std::byte> bytes);
  template <class T = int64_t>
  ValueId list(const std::vector<T>& items) {
    return checked(builder_.constant(items));
  }
  ValueId index(int64_t item) { return checked(builder_.scalar(item)); }
  /// A scalar with the element type of `like`.
  ValueId number_like(float item, ValueId like);

  ValueId cast(ValueId value, tenon_element element);
  ValueId cast_like(ValueId value, ValueId like);
  /// shape[start:end].
  ValueId shape(ValueId value, int64_t start = 0, int64_t end = to_end);
  /// A Reshape to the concatenation of `shape_parts`, with allowzero=1.
  NewNode reshape_node(ValueId value, const Values& shape_parts);
  ValueId join(Values parts, int64_t axis = 0);

  void fail(Error error);
  const Status& status() const { return status_; }
  template <class T>
  T checked(Result<T> result) {
    if (result) return *std::move(result);
    fail(result.error());
    return T();
  }

 protected:
  Builder builder() const { return builder_; }

 private:
  Builder builder_;
  std::string name_;
  Status status_;
};

}  // namespace tenon::onnx
