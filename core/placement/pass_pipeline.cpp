#include "placement/pass_pipeline.hpp"

#include <algorithm>
#include <set>

#include "passes/batched_transposes.hpp"
#include "passes/decompose.hpp"
#include "passes/layout.hpp"
#include "passes/operator_fusion.hpp"
#include "passes/qdq.hpp"
#include "passes/transformer_fusion.hpp"
#include "passes/widen_floats.hpp"
#include "placement/weight_casts.hpp"

namespace tenon::core {
namespace {

using Origins = std::set<const Origin*>;

class Preparation {
 public:
  Preparation(const CompileContext& context, const Refusals& refusals, const Prefer& prefer)
      : context_(&context), refusals_(&refusals), prefer_(&prefer) {}

  Result<Graph> run(const Graph& source) const {
    if (!computes_in_16_bits(source) ||
        std::ranges::none_of(context_->backends, &BackendContext::prefers_float32))
      return run_sparing_weights(source);
    TRY_ASSIGN(const Origins claimed, claimed_in_16_bits(source));
    TRY_ASSIGN(const Graph widened, widen_floats(source, [&](const Node& node) {
                 return claimed.contains(node.origin.get());
               }));
    return run_sparing_weights(widened);
  }

 private:
  // Runs the passes with the Casts of 16-bit weights left in. If the first backend does not fuse
  // some of those, it runs them again and folds these.
  Result<Graph> run_sparing_weights(const Graph& source) const {
    const auto goes_elsewhere = [&](const Node& node) {
      return (*prefer_)(node).backend != BackendId(0);
    };
    if (context_->unoptimized || !context_->backends[BackendId(0)]->fuses_weight_casts() ||
        !has_widening_casts(source) || std::ranges::any_of(source.nodes, goes_elsewhere))
      return run_passes(source);
    const auto run_folding = [&](Fingerprints folded) {
      CompileContext context = *context_;
      context.evaluate = keeping_weight_casts(context.evaluate, std::move(folded));
      return Preparation(context, *refusals_, *prefer_).run_passes(source);
    };
    TRY_ASSIGN(Graph graph, run_folding({}));
    TRY_ASSIGN(const Placement placement, try_placing(graph, 1));
    Fingerprints unfused = unfused_weight_casts(graph, placement);
    return unfused.empty() ? std::move(graph) : run_folding(std::move(unfused));
  }

  Result<Graph> run_passes(const Graph& source) const {
    TRY_ASSIGN(Graph graph, simplify(source));
    if (!context_->unoptimized) {
      TRY_ASSIGN(graph, fuse(std::move(graph), fuse_operators));
      TRY_ASSIGN(graph, fuse(std::move(graph), fuse_transformer_operators));
      TRY_ASSIGN(graph, merge_batched_transposes(std::move(graph)));
      for (size_t attempt = 0; attempt < context_->backends.size(); ++attempt)
        TRY(assign_layouts(graph, attempt));
    }
    return dequantize_declined(std::move(graph));
  }

  // Finds the nodes that go, as the model has them, to a backend that does not prefer float32.
  Result<Origins> claimed_in_16_bits(const Graph& source) const {
    Origins claimed;
    if (std::ranges::all_of(context_->backends, &BackendContext::prefers_float32)) return claimed;
    TRY_ASSIGN(const Graph graph, run_passes(source));
    TRY_ASSIGN(const Placement placement, try_placing(graph));
    for (const NodeId id : graph.nodes.ids())
      if (const NodePlacement& placed = placement.nodes[id];
          placed.role == Role::kernel && !context_->backends[placed.backend]->prefers_float32())
        claimed.insert(graph.nodes[id].origin.get());
    return claimed;
  }

  Result<Placement> try_placing(const Graph& graph, size_t max_attempts = SIZE_MAX) const {
    if (max_attempts == 0)
      return Placement{IndexedVector<NodeId, NodePlacement>(graph.nodes.size())};
    return place(GraphView(graph), ShapeFlow(graph), context_->backends, *refusals_,
                 preferences_of(graph, *prefer_), max_attempts);
  }

  // Folds constants, then decomposes the composite operators that the first `max_attempts` backends
  // do not claim, and repeats. That terminates, because the parts are always simpler.
  Result<Graph> simplify(const Graph& graph,
                         DequantizedWeights weights = DequantizedWeights::read_constant,
                         size_t max_attempts = SIZE_MAX) const {
    TRY_ASSIGN(Graph folded,
               context_->unoptimized ? graph : fold_all(graph, context_->evaluate, weights));
    std::vector<NodeId> composites;
    for (const NodeId id : folded.nodes.ids())
      if (can_decompose(folded, id)) composites.push_back(id);
    if (composites.empty()) return folded;
    TRY_ASSIGN(const Placement placement, try_placing(folded, max_attempts));
    TRY_ASSIGN(const auto to_decompose, better_decomposed(folded, composites, placement, weights));
    std::erase_if(composites, [&](NodeId id) {
      return placement.nodes[id].role == Role::kernel &&
             !to_decompose.contains(folded.nodes[id].origin.get());
    });
    if (composites.empty()) return folded;
    TRY_ASSIGN(const Graph expanded, decompose(folded, composites));
    return simplify(expanded, weights, max_attempts);
  }

