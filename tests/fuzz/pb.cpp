// Fuzzes the reader of ONNX TensorProto (.pb) files.
#include "target.hpp"
#include "tensors/onnx_tensor.hpp"

void tenon::fuzzing::fuzz(std::string_view bytes) {
  static_cast<void>(cli::read_onnx_tensor(bytes));
}
