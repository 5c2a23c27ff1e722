#pragma once

#include <map>

#include "format/model_file.hpp"

namespace tenon::tflite {

/// Maps a tensor's index to its names in a signature; it may have several.
using SignatureNames = std::multimap<int64_t, std::string>;

/// The subgraph to run, and its signature's names.
struct EntryPoint {
  uint32_t graph = 0;
  SignatureNames inputs{}, outputs{};
};

/// An empty `signature` selects the first subgraph.
Result<EntryPoint> find_entry_point(const ModelFile& file, std::string_view signature);

}  // namespace tenon::tflite
