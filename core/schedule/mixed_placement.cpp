#include "schedule/mixed_placement.hpp"

#include <algorithm>

#include "passes/layout.hpp"
#include "schedule/heft.hpp"

namespace tenon::core {
namespace {

using UnitId = Index<struct UnitTag>;

// A union-find over the model's nodes. Nodes that any proposal fuses end up in the same unit.
class Units {
 public:
  explicit Units(std::span<const Proposal> proposals) {
    IndexedVector<UnitId, size_t> appearances;  // How many leading proposals contain the node.
    for (size_t i = 0; i < proposals.size(); ++i) {
      for (const Node& node : proposals[i].shaped->nodes) {
        const auto [entry, is_new] = ids_.emplace(node.origin.get(), UnitId(parents_.size()));
        if (is_new) parents_.push(appearances.push(0));
        if (appearances[entry->second] == i) ++appearances[entry->second];
      }
    }
    for (const Proposal& proposal : proposals) {
      const Graph& graph = *proposal.shaped;
      for (const std::vector<NodeId>& piece : proposal.estimate.pieces) unite(graph, piece);
      // A node that another proposal lacks was folded into its consumer there, so join the two.
      const Uses uses(graph);
      for (const NodeId id : graph.nodes.ids()) {
        const Node& node = graph.nodes[id];
        if (appearances[ids_[node.origin.get()]] == proposals.size()) continue;
        for (const ValueId output : node.outputs)
          if (output && !uses.consumers[output].empty())
            unite(graph, {id, uses.consumers[output][0]});
      }
    }
  }

  size_t size() const { return parents_.size(); }
  const std::map<const Origin*, UnitId>& members() const { return ids_; }
  UnitId of(const Node& node) { return root(ids_[node.origin.get()]); }
  UnitId root(UnitId id) {
    for (; parents_[id] != id; id = parents_[id]) parents_[id] = parents_[parents_[id]];
    return id;
  }

 private:
  void unite(const Graph& graph, const std::vector<NodeId>& nodes) {
    UnitId whole;
    for (const NodeId id : nodes) {
      if (is_added_transpose(graph.nodes[id])) continue;
      if (!whole) whole = of(graph.nodes[id]);
      parents_[of(graph.nodes[id])] = whole;
    }
  }

  std::map<const Origin*, UnitId> ids_;
  IndexedVector<UnitId, UnitId> parents_;
};

// A unit's time in one proposal. It excludes added transposes, which the simulation adds wherever
// the mixed placement needs them.
struct UnitCost {
  double us = 0;
  BackendId backend;  // Proposal::first if that runs any of the unit; invalid if no kernel does.
};

IndexedVector<UnitId, UnitCost> unit_costs_in(const Proposal& proposal, Units& units) {
  IndexedVector<UnitId, UnitCost> costs(units.size());
  const Graph& graph = *proposal.shaped;
  for (const std::vector<NodeId>& piece : proposal.estimate.pieces) {
    const auto own = std::ranges::find_if(
        piece, [&](NodeId id) { return !is_added_transpose(graph.nodes[id]); });
    if (own == piece.end()) continue;
    UnitCost& cost = costs[units.of(graph.nodes[*own])];
    cost.us += proposal.estimate.node_us[piece[0]];
    if (cost.backend != proposal.first)
      cost.backend = proposal.placed.placement.nodes[*own].backend;
  }
  return costs;
}

// Whether the layout pass changed the channel order of any convolution or pool in the proposal.
bool transposes(const Proposal& proposal) {
  return std::ranges::any_of(proposal.shaped->nodes, [](const Node& node) {
    const bool came_last = without_channel_order(node.origin->op) != node.origin->op;
    return channel_order_of(node) == (came_last ? TENON_CHANNELS_FIRST : TENON_CHANNELS_LAST);
  });
}

std::vector<Group> groups_by_unit(const PlacedGraph& placed, Units& units) {
  Claims claims(units.size());
  for (const NodeId id : placed.graph->nodes.ids())
    if (const Node& node = placed.graph->nodes[id];
        placed.placement.nodes[id].role == Role::kernel && !is_added_transpose(node))
      claims[units.of(node).value()].push_back(id);
  std::erase(claims, std::vector<NodeId>());
  return order_groups(*placed.graph, claims);
}

class Mixer {
 public:
  Mixer(std::span<const Proposal> proposals, const Origins& pinned, const CompileContext& context)
      : proposals_(proposals),
        context_(&context),
        graph_(proposals[0].shaped.get()),
        units_(proposals),
        is_pinned_(units_.size()) {
    for (const auto& [origin, id] : units_.members())
      if (pinned.contains(origin)) is_pinned_[units_.root(id)] = true;
    for (const Proposal& proposal : proposals)
      unit_costs_.push_back(unit_costs_in(proposal, units_));
  }

