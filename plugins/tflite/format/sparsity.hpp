#pragma once

#include "format/model_file.hpp"

namespace tenon::tflite {

/// Expands a constant in TFLite's sparse format to a dense tensor of `type`.
Result<std::vector<std::byte>> densify(const format::Sparsity& sparsity, const TensorType& type,
                                       Bytes stored, uint64_t max_bytes);

}  // namespace tenon::tflite
