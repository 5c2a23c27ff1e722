#pragma once

#include "data/column.hpp"

namespace tenon::cli {

/// Converts `array` to targets for the trainer's `output`. For a classifier it holds class indices
/// or one-hot rows, and every value is range-checked.
Result<ColumnPointer> target_column(const std::string& source, Array array, Value output,
                                    bool is_classifier, Strings& notes);

}  // namespace tenon::cli
