#pragma once

#include <tenon/cpp/export.hpp>

namespace tenon::onnx {

/// Writes the model again with new tensors and shapes. All external data goes into one new file.
Status export_model(const Export& job);

}  // namespace tenon::onnx
