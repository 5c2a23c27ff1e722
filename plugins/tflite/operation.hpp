// One operator of the file, while it is being translated.
#pragma once

#include "tensors.hpp"

namespace tenon::tflite {

/// The node, not yet added, that gives the operator's outputs.
using Translation = Result<NewNode>;

/// Shows an operator, and adds the helper nodes of its translation. The first failure is kept for
/// `finish` to return, and later calls add nothing, so that translations read as plain formulas.
class Operation {
 public:
  /// `node` holds the operator's own name, inputs and declared outputs.
  Operation(const ModelFile& file, const format::Operator& op, Builder builder, NewNode node);

  /// An absent table reads as the defaults.
  template <class Table>
  const Table& options() const {
    const bool is_given = op_->options_type() == format::OptionsTraits<Table>::enum_value;
    return *static_cast<const Table*>(is_given && op_->options() ? op_->options() : empty_table());
  }
  Bytes custom_options() const { return file_->custom_options(*op_); }

  const std::vector<ValueId>& inputs() const { return node_.inputs; }
  /// Absent if the input is left out.
  ValueId input(size_t index) const;
  /// An input of indices, as the int64 that ONNX wants.
  ValueId indices(size_t index);
  /// Likewise, flattened to a list.
  ValueId index_list(size_t index);

  size_t output_count() const { return node_.outputs.size(); }
  /// What the file says of the first output. Its dimensions are only a hint.
  const TensorType& output_type() const { return *node_.outputs[0].type; }
  /// Whether those of its dimensions that are not open hold for every input.
  bool has_output_signature() const;

  /// The element type as operators see it: float32 for a quantised value.
  tenon_element element(ValueId value) const;
  bool is_quantized(ValueId value) const;
  /// TENON_OPEN_DIM unless the value is known to have this axis, and the axis is fixed.
  int64_t extent(ValueId value, size_t axis) const;
  /// Unsupported if the rank is not known.
  Result<int64_t> rank(ValueId value) const;
  /// The contents of an int32 or int64 value, if they are known already.
  std::optional<Dims> known(ValueId value) const;
  /// These two are unsupported unless the input is known; `role` names it in the message.
  Result<Dims> constant_list(size_t index, const char* role) const;
  Result<int64_t> constant_number(size_t index, const char* role) const;

  ValueId add(NewNode helper);
  /// As `add`, for a value that is quantised as the first output is.
  ValueId add_like_output(NewNode helper);
  ValueId list(const Dims& items) { return checked(builder_.constant(items)); }
  ValueId number(int64_t item) { return checked(builder_.scalar(item)); }
  /// A scalar with the element type of the first input.
  ValueId scalar(float item);
  /// Follows `node` with a fused activation, if there is one.
  Translation activated(NewNode node, format::Activation activation);
  /// Makes a node of its own give the last output that has none yet.
  void split_off_last_output(NewNode maker);

  /// Adds the translation's node, and gives a value for each of the operator's outputs.
  Result<std::vector<ValueId>> finish(Translation translation);

 private:
  static const void* empty_table();
  Value describe(ValueId value) const { return value ? builder_.describe(value) : Value(); }
  ValueId checked(const Result<ValueId>& result);

  const ModelFile* file_;
  const format::Operator* op_;
  Builder builder_;
  NewNode node_;
  Status status_;
  std::vector<ValueId> later_outputs_;  ///< Last first.
};

/// Counts a negative axis from the end.
Result<int64_t> resolve_axis(int64_t axis, int64_t rank);
/// `first`, `first + 1` and so on, up to but without `end`.
Dims axes_from(int64_t first, int64_t end);

NewNode cast(ValueId value, tenon_element element);
NewNode transpose(ValueId value, Dims permutation);
/// A zero in `shape` is an extent, as in TFLite.
NewNode reshape(ValueId value, ValueId shape);
NewNode join(std::vector<ValueId> values, int64_t axis = 0);

}  // namespace tenon::tflite
