#pragma once

#include <map>

#include "format/model_file.hpp"

namespace tenon::tflite {

/// A signature's names, by tensor. It may give one tensor several.
using SignatureNames = std::multimap<int64_t, std::string>;

/// The subgraph that is the model.
struct EntryPoint {
  uint32_t graph = 0;
  SignatureNames inputs{}, outputs{};
};

/// Without a signature it is the first subgraph.
Result<EntryPoint> find_entry_point(const ModelFile& file, std::string_view signature);

}  // namespace tenon::tflite
