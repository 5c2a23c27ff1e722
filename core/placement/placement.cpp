#include "placement/placement.hpp"

#include "ops/catalog.hpp"
#include "shapes/stages.hpp"

namespace tenon::core {
namespace {

bool all_operands(const Graph& graph, const Node& node, bool (TensorType::*test)() const) {
  const auto passes = [&](ValueId id) { return !id || (graph.values[id].type.*test)(); };
  return std::ranges::all_of(node.inputs, passes) && std::ranges::all_of(node.outputs, passes);
}

// Why the backend's traits rule out this node, so that it is not offered. Null if they do not.
const char* unsupported_reason(const BackendContext& backend, const Graph& graph, NodeId id) {
  if (!backend.supports_dynamic_shapes() &&
      !all_operands(graph, graph.nodes[id], &TensorType::is_fixed))
    return "it takes fixed shapes only";
  if (!backend.sizes_outputs() && is_sized_by_kernel(graph, graph.nodes[id]))
    return "it takes no operator whose output is sized while running";
  return nullptr;
}

// Offers a set of nodes to one backend, and records its claims and declines.
class OfferRound {
 public:
  OfferRound(const GraphView& view, BackendId backend, Placement& placement)
      : view_(&view),
        backend_(backend),
        placement_(&placement),
        is_free_(view.graph().nodes.size()),
        reasons_(is_free_.size()) {}

  // Adds the node to the offer, unless the backend is already known not to support it.
  void add(NodeId node, const BackendContext& backend, const Refusals& refusals) {
    const std::string* refusal = refusals.find(view_->graph(), node, backend_);
    const char* reason =
        refusal ? refusal->c_str() : unsupported_reason(backend, view_->graph(), node);
    reasons_[node] = reason && *reason != '\0' ? reason : "it gave no reason";
    if (reason) return;
    offered_.push_back(view_->node(node));
    is_free_[node] = true;
  }

  Result<> run(const BackendContext& backend) {
    const tenon_offer offer{TENON_SIZED(tenon_offer),
                            .node_count = count_of(offered_),
                            .nodes = offered_.data(),
                            .self = this,
                            .is_free = [](void* self, const tenon_node* node) -> int32_t {
                              return of(self).is_free(node);
                            },
                            .claim =
                                [](void* self, const tenon_node* const* nodes, uint32_t count) {
                                  of(self).answer([&] { return of(self).claim({nodes, count}); });
                                },
                            .decline =
                                [](void* self, const tenon_node* node, const char* reason) {
                                  of(self).answer([&] { return of(self).decline(node, reason); });
                                }};
    if (!offered_.empty()) TRY(backend.claim(offer));
    if (status_ != TENON_OK) return failure_from(status_, error_);
    for (const NodeId id : reasons_.ids())
      if (NodePlacement& node = placement_->nodes[id];
          node.role == Role::unplaced && !reasons_[id].empty())
        node.declines.push_back({backend_, std::move(reasons_[id])});
    return {};
  }

 private:
  static OfferRound& of(void* self) { return *static_cast<OfferRound*>(self); }

  // The callbacks of tenon_offer return void, so the first error is stored for run() to report.
  template <class Body>
  void answer(const Body& body) {
    const tenon_sink errors = sink_into(error_);
    if (status_ == TENON_OK) status_ = guard(&errors, body);
  }

  bool is_free(const tenon_node* node) const {
    return node && is_free_.contains(NodeId(node->id)) && is_free_[NodeId(node->id)];
  }

  Result<> claim(std::span<const tenon_node* const> nodes) {
    if (nodes.empty()) return {};
    std::vector<NodeId>& group = placement_->claims.emplace_back();
    for (const tenon_node* node : nodes) {
      if (!is_free(node))
        return fail(TENON_FAILED, "it claimed node '{}', which was not free",
                    node ? node->name : "");
      const NodeId id = group.emplace_back(node->id);
      is_free_[id] = false;
      placement_->nodes[id].role = Role::kernel;
      placement_->nodes[id].backend = backend_;
    }
    std::ranges::sort(group);
    return {};
  }

  Result<> decline(const tenon_node* node, const char* reason) {
    if (is_free(node) && reason && *reason != '\0') reasons_[NodeId(node->id)] = reason;
    return {};
  }

