// The types that a subgraph declares for its tensors.
#pragma once

#include "format/model_file.hpp"

namespace tenon::tflite {

/// A complex tensor becomes a real one with a last axis of two.
bool is_complex(const format::Tensor& tensor);

/// The type with the shape that the tensor was saved with.
Result<TensorType> saved_type(const ModelFile& file, const format::SubGraph& graph,
                              const format::Tensor& tensor);

}  // namespace tenon::tflite
