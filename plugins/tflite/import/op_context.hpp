#pragma once

#include "import/tensors.hpp"

namespace tenon::tflite {

class SubgraphImporter;

/// The final nodes of a translation, not yet added: one for all outputs, or one for each.
struct OutputNodes {
  OutputNodes(NewNode node) { nodes.push_back(std::move(node)); }
  OutputNodes(std::vector<NewNode> each) : nodes(std::move(each)) {}

  std::vector<NewNode> nodes;
};
using Translation = Result<OutputNodes>;

/// Wraps values that are already in the graph in Identity nodes.
OutputNodes identity_outputs(const Values& values);

/// Gives a translator access to one TFLite operator, and adds the nodes of its translation.
class OpContext : public Emitter {
 public:
  /// `node` holds the operator's own name, inputs and declared outputs.
  OpContext(SubgraphImporter& subgraphs, Tensors& tensors, const format::Operator& op,
            NewNode node);

  /// The operator's options. If it has none of this type, every field has its default.
  template <class Table>
  const Table& options() const {
    constexpr auto tag = format::OptionsTraits<Table>::enum_value;
    const void* table = nullptr;
    if constexpr (tag != format::Options::NONE) {
      if (op_->options_type() == tag) table = op_->options();
    } else if (op_->later_options_type() == format::LaterOptionsTraits<Table>::enum_value) {
      table = op_->later_options();
    }
    return *static_cast<const Table*>(table ? table : empty_table());
  }
  Bytes custom_options() const { return tensors_->file().custom_options(*op_); }

  SubgraphImporter& subgraphs() const { return *subgraphs_; }
  Variables& variables() const { return tensors_->variables(); }

  const Values& inputs() const { return node_.inputs; }
  /// Returns an empty id for an omitted input.
  ValueId input(size_t index) const;
  /// An index input, converted to the int64 that ONNX operators take.
  ValueId indices(size_t index);
  /// The same, flattened to 1-D.
  ValueId index_list(size_t index);
  /// An input that holds one integer, as an int64 scalar.
  ValueId index(size_t index) { return as_scalar(indices(index)); }
  /// The value of such an input, if it is known at import time.
  std::optional<int64_t> known_index(size_t index) const;
  /// An input's inferred dimension. If that is dynamic, the dimension that the file declares.
  int64_t input_dim(size_t index, size_t axis) const;
  /// Assigns `value` to an input that is a variable tensor, such as an RNN's state.
  void update_input(size_t index, ValueId value);

  size_t output_count() const { return node_.outputs.size(); }
  /// The output type that the file declares. Its dimensions are only a hint.
  const TensorType& output_type(size_t index = 0) const;
  /// Whether the first output has a shape_signature, whose fixed dimensions hold for every input.
  bool has_output_signature() const;

  enum class Role { inputs, outputs, intermediates };
  /// An operand's type, ignoring shape_signature. Undefined if there is no such operand.
  TensorType saved_type(Role role, size_t index) const;
  bool is_complex(Role role, size_t index) const;

  /// Like `add`, but the result gets the first output's quantisation.
  ValueId add_like_output(NewNode helper) { return add_like(output_type(), std::move(helper)); }
  using Emitter::scalar;
  /// A scalar with the element type of the first input.
  ValueId scalar(float item) { return scalar(item, element(input(0))); }
  using Emitter::activated;
  NewNode activated(NewNode node, format::Activation kind) {
    return activated(std::move(node), kind, output_type());
  }

  /// A copy of this context that works on the real or the imaginary parts of complex operands.
  OpContext on_parts(Values inputs) const;
  /// A copy with other inputs, whose outputs of `like`'s element type have its quantisation.
  OpContext with_quantization(Values inputs, const TensorType& like) const;
  /// Adds the translation's nodes, and returns a value for each of the operator's outputs.
  Result<Values> finish(Translation translation);

 private:
  static const void* empty_table();
  int32_t tensor(Role role, size_t index) const;

  SubgraphImporter* subgraphs_;
  Tensors* tensors_;
  const format::Operator* op_;
  NewNode node_;
  TensorType no_type_;
};

}  // namespace tenon::tflite
