#include "placement/groups.hpp"

#include <set>

#include "ir/printer.hpp"

namespace tenon::core {
namespace {

using ClaimId = Index<struct ClaimTag>;

// Sorts claims topologically with Kahn's algorithm. Among ready claims it picks the one whose last
// node is earliest, which stays close to the graph's own order.
class Ordering {
 public:
  Ordering(const Graph& graph, const std::vector<std::vector<NodeId>>& claims)
      : graph_(&graph), uses_(graph), claim_of_(graph.nodes.size()), is_done_(graph.nodes.size()) {
    for (const auto& nodes : claims) add_claim(nodes);
    for (const NodeId node : graph.nodes.ids())
      if (!claim_of_[node]) add_claim({node});
    for (const ClaimId claim : claims_.ids()) count_pending(claim);
  }

  std::vector<Group> run() && {
    for (const NodeId node : graph_->nodes.ids()) {
      while (!is_done_[node] && is_exit(node)) {
        if (ready_.empty()) split(claim_of_[node]);
        emit(claim_of_[ready_.extract(ready_.begin()).value()]);
      }
    }
    return std::move(groups_);
  }

 private:
  struct Claim {
    std::vector<NodeId> nodes;
    size_t pending = 0;  ///< The inputs that other claims have not produced yet.
  };

  ClaimId add_claim(std::vector<NodeId> nodes) {
    for (const NodeId node : nodes) claim_of_[node] = ClaimId(claims_.size());
    return claims_.push({std::move(nodes)});
  }

  // Whether the node ends its claim, or another claim reads its result. Only such a node can hold
  // up the order, so a claim with no other exit than its last node is never split.
  bool is_exit(NodeId node) const {
    const auto is_outside = [&](NodeId reader) { return claim_of_[reader] != claim_of_[node]; };
    return node == claims_[claim_of_[node]].nodes.back() ||
           std::ranges::any_of(graph_->nodes[node].outputs, [&](ValueId output) {
             return output && std::ranges::any_of(uses_.consumers[output], is_outside);
           });
  }

  size_t pending_inputs(NodeId node, ClaimId inside) const {
    return std::ranges::count_if(graph_->nodes[node].inputs, [&](ValueId input) {
      const NodeId producer = input ? graph_->values[input].producer : NodeId();
      return producer && !is_done_[producer] && claim_of_[producer] != inside;
    });
  }

  void count_pending(ClaimId id) {
    Claim& claim = claims_[id];
    claim.pending = 0;
    for (const NodeId node : claim.nodes) claim.pending += pending_inputs(node, id);
    if (claim.pending == 0) ready_.insert(claim.nodes.back());
  }

  // Breaks a cycle by moving the nodes that can run now into a new claim. There is at least one,
  // because this claim holds the graph's first unfinished exit.
  void split(ClaimId id) {
    const ClaimId head = add_claim({});
    std::vector<NodeId> rest;
    for (const NodeId node : claims_[id].nodes) {
      const bool can_run = pending_inputs(node, head) == 0;
      (can_run ? claims_[head].nodes : rest).push_back(node);
      if (can_run) claim_of_[node] = head;
    }
    claims_[id].nodes = std::move(rest);
    count_pending(head);
    count_pending(id);
  }

  void emit(ClaimId id) {
    Group& group = groups_.emplace_back(Group{claims_[id].nodes});
    for (const NodeId node : group.nodes) {
      is_done_[node] = true;
      for (const ValueId input : graph_->nodes[node].inputs) {
        const NodeId producer = input ? graph_->values[input].producer : NodeId();
        if (!producer || claim_of_[producer] != id) group.inputs.push_back(input);
      }
      for (const ValueId output : graph_->nodes[node].outputs)
        if (!output || notify_consumers(output, id)) group.outputs.push_back(output);
    }
  }

  // Marks the value as produced. Returns false if it is used only inside its own claim.
  bool notify_consumers(ValueId value, ClaimId producer) {
    bool leaves = uses_.is_output[value] || uses_.consumers[value].empty();
    for (const NodeId consumer : uses_.consumers[value]) {
      if (claim_of_[consumer] == producer) continue;
      leaves = true;
      if (Claim& reader = claims_[claim_of_[consumer]]; --reader.pending == 0)
        ready_.insert(reader.nodes.back());
    }
    return leaves;
  }

  const Graph* graph_;
  Uses uses_;
  IndexedVector<ClaimId, Claim> claims_;
  IndexedVector<NodeId, ClaimId> claim_of_;
  IndexedVector<NodeId, bool> is_done_;
  std::set<NodeId> ready_;  ///< The last node of each claim whose inputs are all produced.
  std::vector<Group> groups_;
};

}  // namespace

std::vector<Group> order_groups(const Graph& graph,
                                const std::vector<std::vector<NodeId>>& claims) {
  return Ordering(graph, claims).run();
}

std::string describe(const Graph& graph, const Group& group, const BackendContext& backend) {
  return formatted("{} on backend '{}'", describe(graph.nodes[group.nodes.front()]),
                   backend.name());
}

}  // namespace tenon::core
