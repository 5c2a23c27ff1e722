#include "schedule/scheduler.hpp"

#include <algorithm>

#include "build_options.hpp"
#include "passes/layout.hpp"
#include "placement/policy.hpp"
#include "schedule/mixed_placement.hpp"

namespace tenon::core {
namespace {

constexpr std::string_view heft_label = "heft";
constexpr std::string_view keeps_ordered_prefix = "heft keeps the ordered placement: ";

// Measurements are noisy, so a placement must beat a simpler one by both of these margins.
constexpr double clear_gain = 0.1;
constexpr double clear_gain_us = 5;
// Costs are estimated with dynamic dimensions set to 1, and checked again with them set to this.
constexpr double large_dynamic_size = 64;

bool is_clearly_faster(const Proposal& proposal, const Proposal& plainer) {
  const double us = plainer.estimate.us;
  return proposal.estimate.us <= std::min(us * (1 - clear_gain), us - clear_gain_us);
}

std::string duration_text(double us) {
  return us < 1000 ? rounded(us, 1) + " us" : rounded(us / 1000, 2) + " ms";
}

// Restores the ordered placement's record, including any fallback, for each node that stayed on the
// same backend. Returns how many nodes moved.
size_t restore_unmoved(const PlacedGraph& ordered, PlacedGraph& moved) {
  using Key = std::tuple<const Origin*, std::string, BackendId>;
  const auto key_of = [](const PlacedGraph& placed, NodeId id) {
    const Node& node = placed.graph->nodes[id];
    return Key(node.origin.get(), node.op.name, placed.placement.nodes[id].backend);
  };
  std::map<Key, NodeId> before;
  for (const NodeId id : ordered.graph->nodes.ids()) before[key_of(ordered, id)] = id;
  size_t others = 0;
  for (const NodeId id : moved.graph->nodes.ids()) {
    NodePlacement& now = moved.placement.nodes[id];
    if (const auto found = before.find(key_of(moved, id)); found == before.end()) {
      ++others;
    } else if (now.role == Role::kernel) {
      now = ordered.placement.nodes[found->second];
    }
  }
  return others;
}

std::string describe_missing_cost(const CostEstimate& estimate) {
  if (!estimate.is_only_size_missing)
    return formatted("the cost table has no time for {}; profile this model",
                     estimate.missing_kernel);
  return formatted(
      "the cost table has times for {} at far smaller sizes only; profile with --shape at the "
      "sizes that matter",
      estimate.missing_kernel);
}

// The nodes that have a rule, and those that are fused with them.
Origins pinned_by_rules(const Proposal& ordered) {
  const Graph& graph = *ordered.placed.graph;
  Origins pinned;
  for (std::vector<NodeId> piece : ordered.estimate.pieces) {
    std::erase_if(piece, [&](NodeId id) { return is_added_transpose(graph.nodes[id]); });
    const auto has_rule = [&](NodeId id) {
      return !ordered.placed.placement.nodes[id].chosen_by.empty();
    };
    if (std::ranges::none_of(piece, has_rule)) continue;
    for (const NodeId id : piece) pinned.insert(graph.nodes[id].origin.get());
  }
  return pinned;
}

class Heft {
 public:
  Heft(Graph source, const CompileContext& context, const Refusals& refusals)
      : source_(std::move(source)), context_(&context), refusals_(&refusals) {}

