#include "ir/tensor_type.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/checked.hpp"

namespace tenon::core {
namespace {

// Far above any real tensor, and low enough that sizes, strides and their sums cannot overflow.
constexpr int64_t max_elements = int64_t{1} << 44;

uint64_t mixed_hash(uint64_t hash, uint64_t word) {
  hash = (hash + word + 1) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29U;
}

// There can be millions of parameters, so several independent chains each take two at a time.
uint64_t hash_of_parameters(uint64_t hash, std::span<const std::byte> bytes) {
  using Words = std::array<uint64_t, 4>;
  Words chains{};
  for (size_t done = 0; done < bytes.size(); done += sizeof(Words)) {
    Words words{};
    if (bytes.size() - done >= sizeof words) {
      std::memcpy(words.data(), &bytes[done], sizeof words);
    } else {
      std::memcpy(words.data(), &bytes[done], bytes.size() - done);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < chains.size(); ++i) chains[i] = mixed_hash(chains[i], words[i]);
  }
  return std::accumulate(chains.begin(), chains.end(), mixed_hash(hash, bytes.size()), mixed_hash);
}

SharedQuantization::Summary summary_of(const Quantization& parameters) {
  const auto& [axis, block_size, scales, all_zero_points] = parameters;
  std::span<const int32_t> zero_points = all_zero_points;
  if (zero_points.size() > 1 &&
      std::equal(zero_points.begin() + 1, zero_points.end(), zero_points.begin()))
    zero_points = zero_points.first(1);

  SharedQuantization::Summary summary;
  uint64_t hash = scales.size() > 1 ? mixed_hash(mixed_hash(0, axis), block_size) : 0;
  hash = hash_of_parameters(hash, std::as_bytes(scales));
  summary.fingerprint = hash_of_parameters(hash, std::as_bytes(zero_points));
  summary.has_finite_scales =
      std::ranges::all_of(scales, [](float scale) { return std::isfinite(scale); });
  for (const int32_t zero_point : zero_points) {
    summary.lowest_zero_point = std::min(summary.lowest_zero_point, zero_point);
    summary.highest_zero_point = std::max(summary.highest_zero_point, zero_point);
  }
  return summary;
}

Result<> check_zero_points(const TensorType& type) {
  constexpr tenon_element with_sign[] = {TENON_INT4, TENON_INT8, TENON_INT16, TENON_INT32,
                                         TENON_INT64};
  constexpr tenon_element without[] = {TENON_UINT4, TENON_UINT8, TENON_UINT16, TENON_UINT32,
                                       TENON_UINT64};
  const bool is_signed = std::ranges::count(with_sign, type.element) > 0;
  if (!is_signed && std::ranges::count(without, type.element) == 0)
    return invalid("{} is not an integer type, so it cannot be quantised",
                   tenon_element_name(type.element));
  const int64_t levels = int64_t{1} << std::min(tenon_element_bits(type.element), 32U);
  const int64_t lowest = is_signed ? -levels / 2 : 0;
  const auto& summary = type.quantization.summary();
  for (const int32_t zero_point : {summary.lowest_zero_point, summary.highest_zero_point})
    if (zero_point < lowest || zero_point >= lowest + levels)
      return invalid("{} cannot hold its zero point {}", to_string(type), zero_point);
  return {};
}

Result<> check_scale_count(const TensorType& type) {
  const auto& [axis, block_size, scales, zero_points] = *type.quantization;
  if (axis < 0 || axis >= std::ssize(type.dims))
    return invalid("{} has no axis {} to be quantised along", to_string(type), axis);
  if (block_size < 0 || block_size > max_elements)
    return invalid("{} has the invalid block size {}", to_string(type), block_size);
  const int64_t dim = type.dims[axis];
  if (dim == open_dim) return {};
  if (block_size == 0) {
    if (dim == std::ssize(scales)) return {};
    return invalid("{} has {} scales along axis {}, but needs {}", to_string(type), scales.size(),
                   axis, dim);
  }
  Dims blocks = type.dims;
  blocks[axis] = (dim + block_size - 1) / block_size;
  TRY_ASSIGN(const int64_t count, element_count(blocks));
  if (count == open_dim || count == std::ssize(scales)) return {};
  return invalid("{} has {} blocks of {} along axis {}, but {} scales", to_string(type), count,
                 block_size, axis, scales.size());
}

Result<> check_quantization(const TensorType& type) {
  const Quantization& parameters = *type.quantization;
  if (parameters.scales.empty()) return invalid("a quantised type has no scale");
  if (parameters.zero_points.size() != parameters.scales.size())
    return invalid("{} has {} scales, but {} zero points", to_string(type),
                   parameters.scales.size(), parameters.zero_points.size());
  if (!type.quantization.summary().has_finite_scales)
    return invalid("{} has a scale that is not finite", to_string(type));
  TRY(check_zero_points(type));
  return type.quantization.varies() && type.has_rank ? check_scale_count(type) : Result<>();
}

}  // namespace

SharedQuantization::SharedQuantization(Quantization parameters)
    : SharedQuantization(std::make_shared<const Quantization>(std::move(parameters))) {}

SharedQuantization::SharedQuantization(std::shared_ptr<const Quantization> parameters)
    : parameters_(std::move(parameters)),
      summary_(parameters_ ? summary_of(*parameters_) : Summary()) {}

bool SharedQuantization::operator==(const SharedQuantization& other) const {
  if (parameters_ == other.parameters_) return true;
  if (!*this || !other || summary_.fingerprint != other.summary_.fingerprint) return false;
  // Per-tensor quantisation ignores the axis and the block size.
  return varies() ? **this == *other
                  : parameters_->scales == other->scales &&
                        parameters_->zero_points == other->zero_points;
}

bool is_fixed(DimsView dims) { return std::ranges::find(dims, open_dim) == dims.end(); }

bool TensorType::is_fixed() const { return is_known() && core::is_fixed(dims); }

Result<int64_t> element_count(DimsView dims) {
  if (!is_fixed(dims)) return open_dim;
  int64_t count = 1;
  for (const int64_t dim : dims) {
    TRY_ASSIGN(count, checked_multiply(count, dim));
  }
  return count;
}

uint64_t byte_size(tenon_element element, DimsView dims) {
  uint64_t bits = tenon_element_bits(element);
  for (const int64_t dim : dims) bits *= static_cast<uint64_t>(dim);
  return (bits + 7) / 8;
}

Result<> check_dims(DimsView dims) {
  // Zero and dynamic dimensions count as 1, so that the product of the others is bounded too.
  int64_t count = 1;
  for (const int64_t dim : dims) {
    if (dim < open_dim) return invalid("the shape {} has a negative dimension", to_string(dims));
    if (dim > max_elements / count) return invalid("the shape {} is too large", to_string(dims));
    count *= std::max<int64_t>(dim, 1);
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
  std::vector<std::string> sizes;
  for (const int64_t dim : dims) sizes.push_back(dim == open_dim ? "?" : std::to_string(dim));
  return formatted("[{}]", joined(sizes));
}

std::string to_string(const TensorType& type) {
  return formatted("{}{}{}", type.quantization ? "quantised " : "",
                   tenon_element_name(type.element),
                   type.has_rank ? to_string(type.dims) : "[...]");
}

std::string key_of(const TensorType& type) {
  if (!type.quantization) return to_string(type);
  return formatted("{}@{:x}", to_string(type), type.quantization.summary().fingerprint);
}

}  // namespace tenon::core
