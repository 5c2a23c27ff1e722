#pragma once

#include <mutex>

#include "compile/slot_tensor.hpp"
#include "session/runtime.hpp"

namespace tenon::core {

/// The space in which applications can hold a backend's memory. Fails if there is none.
[[nodiscard]] Result<tenon_space> shared_space_of(const BackendContext& backend);

/// A block of a backend's memory that belongs to the application. Safe from any thread.
class DeviceBuffer : NonCopyable {
 public:
  [[nodiscard]] static Result<std::shared_ptr<DeviceBuffer>> create(
      std::shared_ptr<Runtime> runtime, const std::string& backend, uint64_t size);

  const Runtime& runtime() const { return *runtime_; }
  const std::string& backend() const { return context_->name(); }
  const tenon_buffer& block() const { return block_.buffer; }

  [[nodiscard]] Result<> check_holds(tenon_element element, DimsView dims) const;
  /// `type` is fixed, and the host's bytes are as many as it takes.
  [[nodiscard]] Result<> write(const TensorType& type, Bytes from);
  [[nodiscard]] Result<> read(const TensorType& type, std::span<std::byte> to);

 private:
  Result<std::unique_ptr<SlotTensor>> tensor_over(const TensorType& type) const;

  std::shared_ptr<Runtime> runtime_;
  std::unique_ptr<BackendContext> context_;  ///< Its own, so that it depends on no session.
  Block block_;
  std::mutex mutex_;
};

}  // namespace tenon::core
