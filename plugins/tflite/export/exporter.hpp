#pragma once

#include <tenon/cpp/export.hpp>

namespace tenon::tflite {

/// Writes the model again with new tensors and shapes.
Status export_model(const Export& job);

}  // namespace tenon::tflite
