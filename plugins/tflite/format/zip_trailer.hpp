#pragma once

#include "format/model_file.hpp"

namespace tenon::tflite {

/// A ZIP archive appended to a model, in which MediaPipe and the Task Library store labels.
struct ZipTrailer {
  static std::optional<ZipTrailer> find(Bytes file);

  size_t start = 0;
  /// The positions of its 32-bit file offsets, which must be updated if the archive moves.
  std::vector<size_t> offset_fields{};
};

}  // namespace tenon::tflite
