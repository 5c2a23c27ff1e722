#include "schedule/scheduler.hpp"

#include "schedule/mixing.hpp"
#include "schedule/policy.hpp"

namespace tenon::core {
namespace {

constexpr std::string_view heft_label = "heft";

// Measurements are noisy, so a placement has to beat a plainer one by this share and this time.
constexpr double clear_gain = 0.1;
constexpr double clear_gain_us = 5;
// What open dimensions are taken as, to check that a gain is not one of tiny shapes alone.
constexpr double large_extent = 64;

bool is_clearly_faster(const Proposal& proposal, const Proposal& plainer) {
  const double us = plainer.forecast.us;
  return proposal.forecast.us <= std::min(us * (1 - clear_gain), us - clear_gain_us);
}

std::string duration_text(double us) {
  return us < 1000 ? formatted("{:.1f} us", us) : formatted("{:.2f} ms", us / 1000);
}

// A node that ends where it would have anyway was not moved, and may still have fallen back. Gives
// the number of the others.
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

class Heft {
 public:
  Heft(Graph source, const Environment& environment, const Refusals& refusals)
      : source_(std::move(source)), environment_(&environment), refusals_(&refusals) {}

  Result<PlacedGraph> improve(PlacedGraph ordered) && {
    const Policy& policy = *environment_->policy;
    if (!policy.obstacle.empty()) return give_up(std::move(ordered), policy.obstacle);
    is_open_ = std::ranges::any_of(ordered.graph->values,
                                   [](const Value& value) { return !value.type.is_fixed(); });
    proposals_.emplace_back(std::move(ordered), BackendId(0), *environment_);
    if (const std::string& gap = proposals_[0].forecast.gap; !gap.empty())
      return give_up(std::move(proposals_[0].placed),
                     formatted("the cost table has no time for {}; profile this model", gap));
    // What the first backend has left to others, it may take in parts if it is asked to.
    const bool has_fall_backs =
        std::ranges::any_of(proposals_[0].placed.placement.nodes, &NodePlacement::fell_back);
    for (const BackendId id : policy.costs.ids())
      if ((id != BackendId(0) || has_fall_backs) && policy.costs[id] &&
          !policy.costs[id]->kernels.empty())
        TRY(propose(id, [id](const Node&) { return Preference{id, heft_label}; }));
    if (proposals_.size() > 1) {
      const Mixture mixture = mix(proposals_, *environment_);
      TRY(propose({}, [&mixture](const Node& node) {
        const auto found = mixture.find(node.origin.get());
        return found == mixture.end() ? Preference() : Preference{found->second, heft_label};
      }));
    }
    return adopt(choose());
  }

 private:
  PlacedGraph give_up(PlacedGraph ordered, const std::string& cause) const {
    ordered.scheduling = "heft keeps the ordered placement: " + cause;
    environment_->policy->warn_once(ordered.scheduling);
    return ordered;
  }

  // A preference may leave a node in a form that no backend takes, or break `strict`.
  Result<> propose(BackendId first, const Prefer& prefer) {
    auto placed = PlacedGraph::create(source_, *environment_, *refusals_, prefer);
    if (!placed)
      return placed.error().code == TENON_UNSUPPORTED ? Result<>() : Failure(placed.error());
    if (!first && environment_->executor == ExecutorKind::parallel)
      placed->placement.claims =
          cut_at_crossings(*placed->graph, placed->placement, environment_->backends);
    proposals_.emplace_back(std::move(*placed), first, *environment_);
    return {};
  }

  double large_us(const Proposal& proposal) const {
    return Forecast(proposal.placed, *proposal.placed.graph, *environment_, large_extent).us;
  }

  // The mixture comes last, and has to beat the best single backend clearly too.
  Proposal& choose() {
    const Proposal& ordered = proposals_[0];
    Proposal* best = proposals_.data();
    for (Proposal& proposal : proposals_) {
      const bool is_better = proposal.first ? proposal.forecast.us < best->forecast.us
                                            : is_clearly_faster(proposal, *best);
      if (is_better && is_clearly_faster(proposal, ordered) &&
          (!is_open_ || large_us(proposal) <= large_us(ordered)))
        best = &proposal;
    }
    return *best;
  }

  PlacedGraph adopt(Proposal& chosen) {
    PlacedGraph& placed = chosen.placed;
    const std::string ordered_time = duration_text(proposals_[0].forecast.us);
    if (&chosen == proposals_.data()) {
      placed.scheduling = formatted(
          "heft keeps the ordered placement: it predicts {} for that, and no clear gain from "
          "another",
          ordered_time);
    } else {
      const size_t moved = restore_unmoved(proposals_[0].placed, placed);
      placed.scheduling = formatted(
          "heft moves {} of {} nodes: it predicts {}, against {} for the ordered placement", moved,
          placed.graph->nodes.size(), duration_text(chosen.forecast.us), ordered_time);
    }
    if (is_open_) placed.scheduling += ", taking open dimensions as 1";
    placed.predicted_us = std::move(chosen.forecast.node_us);
    return std::move(placed);
  }

  Graph source_;
  const Environment* environment_;
  const Refusals* refusals_;
  std::vector<Proposal> proposals_;  ///< The ordered one first.
  bool is_open_ = false;
};

}  // namespace

Result<PlacedGraph> schedule(Graph source, const Environment& environment,
                             const Refusals& refusals) {
  TRY_ASSIGN(PlacedGraph ordered, PlacedGraph::create(source, environment, refusals));
  if (!environment.policy || !environment.policy->uses_heft) return ordered;
  return Heft(std::move(source), environment, refusals).improve(std::move(ordered));
}

}  // namespace tenon::core
