#include "session/caller_tensor.hpp"

#include "host/foreign.hpp"

namespace tenon::core {

Result<DimsView> given_dims(const tenon_tensor_type* given, const TensorType& declared) {
  const tenon_tensor_type type = read_struct(given);
  TRY_ASSIGN(const DimsView dims, read_array(type.dims, std::max(type.rank, 0), "dims"));
  if (type.element != declared.element || !is_fixed(dims) ||
      (declared.has_rank && !fits(declared.dims, dims)))
    return invalid("it takes {}, not {}{}", to_string(declared), tenon_element_name(type.element),
                   to_string(dims));
  TRY(check_dims(dims));
  return dims;
}

Result<std::span<std::byte>> given_bytes(const tenon_host_tensor& tensor, tenon_element element,
                                         DimsView dims) {
  auto* data = static_cast<std::byte*>(tensor.data);
  TRY_ASSIGN(const Bytes bytes, read_array<std::byte>(data, tensor.size, "data"));
  if (const uint64_t size = byte_size(element, dims); size != bytes.size())
    return invalid("{}{} takes {} bytes, but the buffer has {}", tenon_element_name(element),
                   to_string(dims), size, bytes.size());
  TRY(check_aligned(data, element));
  return std::span(data, bytes.size());
}

Result<> check_aligned(const void* data, tenon_element element) {
  const size_t alignment = std::max<size_t>(tenon_element_bits(element) / 8, 1);
  if (reinterpret_cast<uintptr_t>(data) % alignment == 0) return {};
  return invalid("its buffer is not aligned to {} bytes", alignment);
}

}  // namespace tenon::core
