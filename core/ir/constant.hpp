#pragma once

#include <optional>

#include "base/mapped_file.hpp"
#include "base/shared_bytes.hpp"
#include "ir/tensor_type.hpp"

namespace tenon::core {

/// Immutable, dense tensor data, which may be unaligned. Copies of a Constant share the bytes.
struct Constant {
  Bytes bytes;
  /// A cache key that is stable across the sessions of a model. It hashes the address of file data,
  /// the recipe of computed data, or the bytes of copied data.
  uint64_t fingerprint = 0;
  std::shared_ptr<const void> owner;

  static Constant in_file(std::shared_ptr<const MappedFile> file, Bytes bytes);
  /// `recipe` uniquely describes the computation that produced the bytes.
  static Constant computed(SharedBytes bytes, std::string_view recipe);
  static Constant copy_of(Bytes bytes);

  template <class T>
  static Constant of(const std::vector<T>& items) {
    return copy_of(std::as_bytes(std::span(items)));
  }
  /// `element` is int32 or int64.
  static Constant of_integers(tenon_element element, DimsView items);
};

/// Returns nullopt unless `element` is int32 or int64.
std::optional<Dims> read_integers(const Constant& constant, tenon_element element);
/// Returns nullopt unless `element` is float32 or float64.
std::optional<std::vector<float>> read_floats(const Constant& constant, tenon_element element);
/// Decodes a float16 or a bfloat16.
float from_half_bits(uint32_t bits, tenon_element element);

}  // namespace tenon::core
