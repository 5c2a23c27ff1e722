#pragma once

#include <tenon/cpp/builder.hpp>

#include <map>

namespace tenon::gguf {

using Bytes = Span<const std::byte>;

/// A tensor as the file describes it. Nothing in it has been checked.
struct TensorRecord {
  Dims dims;  ///< Outermost first, which is the reverse of the file's order.
  uint32_t type = 0;
  uint64_t offset = 0;  ///< From the start of the data.
};

/// The header of a GGUF file. It borrows the file's bytes.
struct ModelFile {
  /// Fails if the keys would take more than `max_bytes` of memory.
  static Result<ModelFile> read(Bytes bytes, uint64_t max_bytes);

  /// Returns a key's value, which is an int64_t, a float or a string. Without a fallback, the key
  /// is required.
  template <class T>
  Result<T> value(const std::string& name, const std::optional<T>& fallback = {}) const {
    const auto found = keys.find(name);
    if (found == keys.end()) {
      if (fallback) return *fallback;
      return invalid("the GGUF key '", name, "' is missing");
    }
    if (const T* typed = std::get_if<T>(&found->second.value)) return *typed;
    constexpr const char* number = std::is_integral_v<T> ? "integer" : "float";
    return invalid("the key '", name, "' must be one ",
                   std::is_arithmetic_v<T> ? number : "string");
  }

  /// Booleans and all integers are read as int64_t, and doubles as floats.
  std::map<std::string, Attribute> keys;
  std::map<std::string, TensorRecord> tensors;
  Bytes data;
};

}  // namespace tenon::gguf
