#pragma once

#include "bundle/command.hpp"
#include "bundle/folder.hpp"

namespace tenon::cli {

/// Copies the model and the other files that the settings name into `folder`, and returns the
/// bundle's tenon.json without its plugin pins.
Result<Json> bundled_config(const BundleContents& contents, StagingFolder& folder);

}  // namespace tenon::cli
