#pragma once

#include "tensors/picture.hpp"

namespace tenon::cli {

/// Rotates or mirrors `picture` according to the EXIF orientation of `file`, if that is a JPEG.
Picture apply_exif_orientation(Picture picture, std::string_view file);

}  // namespace tenon::cli
