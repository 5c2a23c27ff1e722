#pragma once

#include "bundle/folder.hpp"
#include "reports/json.hpp"
#include "workload/workload.hpp"

namespace tenon::cli {

/// Copies the model and the other files that the settings name into `folder`, and returns the
/// bundle's tenon.json without its plugin pins. Input files are copied only if `keeps_inputs`.
Result<Json> bundled_config(const Workload& workload, const Strings& external_files,
                            bool keeps_inputs, StagingFolder& folder);

}  // namespace tenon::cli
