#pragma once

#include "session/device_buffer.hpp"
#include "session/session.hpp"

namespace tenon::core {

/// The device buffers that are bound to a session's inputs, or to its outputs.
class DeviceBindings {
 public:
  /// `wanted` is where the caller binds each tensor, and `planned` is where the plans expect it. If
  /// they differ, the tensor is copied through the host.
  DeviceBindings(const Session& session, std::span<const Location> wanted,
                 std::span<const Location> planned);

  bool is_port(size_t index) const { return ports_[index].backend != nullptr; }
  bool passes_through_host(size_t index) const { return ports_[index].passes_through_host; }
  /// Null until it is bound.
  DeviceBuffer* buffer(size_t index) const { return ports_[index].buffer.get(); }
  std::span<const tenon_buffer* const> blocks() const { return blocks_; }

  [[nodiscard]] Result<> check_on_host(size_t index) const;
  [[nodiscard]] Result<> bind(size_t index, std::shared_ptr<DeviceBuffer> buffer);

 private:
  struct Port {
    const BackendContext* backend = nullptr;
    bool passes_through_host = false;
    std::shared_ptr<DeviceBuffer> buffer;
  };

  const Runtime* runtime_;
  std::vector<Port> ports_;
  std::vector<const tenon_buffer*> blocks_;
};

}  // namespace tenon::core
