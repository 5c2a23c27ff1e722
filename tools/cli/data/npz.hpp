#pragma once

#include "data/data_file.hpp"

namespace tenon::cli {

bool is_zip(std::string_view head);

/// Extracts the array `name` from an .npz file. With no name: the only array, or else `fallback`.
Result<DataFile> npz_array(const DataFile& archive, const std::string& name,
                           std::string_view fallback);

}  // namespace tenon::cli
