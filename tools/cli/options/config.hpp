// The JSON config, which config/run.schema.json describes.
#pragma once

#include "options/settings.hpp"

namespace tenon::cli {

/// Whether the file starts as a config does, rather than as a model.
bool is_config(const std::string& path);

/// The paths in the result no longer depend on where the config lies, apart from those of inputs.
Result<Settings> read_config(const std::string& path);

}  // namespace tenon::cli
