// A node on its way from the file's opset into the graph.
#pragma once

#include <tenon/cpp/builder.hpp>

namespace tenon::onnx {

/// Adapters edit `node`, and may add helper nodes round it. The first failure is kept for
/// `finish` to return, and later calls add nothing, so that adapters read as plain formulas.
class Draft {
 public:
  Draft(Builder builder, NewNode original, int64_t opset);

  NewNode node;

  /// The file's version of the node's domain.
  int64_t opset() const { return opset_; }

  /// Absent if the input is left out.
  ValueId input(size_t index) const;
  void set_input(size_t index, ValueId value);
  /// False for an absent value.
  Value describe(ValueId value) const { return value ? builder_.describe(value) : Value(); }
  /// Null unless the value is a constant of this type.
  Value constant_of(ValueId value, tenon_element element) const;

  /// Removes an attribute and gives its value, if the node has it.
  template <class T>
  std::optional<T> take(std::string_view name) {
    std::optional<Attribute::Data> value = remove(name);
    if (!value) return std::nullopt;
    if (T* typed = std::get_if<T>(&*value)) return std::move(*typed);
    fail(invalid("its attribute '", name, "' is of the wrong kind"));
    return std::nullopt;
  }
  std::optional<Attribute::Data> remove(std::string_view name);
  void set(std::string name, Attribute::Data value);

  /// Adds a helper node with one output, which is named after the file's node.
  ValueId add(NewNode helper);
  template <class T>
  ValueId list(const std::vector<T>& items) {
    return checked(builder_.constant(items));
  }
  /// A scalar with the element type of the first input.
  ValueId scalar(float value);

  /// Makes another operator give the node's outputs.
  void replace(NewNode other);
  /// Makes a node of its own give the last output.
  void split_off_last_output(NewNode maker);

  void fail(Error error);
  /// Adds the node, and gives a value for each of the original's outputs.
  Result<std::vector<ValueId>> finish();

 private:
  ValueId checked(const Result<ValueId>& result);

  Builder builder_;
  int64_t opset_;
  Status status_;
  std::vector<ValueId> later_outputs_;
};

}  // namespace tenon::onnx
