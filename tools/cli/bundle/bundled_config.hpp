// The tenon.json of a bundle, and the files that it names.
#pragma once

#include "bundle/folder.hpp"
#include "reports/json.hpp"
#include "workload/workload.hpp"

namespace tenon::cli {

/// Copies those files, and gives the config without its pins. Inputs are kept if `keeps_inputs`.
Result<Json> bundled_config(const Workload& workload, const Strings& external_files,
                            bool keeps_inputs, StagingFolder& folder);

}  // namespace tenon::cli
