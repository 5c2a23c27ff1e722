// A subgraph's tensors, and the graph values that stand for them.
#pragma once

#include "import/variables.hpp"

namespace tenon::tflite {

/// Tensors are named by indices that ModelFile has checked.
class Tensors {
 public:
  Tensors(const ModelFile& file, uint32_t graph, Builder builder, Variables& variables)
      : file_(&file), graph_(graph), builder_(builder), variables_(&variables) {}

  const ModelFile& file() const { return *file_; }
  Builder builder() const { return builder_; }
  Variables& variables() const { return *variables_; }

  const format::Tensor& stored(int32_t index) const {
    return *file_->graph(graph_).tensors()->Get(static_cast<uint32_t>(index));
  }
  const std::string& name(int32_t index) const { return file_->tensor_names(graph_)[index]; }
  /// The type that the file declares, with the shape that it was saved with.
  Result<TensorType> saved_type(int32_t index) const;
  /// Likewise, with open dimensions where its signature has them.
  Result<TensorType> type(int32_t index) const;

  /// For a subgraph that others call: its callers share its constants, so they are not trained.
  void leave_constants_unnamed() { names_constants_ = false; }

  Status define(int32_t index, ValueId value);
  /// A constant joins the graph when it is first read, so one that tenon cannot hold is reported
  /// with its readers. `no_tensor` gives an absent value.
  Result<ValueId> value(int32_t index);

 private:
  Result<ValueId> add_constant(int32_t index) const;
  Result<Variables::Variable> variable(int32_t index) const;

  const ModelFile* file_;
  uint32_t graph_;
  Builder builder_;
  Variables* variables_;
  std::map<int32_t, ValueId> values_;
  bool names_constants_ = true;
};

}  // namespace tenon::tflite
