// ONNX's .pb files, each a serialised TensorProto.
#pragma once

#include "tensors/tensor.hpp"

namespace tenon::cli {

Result<Tensor> read_onnx_tensor(std::string_view file);

}  // namespace tenon::cli