  const GraphView* view_;
  BackendId backend_;
  Placement* placement_;
  IndexedVector<NodeId, bool> is_free_;
  IndexedVector<NodeId, std::string> reasons_;
  std::vector<const tenon_node*> offered_;
  tenon_status status_ = TENON_OK;
  std::string error_;
};

// Whether the node can share its input's memory: a Reinterpret, or a view that changes only shape.
bool can_alias(const Graph& graph, const Node& node) {
  if (kind_of(node.op) != OpKind::view) return false;
  if (node.op == Operator::tenon("Reinterpret")) return true;
  TensorType reshaped = graph.values[node.inputs[0]].type;
  const TensorType& output = graph.values[node.outputs[0]].type;
  reshaped.dims = output.dims;
  return reshaped == output;
}

// Marks the nodes that the core handles itself, and returns the nodes to offer to backends.
std::vector<NodeId> keep_for_core(const Graph& graph, const ShapeFlow& flow, Placement& placement) {
  std::vector<NodeId> offerable;
  for (const NodeId id : graph.nodes.ids()) {
    if (flow.is_resolved[id]) {
      placement.nodes[id].role = Role::resolved;
    } else if (kind_of(graph.nodes[id].op) == OpKind::append) {
      placement.nodes[id].role = Role::append;
    } else if (!flow.depends_on_data[id] && kind_of(graph.nodes[id].op) != OpKind::control &&
               all_operands(graph, graph.nodes[id], &TensorType::is_known)) {
      offerable.push_back(id);
    }
  }
  return offerable;
}

}  // namespace

std::string Refusals::key(const Graph& graph, NodeId node, BackendId backend) {
  std::string key = formatted("{} {:?}", backend.value(), graph.nodes[node].name);
  const std::vector<ValueId>& outputs = graph.nodes[node].outputs;
  return !outputs.empty() && outputs[0] ? key + graph.values[outputs[0]].name : key;
}

const std::string* Refusals::find(const Graph& graph, NodeId node, BackendId backend) const {
  const auto found = reasons_.empty() ? reasons_.end() : reasons_.find(key(graph, node, backend));
  return found == reasons_.end() ? nullptr : &found->second;
}

Result<Placement> place(const GraphView& view, const ShapeFlow& flow, const Backends& backends,
                        const Refusals& refusals, const Preferences& preferences,
                        size_t max_attempts) {
  const Graph& graph = view.graph();
  Placement placement{IndexedVector<NodeId, NodePlacement>(graph.nodes.size())};
  const std::vector<NodeId> offerable = keep_for_core(graph, flow, placement);

  // Go through the backends twice: a rule may prefer a late backend, and if that one declines, the
  // node falls back to an earlier one.
  max_attempts = std::min(max_attempts, backends.size());
  for (size_t sweep = 0; sweep < 2 * backends.size(); ++sweep) {
    const BackendId backend(sweep % backends.size());
    std::vector<NodeId> due;
    for (const NodeId id : offerable) {
      const NodePlacement& node = placement.nodes[id];
      const size_t attempt = node.declines.size();
      // A view that its first backend declines becomes an alias, which is free, so do not retry it.
      if (node.role == Role::unplaced && attempt < max_attempts &&
          preferences[id].for_attempt(attempt) == backend &&
          (attempt == 0 || !can_alias(graph, graph.nodes[id])))
        due.push_back(id);
    }
    if (due.empty()) continue;
    OfferRound round(view, backend, placement);
    for (const NodeId id : due) round.add(id, *backends[backend], refusals);
    TRY(with_context(round.run(*backends[backend]), "backend '{}'", backends[backend]->name()));
  }
  for (const NodeId id : offerable) {
    NodePlacement& node = placement.nodes[id];
    const Preference& preference = preferences[id];
    if (node.role == Role::unplaced && can_alias(graph, graph.nodes[id])) {
      node = {Role::alias};
    } else if (preference.is_binding || node.backend == preference.backend) {
      node.first = preference.backend;
      node.chosen_by = preference.chosen_by;
    }
  }
  return placement;
}

}  // namespace tenon::core
