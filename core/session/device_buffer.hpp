#pragma once

#include <mutex>

#include "compile/slot_tensor.hpp"
#include "session/runtime.hpp"

namespace tenon::core {

/// Returns the memory space for the backend's device buffers. Fails if it cannot share one.
[[nodiscard]] Result<tenon_space> shared_space_of(const BackendContext& backend);

/// Implements tenon_device_buffer: device memory that the application owns. Thread-safe.
class DeviceBuffer : NonCopyable {
 public:
  [[nodiscard]] static Result<std::shared_ptr<DeviceBuffer>> create(
      std::shared_ptr<Runtime> runtime, const std::string& backend, uint64_t size);

  const Runtime& runtime() const { return *runtime_; }
  const std::string& backend() const { return context_->name(); }
  const tenon_buffer& block() const { return block_.buffer; }

  [[nodiscard]] Result<> check_holds(tenon_element element, DimsView dims) const;
  /// `type` must have a static shape, and the host buffer must be exactly its size.
  [[nodiscard]] Result<> write(const TensorType& type, Bytes from);
  [[nodiscard]] Result<> read(const TensorType& type, std::span<std::byte> to);

 private:
  Result<std::unique_ptr<SlotTensor>> tensor_over(const TensorType& type) const;

  std::shared_ptr<Runtime> runtime_;
  std::unique_ptr<BackendContext> context_;  ///< Private, so that the buffer needs no session.
  Block block_;
  std::mutex mutex_;
};

}  // namespace tenon::core
