#include "format/zip_trailer.hpp"

#include <algorithm>

namespace tenon::tflite {
namespace {

constexpr size_t end_record_size = 22;
constexpr size_t entry_size = 46;

template <class Number>
size_t number_at(Bytes file, size_t offset) {
  Number number = 0;
  std::memcpy(&number, &file[offset], sizeof number);
  return number;
}

// Finds the end-of-central-directory record, which only the archive's comment may follow.
std::optional<size_t> find_end_record(Bytes file) {
  for (size_t comment = 0; comment <= UINT16_MAX && comment + end_record_size <= file.size();
       ++comment) {
    const size_t offset = file.size() - comment - end_record_size;
    if (number_at<uint32_t>(file, offset) == 0x06054b50 &&
        number_at<uint16_t>(file, offset + 20) == comment)
      return offset;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ZipTrailer> ZipTrailer::find(Bytes file) {
  const std::optional<size_t> end = find_end_record(file);
  if (!end) return std::nullopt;
  const size_t directory_size = number_at<uint32_t>(file, *end + 12);
  const size_t directory_offset = number_at<uint32_t>(file, *end + 16);
  if (directory_size > *end || directory_offset > *end - directory_size) return std::nullopt;
  const size_t directory = *end - directory_size;
  // If the archive was simply concatenated to the model, its offsets are relative to its own start.
  if (directory_offset < directory) return ZipTrailer{directory - directory_offset};

  ZipTrailer zip{directory, {*end + 16}};
  for (size_t entry = directory; entry < *end;) {
    if (*end - entry < entry_size || number_at<uint32_t>(file, entry) != 0x02014b50)
      return std::nullopt;
    zip.start =
        std::min(zip.start, number_at<uint32_t>(file, zip.offset_fields.emplace_back(entry + 42)));
    // The lengths of its name, its extra fields and its comment.
    entry += entry_size + number_at<uint16_t>(file, entry + 28) +
             number_at<uint16_t>(file, entry + 30) + number_at<uint16_t>(file, entry + 32);
  }
  return zip;
}

}  // namespace tenon::tflite
