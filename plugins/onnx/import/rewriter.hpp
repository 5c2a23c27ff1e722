// A node on its way from the file's opset into the graph.
#pragma once

#include "import/emitter.hpp"

namespace tenon::onnx {

/// Adapters edit `node`, and may add helper nodes round it.
class Rewriter : public Emitter {
 public:
  Rewriter(Builder builder, NewNode original, int64_t opset);

  NewNode node;

  /// The file's version of the node's domain.
  int64_t opset() const { return opset_; }

  /// Absent if the input is left out.
  ValueId input(size_t index) const;
  void set_input(size_t index, ValueId value);
  /// A scalar with the element type of the first input.
  ValueId scalar(float value) { return number_like(value, input(0)); }

  /// Removes an attribute and gives its value, if the node has it.
  template <class T>
  std::optional<T> take(std::string_view name) {
    std::optional<Attribute::Data> value = remove(name);
    if (!value) return std::nullopt;
    if (T* typed = std::get_if<T>(&*value)) return std::move(*typed);
    fail(invalid("its attribute '", name, "' is of the wrong kind"));
    return std::nullopt;
  }
  int64_t take_integer(std::string_view name, int64_t fallback) {
    return take<int64_t>(name).value_or(fallback);
  }
  std::optional<Attribute::Data> remove(std::string_view name);
  void set(std::string name, Attribute::Data value);

  /// Makes another operator give the node's outputs.
  void replace(NewNode other);
  /// Makes `value` the node's last output, and takes that output off the node.
  void replace_last_output(ValueId value);

  /// Adds the node, and gives a value for each of the original's outputs.
  Result<Values> finish();

 private:
  int64_t opset_;
  Values later_outputs_;
};

/// Translates the nodes of one operator, in the opsets of its domain before `before_opset`.
struct Adapter {
  std::string_view op;
  void (*adapt)(Rewriter&);
  int64_t before_opset = to_end;
};

/// Applies the adapters that suit the node, in their order.
void adapt(Rewriter& rewriter, Span<const Adapter> adapters);

}  // namespace tenon::onnx
