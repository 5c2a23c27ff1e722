// The chosen device: what all sessions of a runtime share.
#pragma once

#include "driver/programs.hpp"

namespace tenon::opencl {

/// Weights and tables end with this many bytes more, so that a kernel can read a whole vector at
/// their last element.
inline constexpr size_t extra_bytes = 32;

/// May be used by several threads at once.
class Device {
 public:
  static Result<std::unique_ptr<Device>> open(Host host, const Options& options);
  Device(Host host, DeviceInfo info, Tuning tuning, OwnedContext context, BinaryCache cache);

  const DeviceInfo& info() const { return info_; }
  const Tuning& tuning() const { return tuning_; }
  cl_context context() const { return context_.get(); }
  Programs& programs() { return programs_; }
  /// Names all that a kernel's speed depends on.
  std::string description() const;

  /// The most floats in a tensor: as many as fit a block, and that kernels can index.
  int64_t max_tensor_elements() const;

  Result<OwnedBuffer> allocate(uint64_t size) const;
  /// A copy of `bytes` that kernels only read.
  Result<OwnedBuffer> upload(Span<const std::byte> bytes) const;
  /// The one buffer for bytes from `share_packed`, which end with the spare ones, and outlive it.
  Result<SharedBuffer> share(Span<const std::byte> packed);

 private:
  uint64_t max_alloc_size() const;
  Result<OwnedBuffer> create_buffer(cl_mem_flags flags, uint64_t size, const void* bytes) const;

  DeviceInfo info_;
  Tuning tuning_;
  OwnedContext context_;
  Programs programs_;
  std::mutex mutex_;  // Guards `shared_`.
  std::map<const std::byte*, SharedBuffer::weak_type> shared_;
};

}  // namespace tenon::opencl
