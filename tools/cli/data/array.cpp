#include "data/array.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "data/npz.hpp"

namespace tenon::cli {
namespace {

constexpr size_t longest_header = 1U << 16U;

/// An IDX header is two zero bytes, a type code, the rank, and the big-endian 32-bit dimensions.
Result<ArrayLayout> read_idx_layout(std::string_view head) {
  constexpr std::pair<char, tenon_element> codes[] = {{8, TENON_UINT8},    {9, TENON_INT8},
                                                      {11, TENON_INT16},   {12, TENON_INT32},
                                                      {13, TENON_FLOAT32}, {14, TENON_FLOAT64}};
  const auto* code = std::ranges::find_if(codes, [head](const auto& known) {
    return head.size() >= 4 && head[0] == 0 && head[1] == 0 && head[2] == known.first;
  });
  if (code == std::end(codes))
    return unsupported("it is not a .npy, .npz or IDX file; save the array with numpy.save");
  ArrayLayout layout{.header_size = 4 + size_t{4} * static_cast<uint8_t>(head[3]),
                     .is_big_endian = true};
  TENON_TRY_ASSIGN(layout.format, format_of(code->second));
  if (head.size() < layout.header_size) return invalid("the IDX file ends within its header");
  for (size_t at = 4; at < layout.header_size; ++at) {
    if (at % 4 == 0) layout.dims.push_back(0);
    layout.dims.back() = layout.dims.back() * 256 + static_cast<uint8_t>(head[at]);
  }
  return layout;
}

Result<DataFile> unpack(const std::string& source, std::string_view port) {
  const std::string path = Array::file_of(source);
  const std::string name = source.substr(std::min(path.size() + 1, source.size()));
  TENON_TRY_ASSIGN(DataFile file, DataFile::open(path));
  if (file.size() == 0) return invalid("the file is empty");
  TENON_TRY_ASSIGN(const std::string head, file.bytes(0, 4));
  if (is_zip(head)) return npz_array(file, name, port);
  if (!name.empty()) return invalid("only an .npz file has arrays by name");
  if (head.starts_with("\x1F\x8B")) return file.inflated(Compression::gzip);
  return file;
}

/// A Fortran-order sample is scattered across the file, so transpose the whole array once.
Result<DataFile> in_c_order(const DataFile& npy) {
  TENON_TRY_ASSIGN(const std::string bytes, npy.bytes(0, npy.size()));
  TENON_TRY_ASSIGN(const Tensor tensor, read_npy(bytes));
  TENON_TRY_ASSIGN(DataFile reordered, DataFile::temporary());
  TENON_TRY(reordered.append(tensor.view().bytes));
  return reordered;
}

}  // namespace

std::string Array::file_of(const std::string& source) {
  const size_t colon = source.rfind(':');
  if (colon == std::string::npos || exists(source)) return source;
  const std::string path = source.substr(0, colon);
  return exists(path) ? path : source;
}

Result<Array> Array::open(const std::string& source, std::string_view port) {
  TENON_TRY_ASSIGN(const DataFile file, unpack(source, port));
  TENON_TRY_ASSIGN(const std::string head, file.bytes(0, longest_header));
  TENON_TRY_ASSIGN(ArrayLayout layout,
                   is_npy(head) ? read_npy_layout(head) : read_idx_layout(head));
  const std::string type = concat(layout.format->name(), layout.dims);
  TENON_TRY_ASSIGN(const size_t size, byte_size(*layout.format, layout.dims));
  if (const uint64_t held = file.size() - layout.header_size; held != size)
    return invalid("it has ", counted(held, "byte"), " of data, but ", type, " takes ", size);
  if (layout.dims.empty() || size == 0) return invalid("it is ", type, ", which has no samples");
  if (layout.dims[0] > INT32_MAX) return unsupported("it has more than ", INT32_MAX, " samples");
  TENON_TRY_ASSIGN(DataFile data, layout.is_fortran_order ? in_c_order(file)
                                                          : file.part(layout.header_size, size));
  layout.is_big_endian =
      layout.is_big_endian && !layout.is_fortran_order && layout.format->bits() > 8;
  return Array(std::move(data), std::move(layout));
}

Status Array::read(Samples samples, char* into) const {
  const size_t bytes = sample_bytes();
  // Read each run of consecutive samples with one call.
  for (size_t first = 0, end = 1; first < samples.size(); first = end++) {
    while (end < samples.size() && samples[end] == samples[end - 1] + 1) ++end;
    TENON_TRY(data_.read(samples[first] * bytes, {into + first * bytes, (end - first) * bytes}));
  }
  if (layout_.is_big_endian) swap_bytes({into, samples.size() * bytes}, format().bits() / 8);
  return {};
}

Result<uint32_t> Array::fingerprint(uint32_t crc) const {
  constexpr uint64_t block_size = 1U << 16U;
  constexpr uint64_t max_blocks = 1024;
  const uint64_t stride = std::max(block_size, data_.size() / max_blocks);
  for (uint64_t offset = 0; offset < data_.size(); offset += stride) {
    TENON_TRY_ASSIGN(const std::string block, data_.bytes(offset, block_size));
    crc = checksum(block, crc);
  }
  return crc;
}

}  // namespace tenon::cli
