#include "placement/prepare.hpp"

#include <set>

#include "passes/batched_transposes.hpp"
#include "passes/decompose.hpp"
#include "passes/layout.hpp"
#include "passes/operator_fusion.hpp"
#include "passes/qdq.hpp"

namespace tenon::core {
namespace {

using Origins = std::set<const Origin*>;

class Preparation {
 public:
  Preparation(const CompileContext& environment, const Refusals& refusals, const Prefer& prefer)
      : environment_(&environment), refusals_(&refusals), prefer_(&prefer) {}

  Result<Graph> run(const Graph& source) const {
    TRY_ASSIGN(Graph graph, simplify(source));
    if (!environment_->unoptimized) {
      TRY_ASSIGN(graph, recognize(std::move(graph)));
      TRY_ASSIGN(graph, merge_batched_transposes(graph));
      for (size_t turn = 0; turn < environment_->backends.size(); ++turn) TRY(lay_out(graph, turn));
    }
    return dequantize_declined(std::move(graph));
  }

 private:
  Result<Placement> try_placing(const Graph& graph, size_t turns = SIZE_MAX) const {
    if (turns == 0) return Placement{IndexedVector<NodeId, NodePlacement>(graph.nodes.size())};
    return place(GraphView(graph), ShapeFlow(graph), environment_->backends, *refusals_,
                 preferences_of(graph, *prefer_), turns);
  }

  // Decomposes what the first `turns` backends leave. That gives simpler operators, so this ends.
  Result<Graph> simplify(const Graph& graph,
                         DequantizedWeights weights = DequantizedWeights::read_constant,
                         size_t turns = SIZE_MAX) const {
    TRY_ASSIGN(Graph folded, environment_->unoptimized
                                 ? graph
                                 : fold_all(graph, environment_->evaluate, weights));
    std::vector<NodeId> composites;
    for (const NodeId id : folded.nodes.ids())
      if (can_decompose(folded, id)) composites.push_back(id);
    if (composites.empty()) return folded;
    TRY_ASSIGN(const Placement placement, try_placing(folded, turns));
    TRY_ASSIGN(const auto fitting, fitting_in_parts(folded, composites, placement, weights));
    std::erase_if(composites, [&](NodeId id) {
      return placement.nodes[id].role == Role::kernel &&
             !fitting.contains(folded.nodes[id].origin.get());
    });
    if (composites.empty()) return folded;
    TRY_ASSIGN(const Graph expanded, decompose(folded, composites));
    return simplify(expanded, weights, turns);
  }

  // The composites that a rule or a scheduler has meant for a backend which takes only their parts,
  // while another would take them whole.
  Result<Origins> fitting_in_parts(const Graph& graph, std::vector<NodeId> composites,
                                   const Placement& placement, DequantizedWeights weights) const {
    std::erase_if(composites, [&](NodeId id) {
      const NodePlacement& whole = placement.nodes[id];
      return whole.role != Role::kernel || whole.declines.empty() ||
             (*prefer_)(graph.nodes[id]).chosen_by.empty();
    });
    Origins fitting;
    for (const NodeId id : composites) fitting.insert(graph.nodes[id].origin.get());
    if (fitting.empty()) return fitting;
    TRY_ASSIGN(const Graph expanded, decompose(graph, composites));
    TRY_ASSIGN(const Graph parts, simplify(expanded, weights, 1));
    TRY_ASSIGN(const Placement first_turn, try_placing(parts, 1));
    for (const NodeId id : parts.nodes.ids())
      if (first_turn.nodes[id].role == Role::unplaced) fitting.erase(parts.nodes[id].origin.get());
    return fitting;
  }

  // A backend that lacks these operators may well run their formulas, so the first one decides.
  Result<Graph> recognize(Graph graph) const {
    Origins declined;
    const auto may_merge = [&](NodeId part, NodeId last) {
      return (*prefer_)(graph.nodes[part]).backend == (*prefer_)(graph.nodes[last]).backend &&
             !declined.contains(graph.nodes[last].origin.get());
    };
    TRY_ASSIGN(std::optional<Graph> whole, fuse_operators(graph, may_merge));
    if (!whole) return graph;
    TRY_ASSIGN(const Placement placement, try_placing(*whole, 1));
    for (const NodeId id : whole->nodes.ids())
      if (is_fusion_target(whole->nodes[id].op) && placement.nodes[id].role != Role::kernel)
        declined.insert(whole->nodes[id].origin.get());
    if (!declined.empty()) {
      TRY_ASSIGN(whole, fuse_operators(graph, may_merge));
    }
    return whole ? std::move(*whole) : std::move(graph);
  }

  // Gives the nodes that `turn` backends have declined the channel order of their next one.
  Result<> lay_out(Graph& graph, size_t turn) const {
    ChannelOrders orders;
    for (const Node& node : graph.nodes)
      orders.push(environment_->backends[(*prefer_)(node).in_turn(turn)]->channel_order());
    const auto changes_nothing = [&orders] {
      return std::ranges::all_of(orders, [](const std::optional<tenon_channel_order>& order) {
        return !order || order == TENON_CHANNELS_AS_IN_MODEL;
      });
    };
    if (changes_nothing()) return {};
    TRY_ASSIGN(const Placement placement, try_placing(graph, turn));
    for (const NodeId id : graph.nodes.ids())
      if (placement.nodes[id].role == Role::kernel) orders[id].reset();
    if (changes_nothing()) return {};
    TRY_ASSIGN(const Graph laid_out, choose_layout(graph, orders));
    TRY_ASSIGN(graph, simplify(laid_out));
    return {};
  }

  // This comes last, since a backend may take a quantised node in its own channel order only.
  Result<Graph> dequantize_declined(Graph graph) const {
    std::vector<NodeId> nodes;
    for (const NodeId id : graph.nodes.ids())
      if (can_dequantize(graph, id)) nodes.push_back(id);
    if (nodes.empty()) return graph;
    TRY_ASSIGN(const Placement placement, try_placing(graph));
    std::erase_if(nodes, [&](NodeId id) {
      return placement.nodes[id].role != Role::unplaced || placement.nodes[id].declines.empty();
    });
    if (nodes.empty()) return graph;
    TRY_ASSIGN(const Graph expanded, decompose(graph, nodes));
    return simplify(expanded, DequantizedWeights::stay);
  }

  const CompileContext* environment_;
  const Refusals* refusals_;
  const Prefer* prefer_;
};

}  // namespace

Preferences preferences_of(const Graph& graph, const Prefer& prefer) {
  Preferences preferences;
  for (const Node& node : graph.nodes) preferences.push(prefer(node));
  return preferences;
}

Result<Graph> prepare_graph(const Graph& graph, const CompileContext& environment,
                            const Refusals& refusals, const Prefer& prefer) {
  return Preparation(environment, refusals, prefer).run(graph);
}

}  // namespace tenon::core
