#pragma once

#include "placement/placement.hpp"
#include "session/runtime.hpp"

namespace tenon::core {

/// Owns a session's backend contexts, one for each backend that it uses.
class Contexts {
 public:
  explicit Contexts(Runtime& runtime) : runtime_(&runtime) {}

  /// The named backends, or the default ones if there are no names.
  [[nodiscard]] Result<Backends> configured(std::vector<std::string> names);

  /// Those on which constants are evaluated: the backends whose manifests offer that, then the
  /// configured ones that work in host memory. One that cannot be loaded is logged and left out.
  Backends for_folding(const Backends& configured);

 private:
  Result<const BackendContext*> get(const std::string& name);

  Runtime* runtime_;
  std::vector<std::unique_ptr<BackendContext>> contexts_;
};

}  // namespace tenon::core
