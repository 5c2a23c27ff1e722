#pragma once

#include "format/model_file.hpp"

namespace tenon::tflite {

/// A complex tensor is imported as a float tensor with an extra last axis of size 2.
bool is_complex(const format::Tensor& tensor);

/// The tensor's type with its `shape` field, ignoring `shape_signature`.
Result<TensorType> saved_type(const ModelFile& file, const format::SubGraph& graph,
                              const format::Tensor& tensor);

}  // namespace tenon::tflite
