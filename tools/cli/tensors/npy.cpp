#include "tensors/npy.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace tenon::cli {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr size_t length_offset = npy_magic.size() + 2;  // After the major and minor version.

/// Such as "f4".
std::string type_code(const ElementFormat& format) {
  return concat(static_cast<char>(format.kind), format.bits() / 8);
}

/// Takes the header, a Python dictionary, off the front of `file`.
Result<std::string_view> take_header(std::string_view& file) {
  const Error truncated = invalid("the .npy file ends within its header");
  if (file.size() < length_offset) return truncated;
  const int version = static_cast<uint8_t>(file[npy_magic.size()]);
  if (version < 1 || version > 3)
    return unsupported("it has .npy format ", version, ", and only 1 to 3 are supported");
  const size_t start = length_offset + (version == 1 ? 2 : 4);
  if (file.size() < start) return truncated;
  uint32_t length = 0;
  std::memcpy(&length, file.data() + length_offset, start - length_offset);
  if (length > file.size() - start) return truncated;
  const std::string_view header = file.substr(start, length);
  file.remove_prefix(start + length);
  return header;
}

/// Returns the rest of the header, starting at the value of `key`.
Result<std::string_view> value_of(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) return invalid("the .npy header has no '", key, "'");
  return trim(header.substr(colon + 1));
}

/// Such as "<f4".
Result<std::string_view> read_description(std::string_view header) {
  TENON_TRY_ASSIGN(const std::string_view value, value_of(header, "descr"));
  if (!value.starts_with('\'') && !value.starts_with('"'))
    return unsupported("it holds records, not plain numbers");
  return value.substr(1, value.find(value[0], 1) - 1);
}

Result<const ElementFormat*> described_format(std::string_view description) {
  const std::string_view code = description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
  for (const ElementFormat& format : element_formats())
    if (format.in_numpy == format.element && code == type_code(format)) return &format;
  return unsupported("it holds NumPy's type '", description.substr(0, 16),
                     "'; only bool, integers and float16 to float64 are supported");
}

Result<Dims> read_shape(std::string_view header) {
  TENON_TRY_ASSIGN(const std::string_view value, value_of(header, "shape"));
  const Error malformed = invalid("the shape in the .npy header is not a tuple of integers");
  const size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos) return malformed;
  Strings sizes = split(value.substr(1, end - 1), ',');
  if (sizes.back().empty()) sizes.pop_back();
  Dims dims;
  for (std::string_view dim : sizes) {
    if (dim.ends_with('L')) dim.remove_suffix(1);  // As Python 2 wrote long integers.
    const std::optional<int64_t> number = parse_number(dim);
    if (!number) return malformed;
    dims.push_back(*number);
  }
  return dims;
}

/// Fills `tensor` from data in which the first axis varies fastest.
void copy_from_fortran_order(std::string_view data, Tensor& tensor) {
  const TensorView view = tensor.view();
  const size_t width = view.format->bits() / 8;
  const size_t count = view.count();
  for (size_t from = 0; from < count; ++from) {
    size_t rest = from;
    size_t to = 0;
    for (const int64_t dim : view.dims) {
      const auto size = static_cast<size_t>(dim);
      to = to * size + rest % size;
      rest /= size;
    }
    std::memcpy(&tensor.bytes()[to * width], &data[from * width], width);
  }
}

}  // namespace

bool is_npy(std::string_view file) { return file.starts_with(npy_magic); }

Result<ArrayLayout> read_npy_layout(std::string_view file) {
  const size_t size = file.size();
  TENON_TRY_ASSIGN(const std::string_view header, take_header(file));
  TENON_TRY_ASSIGN(const std::string_view description, read_description(header));
  TENON_TRY_ASSIGN(const ElementFormat* format, described_format(description));
  TENON_TRY_ASSIGN(const std::string_view fortran_order, value_of(header, "fortran_order"));
  TENON_TRY_ASSIGN(Dims dims, read_shape(header));
  return ArrayLayout{format, std::move(dims), size - file.size(), description.starts_with('>'),
                     fortran_order.starts_with("True")};
}

Result<Tensor> read_npy(std::string_view file) {
  TENON_TRY_ASSIGN(const ArrayLayout layout, read_npy_layout(file));
  const std::string_view data = file.substr(layout.header_size);
  TENON_TRY_ASSIGN(Tensor tensor, Tensor::copy_of(*layout.format, layout.dims, data));
  if (layout.is_fortran_order) copy_from_fortran_order(data, tensor);
  if (layout.is_big_endian) swap_bytes(tensor.bytes(), layout.format->bits() / 8);
  return tensor;
}

void swap_bytes(Span<char> bytes, size_t width) {
  for (char* item = bytes.begin(); item != bytes.end(); item += width)
    std::reverse(item, item + width);
}

std::string npy_header(const TensorView& tensor) {
  std::string shape;
  for (const int64_t dim : tensor.dims) shape += concat(dim, ", ");
  std::string header =
      concat("{'descr': '", tensor.format->bits() == 8 ? '|' : '<', type_code(*tensor.format),
             "', 'fortran_order': False, 'shape': (", shape, "), }");
  constexpr size_t alignment = 64;
  const char version = header.size() + alignment <= UINT16_MAX ? 1 : 2;
  const size_t length_size = version == 1 ? 2 : 4;
  const size_t used = length_offset + length_size + header.size();
  header.append(alignment - 1 - used % alignment, ' ').push_back('\n');

  std::string length(length_size, '\0');
  const size_t header_size = header.size();
  std::memcpy(length.data(), &header_size, length_size);
  return concat(npy_magic, version, '\0', length, header);
}

}  // namespace tenon::cli
