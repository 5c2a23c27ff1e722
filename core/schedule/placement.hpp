// The ordered scheduler: each backend in turn claims what the earlier ones left.
#pragma once

#include "ir/views.hpp"
#include "registry/backend_context.hpp"
#include "schedule/shape_flow.hpp"

namespace tenon::core {

/// In order of preference.
using BackendId = Index<struct BackendTag>;
using Backends = IndexedVector<BackendId, const BackendContext*>;

/// Nodes that a backend claimed but then could not make or specialise a kernel for, and why. They
/// are known by name, so that a refusal still holds after the passes have run again.
class Refusals {
 public:
  void add(const Graph& graph, NodeId node, BackendId backend, const std::string& reason) {
    reasons_.emplace(key(graph, node, backend), reason);
  }
  /// Null if the backend has not refused the node.
  const std::string* find(const Graph& graph, NodeId node, BackendId backend) const;
  size_t size() const { return reasons_.size(); }

 private:
  static std::string key(const Graph& graph, NodeId node, BackendId backend);
  std::map<std::string, std::string> reasons_;
};

enum class Role {
  unplaced,
  kernel,
  alias,     ///< A view that no backend claimed: its output shares its input's bytes.
  append,    ///< Done by the executor.
  resolved,  ///< Evaluated while planning.
};

struct Decline {
  BackendId backend;
  std::string reason;
};

struct NodePlacement {
  Role role = Role::unplaced;
  BackendId backend;
  std::vector<Decline> declines;  ///< From each backend before that one.

  bool fell_back() const { return role == Role::kernel && backend != BackendId(0); }
};

struct Placement {
  IndexedVector<NodeId, NodePlacement> nodes;
  std::vector<std::vector<NodeId>> claims;  ///< Each is sorted.
};

/// Nodes that no backend takes are left unplaced; that is not yet an error.
[[nodiscard]] Result<Placement> place(const GraphView& view, const ShapeFlow& flow,
                                      const Backends& backends, const Refusals& refusals);

}  // namespace tenon::core