  Result<PlacedGraph> improve(PlacedGraph ordered) && {
    const Policy& policy = *context_->policy;
    if (!policy.table_problem.empty()) return give_up(std::move(ordered), policy.table_problem);
    is_dynamic_ = std::ranges::any_of(ordered.graph->values,
                                      [](const Value& value) { return !value.type.is_fixed(); });
    proposals_.emplace_back(std::move(ordered), BackendId(0), *context_);
    if (const CostEstimate& estimate = proposals_[0].estimate; !estimate.missing_kernel.empty())
      return give_up(std::move(proposals_[0].placed), describe_missing_cost(estimate));
    if (is_dynamic_) {
      const CostEstimate large = when_large(proposals_[0]);
      // Give up only for dynamic inputs: data-dependent shapes cannot be profiled at other sizes.
      if (!large.missing_kernel.empty() && context_->has_dynamic_inputs)
        return give_up(std::move(proposals_[0].placed),
                       formatted("taking dynamic dimensions as {}, {}", large_dynamic_size,
                                 describe_missing_cost(large)));
      if (large.missing_kernel.empty()) ordered_large_us_ = large.us;
    }
    pinned_ = pinned_by_rules(proposals_[0]);
    // Also propose the first backend if nodes fell back from it: it may run their decompositions.
    const bool has_fallbacks =
        std::ranges::any_of(proposals_[0].placed.placement.nodes, &NodePlacement::fell_back);
    for (const BackendId id : policy.costs.ids())
      if ((id != BackendId(0) || has_fallbacks) && policy.costs[id] &&
          !policy.costs[id]->kernels.empty())
        TRY(propose(id, [id](const Node&) { return Preference{id, heft_label}; }));
    if (proposals_.size() > 1) {
      const Mixture mixture = mix(proposals_, pinned_, *context_);
      TRY(propose({}, [&mixture](const Node& node) {
        const auto found = mixture.find(node.origin.get());
        return found == mixture.end() ? Preference() : Preference{found->second, heft_label};
      }));
    }
    return adopt(choose());
  }

 private:
  PlacedGraph give_up(PlacedGraph ordered, const std::string& cause) const {
    ordered.scheduling = formatted("{}{}", keeps_ordered_prefix, cause);
    context_->policy->warn_once(ordered.scheduling);
    return ordered;
  }

  // Drops a proposal that has an unclaimed node or breaks `strict` (TENON_UNSUPPORTED).
  Result<> propose(BackendId first, const Prefer& prefer) {
    auto placed = PlacedGraph::create(source_, *context_, *refusals_, [&](const Node& node) {
      return pinned_.contains(node.origin.get()) ? Preference() : prefer(node);
    });
    if (!placed)
      return placed.error().code == TENON_UNSUPPORTED ? Result<>() : Failure(placed.error());
    if (!first && context_->executor == ExecutorKind::parallel)
      placed->placement.claims =
          cut_at_crossings(*placed->graph, placed->placement, context_->backends);
    proposals_.emplace_back(std::move(*placed), first, *context_);
    return {};
  }

  CostEstimate when_large(const Proposal& proposal) const {
    return {proposal.placed, *proposal.placed.graph, *context_, large_dynamic_size};
  }

  // The mixture is the last proposal. It must also clearly beat the best single backend.
  Proposal& choose() {
    const Proposal& ordered = proposals_[0];
    Proposal* best = proposals_.data();
    for (Proposal& proposal : proposals_) {
      const bool is_better = proposal.first ? proposal.estimate.us < best->estimate.us
                                            : is_clearly_faster(proposal, *best);
      if (is_better && is_clearly_faster(proposal, ordered) &&
          (ordered_large_us_ == never || when_large(proposal).us <= ordered_large_us_))
        best = &proposal;
    }
    return *best;
  }

  PlacedGraph adopt(Proposal& chosen) {
    PlacedGraph& placed = chosen.placed;
    const std::string ordered_time = duration_text(proposals_[0].estimate.us);
    if (&chosen == proposals_.data()) {
      placed.scheduling = formatted("{}it predicts {} for that, and no clear gain from another",
                                    keeps_ordered_prefix, ordered_time);
    } else {
      const size_t moved = restore_unmoved(proposals_[0].placed, placed);
      placed.scheduling = formatted(
          "heft moves {} of {} nodes: it predicts {}, against {} for the ordered placement", moved,
          placed.graph->nodes.size(), duration_text(chosen.estimate.us), ordered_time);
    }
    if (is_dynamic_) placed.scheduling += ", taking dynamic dimensions as 1";
    placed.predicted_us = std::move(chosen.estimate.node_us);
    return std::move(placed);
  }

  Graph source_;
  const CompileContext* context_;
  const Refusals* refusals_;
  std::vector<Proposal> proposals_;  ///< The ordered placement is first.
  Origins pinned_;
  bool is_dynamic_ = false;
  double ordered_large_us_ = never;
};

}  // namespace

Result<PlacedGraph> schedule(const Graph& source, const CompileContext& context,
                             const Refusals& refusals) {
  TRY_ASSIGN(PlacedGraph ordered, PlacedGraph::create(source, context, refusals));
  if (!has_heft || !context.policy || !context.policy->uses_heft) return ordered;
  return Heft(source, context, refusals).improve(std::move(ordered));
}

}  // namespace tenon::core
