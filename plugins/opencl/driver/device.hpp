#pragma once

#include "driver/programs.hpp"

namespace tenon::opencl {

/// Padding after weights and tables, so that a kernel can load a full vector at their last element.
inline constexpr size_t extra_bytes = 32;

/// The selected device, which all sessions of a runtime share. Thread-safe.
class Device {
 public:
  static Result<std::unique_ptr<Device>> open(Host host, const Options& options);
  Device(Host host, DeviceInfo info, Tuning tuning, OwnedContext context, BinaryCache cache);

  const DeviceInfo& info() const { return info_; }
  const Tuning& tuning() const { return tuning_; }
  cl_context context() const { return context_.get(); }
  Programs& programs() { return programs_; }
  /// The device, tuning and driver: everything that determines how fast a kernel runs.
  std::string description() const;

  /// The largest tensor, in floats, that fits in one allocation and that kernels can index.
  int64_t max_tensor_elements() const;

  Result<OwnedBuffer> allocate(uint64_t size) const;
  /// Copies `bytes` to a read-only buffer on the device.
  Result<OwnedBuffer> upload(Span<const std::byte> bytes) const;
  /// Returns the device buffer for weights from `share_packed`, creating it on first use. `packed`
  /// must include `extra_bytes` of padding, and must outlive the buffer.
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
