// NumPy's .npz files: ZIP archives of .npy files.
#pragma once

#include "data/data_file.hpp"

namespace tenon::cli {

bool is_zip(std::string_view head);

/// Gives the .npy file of the array `name`. Without one, it takes the only array, or else
/// `fallback`.
Result<DataFile> npz_array(const DataFile& archive, const std::string& name,
                           std::string_view fallback);

}  // namespace tenon::cli
