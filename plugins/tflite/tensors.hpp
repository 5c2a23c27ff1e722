// The file's tensors: their types, and the graph values that stand for them.
#pragma once

#include <tenon/cpp/builder.hpp>

#include "model_file.hpp"

namespace tenon::tflite {

/// Tensors are named by indices that ModelFile has checked.
class Tensors {
 public:
  Tensors(const ModelFile& file, Builder builder)
      : file_(&file), builder_(builder), values_(file.tensor_count()) {}

  std::string name(int32_t index) const;
  /// The type that the file declares, with open dimensions where its signature has them.
  Result<TensorType> type(int32_t index) const;

  void define(int32_t index, ValueId value) { values_[static_cast<size_t>(index)] = value; }
  /// A constant joins the graph when it is first read, so one that tenon cannot hold is reported
  /// with its readers. `no_tensor` gives an absent value.
  Result<ValueId> value(int32_t index);

 private:
  Result<ValueId> add_constant(int32_t index) const;

  const ModelFile* file_;
  Builder builder_;
  std::vector<ValueId> values_;
};

}  // namespace tenon::tflite
