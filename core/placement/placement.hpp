// Graph partitioning: each node is offered to its preferred backend, then to the others in order.
#pragma once

#include "ir/views.hpp"
#include "registry/backend_context.hpp"
#include "shapes/shape_flow.hpp"

namespace tenon::core {

/// An index into a session's backends, which are in order of preference.
using BackendId = Index<struct BackendTag>;
using Backends = IndexedVector<BackendId, const BackendContext*>;

/// Nodes that a backend claimed but then failed to create or specialise a kernel for, with the
/// reasons. They are keyed by name, so that they still match after the passes have run again.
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
  append,    ///< Appends to state, such as a KV cache. The core does this itself.
  resolved,  ///< A shape computation, evaluated once per plan instead of in every run.
};

struct Decline {
  BackendId backend;
  std::string reason;
};

struct NodePlacement {
  Role role = Role::unplaced;
  BackendId backend;
  std::vector<Decline> declines;  ///< From the backends that were asked before `backend`.
  BackendId first{0};             ///< The node's preferred backend.
  /// What chose `first`, such as "rule for operator Conv" or "heft". Empty for the default order.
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
  bool is_binding = false;  ///< If set, running on another backend counts as a fallback.

  /// The backend to ask after `attempt` others have declined.
  BackendId for_attempt(size_t attempt) const {
    return attempt == 0 ? backend : BackendId(attempt <= backend.value() ? attempt - 1 : attempt);
  }
};
using Preferences = IndexedVector<NodeId, Preference>;

/// Offers each node to at most `max_attempts` backends. A node that none claims is left unplaced,
/// for check_placement to report.
[[nodiscard]] Result<Placement> place(const GraphView& view, const ShapeFlow& flow,
                                      const Backends& backends, const Refusals& refusals,
                                      const Preferences& preferences,
                                      size_t max_attempts = SIZE_MAX);

}  // namespace tenon::core
