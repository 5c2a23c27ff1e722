#include "placement/regions.hpp"

#include "ops/catalog.hpp"

namespace tenon::core {
namespace {

using Label = std::pair<NodeId, NodeId>;

// Splits each region so that nodes with the same label stay together. Other claims stay whole.
Claims cut_by(const IndexedVector<NodeId, Label>& labels, const Placement& placement,
              const Backends& backends) {
  Claims claims;
  for (const std::vector<NodeId>& claim : placement.claims) {
    const bool is_region = backends[placement.nodes[claim[0]].backend]->claims_regions();
    std::map<Label, size_t> parts;
    for (const NodeId id : claim) {
      const auto [part, is_new] = parts.emplace(is_region ? labels[id] : Label(), claims.size());
      if (is_new) claims.emplace_back();
      claims[part->second].push_back(id);
    }
  }
  return claims;
}

// For an elementwise node that is the only consumer of its one non-constant input, returns that
// input's producer. Otherwise returns an invalid id.
NodeId sole_source(const Graph& graph, const Uses& uses, const Node& node) {
  const ValueId source = node.input(0);
  const auto is_constant = [&](ValueId id) { return !id || graph.values[id].data; };
  const bool follows = kind_of(node.op) == OpKind::elementwise &&
                       uses.consumers[source].size() == 1 &&
                       std::all_of(node.inputs.begin() + 1, node.inputs.end(), is_constant);
  return follows ? graph.values[source].producer : NodeId();
}

}  // namespace

Claims split_into_pieces(const Graph& graph, const Placement& placement, const Backends& backends) {
  const Uses uses(graph);
  IndexedVector<NodeId, Label> labels(graph.nodes.size());
  for (const NodeId id : graph.nodes.ids()) {
    const NodeId source = sole_source(graph, uses, graph.nodes[id]);
    labels[id].first = source ? labels[source].first : id;
  }
  return cut_by(labels, placement, backends);
}

// Labels each node with the nearest upstream and downstream nodes at a backend boundary. A node
// inherits each half from its neighbours on that side, if they agree and share its backend;
// otherwise that half is the node itself.
Claims cut_at_crossings(const Graph& graph, const Placement& placement, const Backends& backends) {
  const Uses uses(graph);
  IndexedVector<NodeId, Label> labels(graph.nodes.size());
  const auto inherit = [&](NodeId id, std::span<const NodeId> neighbours, NodeId Label::* side) {
    for (const NodeId other : neighbours) {
      const bool agrees = placement.nodes[other].backend == placement.nodes[id].backend &&
                          labels[other].*side == labels[neighbours[0]].*side;
      labels[id].*side = agrees ? labels[other].*side : id;
      if (!agrees) return;
    }
  };
  for (const NodeId id : graph.nodes.ids()) {
    std::vector<NodeId> producers;
    for (const ValueId input : graph.nodes[id].inputs)
      if (input && graph.values[input].producer) producers.push_back(graph.values[input].producer);
    inherit(id, producers, &Label::first);
  }
  for (size_t index = graph.nodes.size(); index-- > 0;) {
    std::vector<NodeId> readers;
    for (const ValueId output : graph.nodes[NodeId(index)].outputs)
      if (output) std::ranges::copy(uses.consumers[output], std::back_inserter(readers));
    inherit(NodeId(index), readers, &Label::second);
  }
  return cut_by(labels, placement, backends);
}

}  // namespace tenon::core
