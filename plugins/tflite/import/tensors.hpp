#pragma once

#include "import/variables.hpp"

namespace tenon::tflite {

/// Maps a subgraph's tensor indices, which ModelFile has validated, to graph values.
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
  /// The declared type, ignoring shape_signature.
  Result<TensorType> saved_type(int32_t index) const;
  /// The declared type, with the dynamic dimensions of its shape_signature.
  Result<TensorType> type(int32_t index) const;

  /// For a called subgraph. All calls share its constants; leaving them unnamed keeps them
  /// untrained.
  void leave_constants_unnamed() { names_constants_ = false; }

  Status define(int32_t index, ValueId value);
  /// A constant is added to the graph on first use, so an unsupported one is reported with the
  /// operators that read it. `no_tensor` returns an empty id.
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
