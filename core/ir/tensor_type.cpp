#include "ir/tensor_type.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace tenon::core {
namespace {

// Far above any real tensor, and low enough that sizes, strides and their sums cannot overflow.
constexpr int64_t max_elements = int64_t{1} << 44;

Result<> check_quantization(const TensorType& type) {
  const Quantization& parameters = *type.quantization;
  if (parameters.scales.empty()) return invalid("a quantised type has no scale");
  if (parameters.scales.size() == 1 || !type.has_rank) return {};
  if (parameters.axis < 0 || parameters.axis >= std::ssize(type.dims))
    return invalid("{} has no axis {} to be quantised along", to_string(type), parameters.axis);
  const int64_t extent = type.dims[parameters.axis];
  if (parameters.block_size == 0 && extent != open_dim && extent != std::ssize(parameters.scales))
    return invalid("{} has {} scales along axis {}", to_string(type), parameters.scales.size(),
                   parameters.axis);
  return {};
}

}  // namespace

bool is_fixed(DimsView dims) { return std::ranges::find(dims, open_dim) == dims.end(); }

bool TensorType::is_fixed() const { return is_known() && core::is_fixed(dims); }

bool TensorType::operator==(const TensorType& other) const {
  const bool same_quantization = quantization && other.quantization
                                     ? *quantization == *other.quantization
                                     : quantization == other.quantization;
  return element == other.element && has_rank == other.has_rank && dims == other.dims &&
         same_quantization;
}

Result<int64_t> element_count(DimsView dims) {
  if (!is_fixed(dims)) return open_dim;
  int64_t count = 1;
  for (const int64_t extent : dims) {
    TRY_ASSIGN(count, checked_multiply(count, extent));
  }
  return count;
}

uint64_t byte_size(tenon_element element, DimsView dims) {
  uint64_t bits = tenon_element_bits(element);
  for (const int64_t extent : dims) bits *= static_cast<uint64_t>(extent);
  return (bits + 7) / 8;
}

Result<> check_dims(DimsView dims) {
  // Empty and open axes count as one, so that the product of any of the others is bounded too.
  int64_t count = 1;
  for (const int64_t extent : dims) {
    if (extent < open_dim) return invalid("the shape {} has a negative dimension", to_string(dims));
    if (extent > max_elements / count) return invalid("the shape {} is too large", to_string(dims));
    count *= std::max<int64_t>(extent, 1);
  }
  return {};
}

Result<> check_type(const TensorType& type) {
  TRY(check_dims(type.dims));
  if (type.element != TENON_UNDEFINED && tenon_element_bits(type.element) == 0)
    return fail(TENON_UNSUPPORTED, "the element type {} (number {}) is not supported",
                tenon_element_name(type.element), type.element);
  return type.quantization ? check_quantization(type) : Result<>();
}

std::string to_string(DimsView dims) {
  std::vector<std::string> extents;
  for (const int64_t extent : dims)
    extents.push_back(extent == open_dim ? "?" : std::to_string(extent));
  return formatted("[{}]", joined(extents));
}

std::string to_string(const TensorType& type) {
  return formatted("{}{}{}", type.quantization ? "quantised " : "",
                   tenon_element_name(type.element),
                   type.has_rank ? to_string(type.dims) : "[...]");
}

}  // namespace tenon::core
