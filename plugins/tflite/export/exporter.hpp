#pragma once

#include <tenon/cpp/export.hpp>

namespace tenon::tflite {

/// Writes a copy of the model with the changed tensors and shapes.
Status export_model(const Export& job);

}  // namespace tenon::tflite
