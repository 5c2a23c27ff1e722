// One operator of the file, while it is being translated.
#pragma once

#include "import/tensors.hpp"

namespace tenon::tflite {

class SubgraphImporter;

/// The nodes, not yet added, that give an operator's outputs: one for all, or one for each.
struct OutputNodes {
  OutputNodes(NewNode node) { nodes.push_back(std::move(node)); }
  OutputNodes(std::vector<NewNode> each) : nodes(std::move(each)) {}

  std::vector<NewNode> nodes;
};
using Translation = Result<OutputNodes>;

/// For outputs that are in the graph already.
OutputNodes identity_outputs(const Values& values);

/// Shows an operator, and adds the nodes of its translation.
class OpContext : public Emitter {
 public:
  /// `node` holds the operator's own name, inputs and declared outputs.
  OpContext(SubgraphImporter& subgraphs, Tensors& tensors, const format::Operator& op,
            NewNode node);

  /// An absent table reads as the defaults.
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
  /// Absent if the input is left out.
  ValueId input(size_t index) const;
  /// An input of indices, as the int64 that ONNX wants.
  ValueId indices(size_t index);
  /// Likewise, flattened to a list.
  ValueId index_list(size_t index);
  /// An input that holds one integer, as an int64 scalar.
  ValueId index(size_t index) { return as_scalar(indices(index)); }
  /// Its value, if it is known already.
  std::optional<int64_t> known_index(size_t index) const;
  /// An input's extent, or else the one that the file declares for it.
  int64_t input_dim(size_t index, size_t axis) const;
  /// Gives an input its new contents, if it is a variable tensor.
  void update_input(size_t index, ValueId value);

  size_t output_count() const { return node_.outputs.size(); }
  /// What the file says of an output. Its dimensions are only a hint.
  const TensorType& output_type(size_t index = 0) const;
  /// Whether those of the first output's dimensions that are not open hold for every input.
  bool has_output_signature() const;

  enum class Role { inputs, outputs, intermediates };
  /// The type that an operand was saved with; an undefined one if there is no such operand.
  TensorType saved_type(Role role, size_t index) const;
  bool is_complex(Role role, size_t index) const;

  /// As `add`, for a value that is quantised as the first output is.
  ValueId add_like_output(NewNode helper) { return add_like(output_type(), std::move(helper)); }
  using Emitter::scalar;
  /// A scalar with the element type of the first input.
  ValueId scalar(float item) { return scalar(item, element(input(0))); }
  using Emitter::activated;
  NewNode activated(NewNode node, format::Activation kind) {
    return activated(std::move(node), kind, output_type());
  }

  /// The same operator on one part of complex numbers.
  OpContext on_parts(Values inputs) const;
  /// Adds the translation's nodes, and gives a value for each of the operator's outputs.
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
