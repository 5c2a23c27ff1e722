// Placing nodes: each is offered to its first backend, and then to the others in their order.
#pragma once

#include "ir/views.hpp"
#include "registry/backend_context.hpp"
#include "shapes/shape_flow.hpp"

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
  std::vector<Decline> declines;  ///< From each backend that was asked before that one.
  BackendId first{0};             ///< The backend that the node was meant for.
  /// What put `first` first, such as "rule for operator Conv" or "heft". Empty: the backend order.
  std::string chosen_by;

  bool fell_back() const { return role == Role::kernel && backend != first; }
};

struct Placement {
  IndexedVector<NodeId, NodePlacement> nodes;
  std::vector<std::vector<NodeId>> claims;  ///< Each is sorted.
};

/// The backend that a node is offered to first.
struct Preference {
  BackendId backend{0};
  std::string_view chosen_by;
  bool is_binding = false;  ///< If not, and the backend declines, the node never had a preference.

  /// The backend that is asked after `turn` others have declined.
  BackendId for_attempt(size_t attempt) const {
    return attempt == 0 ? backend : BackendId(attempt <= backend.value() ? attempt - 1 : attempt);
  }
};
using Preferences = IndexedVector<NodeId, Preference>;

/// Offers each node to `turns` backends at most. Nodes that none of them takes are left unplaced;
/// that is not yet an error.
[[nodiscard]] Result<Placement> place(const GraphView& view, const ShapeFlow& flow,
                                      const Backends& backends, const Refusals& refusals,
                                      const Preferences& preferences,
                                      size_t max_attempts = SIZE_MAX);

}  // namespace tenon::core