  // Finds composite operators that fell back from the backend that a rule or HEFT chose, although
  // that backend supports all of their parts.
  Result<Origins> better_decomposed(const Graph& graph, std::vector<NodeId> composites,
                                    const Placement& placement, DequantizedWeights weights) const {
    std::erase_if(composites, [&](NodeId id) {
      const NodePlacement& whole = placement.nodes[id];
      return whole.role != Role::kernel || whole.declines.empty() ||
             (*prefer_)(graph.nodes[id]).chosen_by.empty();
    });
    Origins to_decompose;
    for (const NodeId id : composites) to_decompose.insert(graph.nodes[id].origin.get());
    if (to_decompose.empty()) return to_decompose;
    TRY_ASSIGN(const Graph expanded, decompose(graph, composites));
    TRY_ASSIGN(const Graph parts, simplify(expanded, weights, 1));
    TRY_ASSIGN(const Placement first_attempt, try_placing(parts, 1));
    for (const NodeId id : parts.nodes.ids())
      if (first_attempt.nodes[id].role == Role::unplaced)
        to_decompose.erase(parts.nodes[id].origin.get());
    return to_decompose;
  }

  // The nodes that their preferred backend fuses with others into a kernel of its own. It gains
  // nothing from being given attention as one operator if it has fused the Softmax.
  std::set<NodeId> in_fused_kernels(const Graph& graph) const {
    std::set<NodeId> nodes;
    const Placement placement = try_placing(graph, 1).value_or(Placement());
    for (const std::vector<NodeId>& claim : placement.claims)
      if (claim.size() > 1 &&
          !context_->backends[placement.nodes[claim[0]].backend]->claims_regions())
        nodes.insert(claim.begin(), claim.end());
    return nodes;
  }

  // Fuses patterns such as Gelu and LayerNorm, but only where the preferred backend claims the
  // fused operator, since it may support the unfused nodes instead.
  Result<Graph> fuse(Graph graph, decltype(&fuse_operators) pass) const {
    Origins declined;
    std::optional<std::set<NodeId>> fused_softmaxes;
    const auto may_merge = [&](NodeId part, NodeId last) {
      if (graph.nodes[part].op.name == "Softmax") {
        if (!fused_softmaxes) fused_softmaxes = in_fused_kernels(graph);
        if (fused_softmaxes->contains(part)) return false;
      }
      return (*prefer_)(graph.nodes[part]).backend == (*prefer_)(graph.nodes[last]).backend &&
             !declined.contains(graph.nodes[last].origin.get());
    };
    // Giving up one fusion can uncover another among its parts.
    while (true) {
      TRY_ASSIGN(std::optional<Graph> whole, pass(graph, may_merge));
      if (!whole) return graph;
      TRY_ASSIGN(const Placement placement, try_placing(*whole, 1));
      const size_t known = declined.size();
      for (const NodeId id : whole->nodes.ids())
        if (is_fusion_target(whole->nodes[id].op) && placement.nodes[id].role != Role::kernel)
          declined.insert(whole->nodes[id].origin.get());
      if (declined.size() == known) return std::move(*whole);
    }
  }

  // Converts the nodes that `attempt` backends have declined to their next backend's channel order.
  Result<> assign_layouts(Graph& graph, size_t attempt) const {
    ChannelOrders orders;
    for (const Node& node : graph.nodes)
      orders.push(context_->backends[(*prefer_)(node).for_attempt(attempt)]->channel_order());
    // The pass starts from a Transpose, or from a node that is in the other channel order.
    const auto changes_nothing = [&] {
      for (const NodeId id : graph.nodes.ids()) {
        const tenon_channel_order wanted = orders[id].value_or(TENON_CHANNELS_AS_IN_MODEL);
        if (wanted == TENON_CHANNELS_AS_IN_MODEL) continue;
        const tenon_channel_order own = channel_order_of(graph.nodes[id]);
        if (graph.nodes[id].op.name == "Transpose" ||
            (own != TENON_CHANNELS_AS_IN_MODEL && own != wanted))
          return false;
      }
      return true;
    };
    if (changes_nothing()) return {};
    TRY_ASSIGN(const Placement placement, try_placing(graph, attempt));
    for (const NodeId id : graph.nodes.ids())
      if (placement.nodes[id].role == Role::kernel) orders[id].reset();
    if (changes_nothing()) return {};
    TRY_ASSIGN(const Graph laid_out, choose_layout(graph, orders));
    TRY_ASSIGN(graph, simplify(laid_out));
    return {};
  }

  // Runs quantised nodes that no backend claims in float. This must follow the layout pass, since a
  // backend may claim a quantised node only in its own channel order.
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

  const CompileContext* context_;
  const Refusals* refusals_;
  const Prefer* prefer_;
};

}  // namespace

Preferences preferences_of(const Graph& graph, const Prefer& prefer) {
  Preferences preferences;
  for (const Node& node : graph.nodes) preferences.push(prefer(node));
  return preferences;
}

Result<Graph> prepare_graph(const Graph& graph, const CompileContext& context,
                            const Refusals& refusals, const Prefer& prefer) {
  return Preparation(context, refusals, prefer).run(graph);
}

}  // namespace tenon::core
