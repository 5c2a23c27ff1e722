// Cameras store a photo as the sensor lay, and say in its EXIF data which way is up.
#pragma once

#include "tensors/picture.hpp"

namespace tenon::cli {

/// Turns a picture as the `file` that it came from asks, if that is a JPEG.
Picture apply_exif_orientation(Picture picture, std::string_view file);

}  // namespace tenon::cli