  Mixture run() && {
    const Assignment assignment = find_assignment(make_workload());
    IndexedVector<UnitId, BackendId> chosen(units_.size());
    for (const JobId job : assignment.ids())
      if (unit_of_job_[job]) chosen[unit_of_job_[job]] = assignment[job];
    put_views_by_readers(chosen);
    Mixture mixture;
    for (const auto& [origin, id] : units_.members())
      if (const UnitId unit = units_.root(id); chosen[unit] && !is_pinned_[unit])
        mixture[origin] = chosen[unit];
    return mixture;
  }

 private:
  Workload make_workload() {
    WorkloadBuilder builder(*graph_, *context_);
    for (const Group& group : groups_by_unit(proposals_[0].placed, units_)) {
      const Node& node = graph_->nodes[group.nodes[0]];
      const Role role = proposals_[0].placed.placement.nodes[group.nodes[0]].role;
      if (role == Role::resolved) continue;
      if (role == Role::alias || is_added_transpose(node)) {
        builder.pass_through(group);
        continue;
      }
      const UnitId unit = role == Role::kernel ? units_.of(node) : UnitId();
      IndexedVector<BackendId, double> us = builder.unsupported_everywhere();
      if (unit) {
        fill_in_times(unit, us);
      } else {
        us[builder.core()] = 0;
      }
      builder.add_job(group, std::move(us));
      unit_of_job_.push(unit);
    }
    Workload workload = std::move(builder).finish();
    for (const Proposal& proposal : proposals_)
      if (Device& device = workload.devices[proposal.first]; device.costs)
        device.transposes =
            context_->backends[proposal.first]->channel_order() != TENON_CHANNELS_AS_IN_MODEL &&
            transposes(proposal);
    return workload;
  }

  // Sets the unit's time on each backend. Its backend in the ordered placement always has one.
  void fill_in_times(UnitId unit, IndexedVector<BackendId, double>& us) const {
    us[unit_costs_[0][unit].backend] = unit_costs_[0][unit].us;
    if (is_pinned_[unit]) return;
    for (size_t i = 1; i < proposals_.size(); ++i) {
      const UnitCost& cost = unit_costs_[i][unit];
      const BackendId first = proposals_[i].first;
      if (cost.us != never && (!cost.backend || cost.backend == first)) us[first] = cost.us;
    }
  }

  // Puts each unassigned node, such as a view, on its consumer's backend. Otherwise another backend
  // could claim it in the middle of a region, which costs two copies.
  void put_views_by_readers(IndexedVector<UnitId, BackendId>& chosen) {
    const Uses uses(*graph_);
    for (size_t index = graph_->nodes.size(); index-- > 0;) {
      const Node& node = graph_->nodes[NodeId(index)];
      BackendId& backend = chosen[units_.of(node)];
      for (const ValueId output : node.outputs)
        if (!backend && output && !uses.consumers[output].empty())
          backend = chosen[units_.of(graph_->nodes[uses.consumers[output][0]])];
    }
  }

  std::span<const Proposal> proposals_;
  const CompileContext* context_;
  const Graph* graph_;
  Units units_;
  IndexedVector<UnitId, bool> is_pinned_;
  std::vector<IndexedVector<UnitId, UnitCost>> unit_costs_;
  IndexedVector<JobId, UnitId> unit_of_job_;  ///< Invalid for a job that the core runs.
};

}  // namespace

Mixture mix(std::span<const Proposal> proposals, const Origins& pinned,
            const CompileContext& context) {
  return Mixer(proposals, pinned, context).run();
}

}  // namespace tenon::core
