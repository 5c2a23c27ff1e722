#pragma once

#include <tenon/cpp/tensor_type.hpp>

namespace tenon::gguf {

/// How a tensor's rows are stored: as floats, or in quantised blocks.
struct StorageType {
  uint32_t id;
  std::string_view name;
  tenon_element element = TENON_UNDEFINED;  ///< uint8 for blocks.
  int64_t block_size = 1;
  int64_t block_bytes = 0;

  bool is_quantized() const { return element == TENON_UINT8; }
  /// The `format` attribute of MatMulNBits and DequantizeRows.
  std::string format() const;
};

/// Fails, with the type's name, unless it is supported.
Result<StorageType> find_storage_type(uint32_t id);

}  // namespace tenon::gguf
