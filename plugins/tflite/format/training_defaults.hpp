#pragma once

#include <tenon/cpp/importer.hpp>

namespace tenon::tflite {

/// Converts the CIRCLE_TRAINING metadata to the JSON that tenon_training_defaults returns.
Result<std::string> training_defaults(const Import& source);

}  // namespace tenon::tflite
