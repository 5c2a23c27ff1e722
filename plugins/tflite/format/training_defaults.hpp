#pragma once

#include <tenon/cpp/importer.hpp>

namespace tenon::tflite {

/// The metadata CIRCLE_TRAINING, as tenon_training_defaults gives it.
Result<std::string> training_defaults(const Import& source);

}  // namespace tenon::tflite
