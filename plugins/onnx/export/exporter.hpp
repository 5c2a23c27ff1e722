#pragma once

#include <tenon/cpp/export.hpp>

namespace tenon::onnx {

/// Writes a copy of the model with the changed tensors. All external data goes into one new file.
Status export_model(const Export& job);

}  // namespace tenon::onnx
