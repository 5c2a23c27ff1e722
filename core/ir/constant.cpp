#include "ir/constant.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace tenon::core {
namespace {

// 64-bit FNV-1a. `origin` is a seed that separates file, computed and copied constants.
uint64_t fingerprint_of(char origin, Bytes bytes) {
  constexpr uint64_t prime = 0x100000001b3;
  uint64_t hash = (0xcbf29ce484222325 ^ static_cast<uint8_t>(origin)) * prime;
  for (const std::byte byte : bytes) hash = (hash ^ std::to_integer<uint64_t>(byte)) * prime;
  return hash;
}

template <class To, class Stored>
std::vector<To> read_as(Bytes bytes) {
  std::vector<To> items(bytes.size() / sizeof(Stored));
  for (size_t i = 0; i < items.size(); ++i) {
    Stored item;
    std::memcpy(&item, &bytes[i * sizeof item], sizeof item);
    items[i] = static_cast<To>(item);
  }
  return items;
}

}  // namespace

Constant Constant::in_file(std::shared_ptr<const MappedFile> file, Bytes bytes) {
  const uint64_t place[] = {reinterpret_cast<uintptr_t>(bytes.data()), bytes.size()};
  return {bytes, fingerprint_of('f', std::as_bytes(std::span(place))), std::move(file)};
}

Constant Constant::computed(SharedBytes bytes, std::string_view recipe) {
  const Bytes contents = bytes->bytes();
  return {contents, fingerprint_of('r', std::as_bytes(std::span(recipe))), std::move(bytes)};
}

Constant Constant::copy_of(Bytes bytes) {
  auto copy = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
  copy->reserve(1);  // Gives empty contents a non-null address.
  return {*copy, fingerprint_of('c', bytes), copy};
}

Constant Constant::of_integers(tenon_element element, DimsView items) {
  if (element == TENON_INT64) return copy_of(std::as_bytes(items));
  return of(read_as<int32_t, int64_t>(std::as_bytes(items)));
}

std::optional<Dims> read_integers(const Constant& constant, tenon_element element) {
  if (element == TENON_INT64) return read_as<int64_t, int64_t>(constant.bytes);
  if (element == TENON_INT32) return read_as<int64_t, int32_t>(constant.bytes);
  return std::nullopt;
}

std::optional<std::vector<float>> read_floats(const Constant& constant, tenon_element element) {
  if (element == TENON_FLOAT32) return read_as<float, float>(constant.bytes);
  if (element == TENON_FLOAT64) return read_as<float, double>(constant.bytes);
  return std::nullopt;
}

float from_half_bits(uint32_t bits, tenon_element element) {
  if (element == TENON_BFLOAT16) return std::bit_cast<float>(bits << 16U);
  const auto exponent = static_cast<int>((bits >> 10U) & 31U);
  const auto fraction = static_cast<float>(bits & 1023U);
  float size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (bits >> 15U) != 0 ? -size : size;
}

}  // namespace tenon::core
