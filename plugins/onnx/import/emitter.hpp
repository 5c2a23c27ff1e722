// Several nodes that together stand for one of the file's.
#pragma once

#include <tenon/cpp/builder.hpp>

#include <limits>

namespace tenon::onnx {

using Values = std::vector<ValueId>;

/// As the end of a slice: all the rest.
inline constexpr int64_t to_end = std::numeric_limits<int64_t>::max();

/// Whether a value's contents are at hand, and the same in every run.
inline bool is_known(Value value) {
  return value && (value.is_constant() || (value.has_data() && !value.has_default()));
}

/// The first failure is kept for `status`. Later calls add nothing and give absent values, so that
/// a translation reads as the formula that it is.
class Emitter {
 public:
  /// The nodes are named after `name`.
  Emitter(Builder builder, std::string name) : builder_(builder), name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  /// False for an absent value.
  Value describe(ValueId value) const { return value ? builder_.describe(value) : Value(); }
  /// False unless the value is known, and of this type.
  Value constant_of(ValueId value, tenon_element element) const;
  /// The contents of a known int32 or int64 value.
  std::optional<Dims> integers(ValueId value) const;
  std::optional<int64_t> rank(ValueId value) const;
  /// A negative axis counts from the end.
  std::optional<int64_t> dim(ValueId value, int64_t axis) const;

  /// Adds a node with one output.
  ValueId add(NewNode node) { return add(std::move(node), 1).front(); }
  Values add(NewNode node, size_t output_count);
  ValueId constant(const std::string& name, const TensorType& type, Span<const std::byte> bytes);
  template <class T = int64_t>
  ValueId list(const std::vector<T>& items) {
    return checked(builder_.constant(items));
  }
  ValueId index(int64_t item) { return checked(builder_.scalar(item)); }
  /// A scalar with the element type of `model`.
  ValueId number_like(float item, ValueId like);

  ValueId cast(ValueId value, tenon_element element);
  ValueId cast_like(ValueId value, ValueId like);
  /// The extents of the axes from `start` up to, but without, `end`.
  ValueId shape(ValueId value, int64_t start = 0, int64_t end = to_end);
  /// A node that gives `value` the shape that the lists make together. A zero means zero.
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
