#include "tensors/orientation.hpp"

#include <algorithm>
#include <array>

namespace tenon::cli {
namespace {

/// Reads unsigned integers, and zero for any that lies past the end.
struct IntegerReader {
  std::string_view bytes;
  bool big_endian = true;

  size_t at(size_t offset, size_t width) const {
    if (offset > bytes.size() || width > bytes.size() - offset) return 0;
    size_t number = 0;
    for (size_t index = 0; index < width; ++index)
      number = number * 256 +
               static_cast<uint8_t>(bytes[offset + (big_endian ? index : width - 1 - index)]);
    return number;
  }
};

/// The TIFF structure in a JPEG's EXIF segment, or nothing.
std::string_view exif_of(std::string_view file) {
  constexpr size_t start_of_image = 0xFFD8;
  constexpr size_t start_of_scan = 0xFFDA;
  constexpr size_t application_1 = 0xFFE1;
  constexpr std::string_view tag("Exif\0\0", 6);
  const IntegerReader jpeg{file};
  if (jpeg.at(0, 2) != start_of_image) return {};
  // A segment is a 2-byte marker, a 2-byte length that includes itself, and the content.
  for (size_t at = 2; jpeg.at(at + 2, 2) >= 2 && jpeg.at(at, 2) != start_of_scan;
       at += 2 + jpeg.at(at + 2, 2)) {
    const std::string_view content = file.substr(at + 4, jpeg.at(at + 2, 2) - 2);
    if (jpeg.at(at, 2) == application_1 && content.starts_with(tag))
      return content.substr(tag.size());
  }
  return {};
}

/// Returns the Orientation tag, whose valid values are 1 to 8, or 0 if it is absent.
size_t orientation_in(std::string_view exif) {
  constexpr size_t orientation_tag = 0x112;
  constexpr size_t entry_size = 12;
  const IntegerReader tiff{exif, exif.starts_with("MM")};
  const size_t directory = tiff.at(4, 4);
  for (size_t index = 0; index < tiff.at(directory, 2); ++index) {
    const size_t entry = directory + 2 + index * entry_size;
    if (tiff.at(entry, 2) == orientation_tag) return tiff.at(entry + 8, 2);
  }
  return 0;
}

/// The stored picture is mirrored first, and then transposed.
struct ExifTransform {
  bool mirror_columns;
  bool mirror_rows;
  bool transpose;
};

constexpr size_t first_transformed = 2;
constexpr std::array<ExifTransform, 7> exif_transforms{{
    {true, false, false},
    {true, true, false},
    {false, true, false},
    {false, false, true},
    {false, true, true},
    {true, true, true},
    {true, false, true},
}};

}  // namespace

Picture apply_exif_orientation(Picture picture, std::string_view file) {
  const size_t orientation = orientation_in(exif_of(file));
  if (orientation < first_transformed || orientation - first_transformed >= exif_transforms.size())
    return picture;
  const ExifTransform transform = exif_transforms[orientation - first_transformed];
  const auto height = static_cast<size_t>(picture.size.height);
  const auto width = static_cast<size_t>(picture.size.width);
  const auto channels = static_cast<size_t>(picture.channels);

  Picture upright = picture;
  if (transform.transpose) std::swap(upright.size.height, upright.size.width);
  for (size_t from = 0; from < height * width; ++from) {
    const size_t row = transform.mirror_rows ? height - 1 - from / width : from / width;
    const size_t column = transform.mirror_columns ? width - 1 - from % width : from % width;
    const size_t to = transform.transpose ? column * height + row : row * width + column;
    std::copy_n(&picture.samples[from * channels], channels, &upright.samples[to * channels]);
  }
  return upright;
}

}  // namespace tenon::cli
