// A copy of an operand, surrounded by canary bytes that reveal an out-of-bounds write.
#pragma once

#include <tenon/backend.h>

#include "base/text.hpp"

namespace tenon::cli::conform {

using Bytes = std::vector<std::byte>;

/// Reads and writes tensors through the plugin's allocator and tensor builder for one context.
struct DeviceMemory {
  /// Returns the contents in dense layout, whatever the tensor's memory space and layout.
  Result<Bytes> read(const tenon_tensor& tensor) const;
  Status write(const tenon_tensor& tensor, Bytes bytes) const;
  /// Whether a GuardedBuffer can replace the tensor's buffer.
  bool can_guard(const tenon_tensor& tensor) const;

  tenon_allocator allocator{};
  tenon_tensor_builder builder{};
};

/// In host memory there are also guard pages, so an access beyond the canaries raises SIGSEGV.
class GuardedBuffer {
 public:
  /// `name` is how messages refer to the operand.
  static Result<std::unique_ptr<GuardedBuffer>> around(const DeviceMemory& memory,
                                                       const tenon_tensor& original,
                                                       const tenon_operand_needs& needs,
                                                       std::string name, const Bytes& contents);
  GuardedBuffer(const DeviceMemory& memory, std::string name)
      : memory_(&memory), name_(std::move(name)) {}
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  ~GuardedBuffer();

  /// Returns a tensor of `type` that refers to the guarded bytes.
  Result<const tenon_tensor*> tensor(const tenon_tensor_type* type);
  /// Fails if a canary byte was overwritten.
  Result<Bytes> contents();

  /// The error message if `address` is in a guard page, or else null. Safe in a signal handler.
  static const char* fault_at(const void* address);

 private:
  Status map_on_host(const tenon_operand_needs& needs);
  Status allocate_on_device(const tenon_tensor& original, const tenon_operand_needs& needs);
  Result<const tenon_tensor*> add_tensor(const tenon_tensor_type* type, const tenon_buffer* buffer);

  const DeviceMemory* memory_;
  std::string name_;
  std::string fault_;
  Span<std::byte> mapping_;
  tenon_buffer block_{};  ///< The whole allocation, including the canaries.
  tenon_buffer buffer_{};
  int64_t block_items_ = 0;
  tenon_tensor_type block_type_{};
  std::vector<std::unique_ptr<tenon_tensor>> tensors_;  ///< The first is the whole block.
};

}  // namespace tenon::cli::conform
