#pragma once

#include "compile/slots.hpp"

namespace tenon::core {

/// The tenon_tensor through which kernels see a slot.
class SlotTensor : NonCopyable {
 public:
  /// `type` is fixed, unless a kernel sizes the tensor.
  [[nodiscard]] static Result<std::unique_ptr<SlotTensor>> create(const TensorType& type,
                                                                  const Location& where,
                                                                  const Backends& backends);
  SlotTensor(const TensorType& type, const Location& where, const BackendContext* backend);

  const tenon_tensor& get() const { return tensor_; }
  const TensorType& type() const { return type_.type(); }
  /// Null for plain host memory.
  const BackendContext* backend() const { return backend_; }
  uint64_t size() const { return buffer_.size; }
  uint64_t alignment() const { return alignment_; }
  /// The size of the same tensor as a dense one.
  uint64_t dense_size() const { return dense_size_; }
  /// For plain host memory.
  std::span<std::byte> host_bytes() const {
    return {static_cast<std::byte*>(buffer_.handle) + buffer_.offset,
            static_cast<size_t>(dense_size_)};
  }

  /// Lays the tensor over part of a block, until detach() is called.
  [[nodiscard]] Result<> attach(void* handle, uint64_t offset);
  /// The same for a block of the application's, which may be too small.
  [[nodiscard]] Result<> attach_to_start_of(const tenon_buffer& block);
  void detach();
  /// Lays a tensor in plain host memory over an address. That needs no detaching.
  void point_at(void* address) { buffer_.handle = address; }
  /// Gives a tensor in plain host memory other extents. Allocates nothing.
  void reshape(DimsView dims);

  /// Gives the tensor memory of its own with these contents, or borrows them where they lie.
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
