// Names a classifier's best classes.
#pragma once

#include "base/text.hpp"
#include "reports/results.hpp"

namespace tenon::cli {

/// The last extent that is not 1, since some models end in [1, 1000, 1, 1].
size_t class_count(DimsView dims);

/// The file has one label a line.
Result<Strings> read_labels(const std::string& path);

/// Ranks the scores of the first output that has one for each label.
Result<Classification> classify(const std::vector<Output>& outputs, const Strings& labels,
                                size_t top);

}  // namespace tenon::cli
