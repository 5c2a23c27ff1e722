// Constants that are stored without their zeros.
#pragma once

#include "format/model_file.hpp"

namespace tenon::tflite {

/// Spreads the `stored` elements over a dense tensor of `type`.
Result<std::vector<std::byte>> densify(const format::Sparsity& sparsity, const TensorType& type,
                                       Bytes stored, uint64_t max_bytes);

}  // namespace tenon::tflite
