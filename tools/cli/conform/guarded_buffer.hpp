// A stand-in for an operand's memory, with patterned margins that show a write outside it.
#pragma once

#include <tenon/backend.h>

#include "base/text.hpp"

namespace tenon::cli::conform {

using Bytes = std::vector<std::byte>;

/// The plugin's own tables for one context.
struct DeviceMemory {
  /// The dense contents, in any space and layout.
  Result<Bytes> read(const tenon_tensor& tensor) const;
  Status write(const tenon_tensor& tensor, Bytes bytes) const;
  /// Whether a Fence can stand in for it.
  bool can_guard(const tenon_tensor& tensor) const;

  tenon_allocator allocator{};
  tenon_tensor_builder builder{};
};

/// In the host space, an access that passes the margins faults.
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

  /// A tensor of this type over the fenced bytes.
  Result<const tenon_tensor*> tensor(const tenon_tensor_type* type);
  /// Fails, with the fault, if a margin has changed.
  Result<Bytes> contents();

  /// The fault of an access at this address, if a fence has caused it. For a signal handler.
  static const char* fault_at(const void* address);

 private:
  Status map_on_host(const tenon_operand_needs& needs);
  Status allocate_on_device(const tenon_tensor& original, const tenon_operand_needs& needs);
  Result<const tenon_tensor*> add_tensor(const tenon_tensor_type* type, const tenon_buffer* buffer);

  const DeviceMemory* memory_;
  std::string name_;
  std::string fault_;
  Span<std::byte> mapping_;
  tenon_buffer block_{};  ///< With the margins.
  tenon_buffer buffer_{};
  int64_t block_items_ = 0;
  tenon_tensor_type block_type_{};
  std::vector<std::unique_ptr<tenon_tensor>> tensors_;  ///< The first is the whole block.
};

}  // namespace tenon::cli::conform
