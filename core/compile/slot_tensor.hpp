#pragma once

#include "compile/slots.hpp"

namespace tenon::core {

/// Owns the tenon_tensor that kernels receive for a slot.
class SlotTensor : NonCopyable {
 public:
  /// `type` has a static shape, unless the kernel sets it at run time.
  [[nodiscard]] static Result<std::unique_ptr<SlotTensor>> create(const TensorType& type,
                                                                  const Location& where,
                                                                  const Backends& backends);
  SlotTensor(const TensorType& type, const Location& where, const BackendContext* backend);

  const tenon_tensor& get() const { return tensor_; }
  const TensorType& type() const { return type_.type(); }
  /// Null for dense host memory.
  const BackendContext* backend() const { return backend_; }
  uint64_t size() const { return buffer_.size; }
  uint64_t alignment() const { return alignment_; }
  uint64_t dense_size() const { return dense_size_; }
  /// Valid only for dense host memory.
  std::span<std::byte> host_bytes() const {
    return {static_cast<std::byte*>(buffer_.handle) + buffer_.offset,
            static_cast<size_t>(dense_size_)};
  }

  /// Points the tensor at `offset` in an allocator's block, until detach() is called.
  [[nodiscard]] Result<> attach(void* handle, uint64_t offset);
  /// Like attach(), but for the application's device buffer. Fails if that is too small.
  [[nodiscard]] Result<> attach_to_start_of(const tenon_buffer& block);
  void detach();
  /// Points a dense host tensor at an address. It needs no detach().
  void point_at(void* address) { buffer_.handle = address; }
  /// Changes the shape of a dense host tensor. Does not allocate.
  void reshape(DimsView dims);

  /// Uses the constant's memory directly if it suits the slot, and otherwise makes a copy.
  [[nodiscard]] Result<> set_constant(const Constant& contents, const Slot& slot,
                                      SharedBytesCache& cache);

 private:
  Result<> set_host_constant(const Constant& contents, uint64_t alignment, uint64_t tail,
                             SharedBytesCache& cache);

  const BackendContext* backend_;
  TypeView type_;
  uint64_t dense_size_;
  uint64_t alignment_;
  tenon_buffer buffer_;
  tenon_tensor tensor_;
  std::shared_ptr<const void> host_contents_;
  Block block_;
  Owned object_;
};

}  // namespace tenon::core
