// The JSON config, which config/run.schema.json describes.
#pragma once

#include "options/settings.hpp"

namespace tenon::cli {

/// Whether the file starts as a config does, rather than as a model.
bool is_config(const std::string& path);

/// The paths in the result no longer depend on where the config lies, apart from those of inputs.
Result<Settings> read_config(const std::string& path);

/// Fills in what `train` leaves open from `defaults`, a JSON object with the same keys. Gives the
/// names of those that it took.
Result<Strings> take_training_defaults(const std::string& defaults, TrainSettings& train);

}  // namespace tenon::cli
