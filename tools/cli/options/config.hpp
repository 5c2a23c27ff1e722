// The JSON config, which config/run.schema.json describes.
#pragma once

#include "options/settings.hpp"

namespace tenon::cli {

/// Whether the file's first bytes look like a JSON config rather than a model.
bool is_config(const std::string& path);

/// Resolves paths against the config's folder, except for inputs, which may be NAME=FILE.
Result<Settings> read_config(const std::string& path);

/// Fills the unset fields of `train` from the JSON object `defaults`, and returns the keys used.
Result<Strings> take_training_defaults(const std::string& defaults, TrainSettings& train);

}  // namespace tenon::cli
