#pragma once

#include "format/model_file.hpp"

namespace tenon::tflite {

/// An archive at the end of a model, in which MediaPipe and the Task Library keep labels.
struct ZipTrailer {
  static std::optional<ZipTrailer> find(Bytes file);

  size_t start = 0;
  /// Where it has 32-bit offsets that count from the start of the file.
  std::vector<size_t> offset_fields{};
};

}  // namespace tenon::tflite
