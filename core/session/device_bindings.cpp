#include "session/device_bindings.hpp"

namespace tenon::core {

DeviceBindings::DeviceBindings(const Session& session, std::span<const Location> wanted,
                               std::span<const Location> planned)
    : runtime_(&session.model()->runtime()), ports_(wanted.size()), blocks_(wanted.size()) {
  for (size_t i = 0; i < wanted.size(); ++i)
    if (wanted[i].backend)
      ports_[i] = {session.compile_context().backends[wanted[i].backend], wanted[i] != planned[i]};
}

Result<> DeviceBindings::check_on_host(size_t index) const {
  if (!is_port(index)) return {};
  return invalid("it is a device port, and takes a buffer of backend '{}'",
                 ports_[index].backend->name());
}

Result<> DeviceBindings::bind(size_t index, std::shared_ptr<DeviceBuffer> buffer) {
  Port& port = ports_[index];
  if (!port.backend)
    return invalid("to bind it to a device buffer, list it in the session's device ports");
  if (&buffer->runtime() != runtime_) return invalid("the buffer belongs to another runtime");
  if (buffer->backend() != port.backend->name())
    return invalid("it takes a buffer of backend '{}', not of '{}'", port.backend->name(),
                   buffer->backend());
  blocks_[index] = &buffer->block();
  port.buffer = std::move(buffer);
  return {};
}

}  // namespace tenon::core
