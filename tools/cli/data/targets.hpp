// Fits labels and values to the outputs that are to learn them.
#pragma once

#include "data/column.hpp"

namespace tenon::cli {

/// `output` is the trainer's. For a classifier the array holds class indices or one-hot rows, and
/// all of them are checked.
Result<ColumnPointer> target_column(const std::string& source, Array array, Value output,
                                    bool is_classifier, Strings& notes);

}  // namespace tenon::cli
