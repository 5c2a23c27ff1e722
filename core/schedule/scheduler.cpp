#include "schedule/scheduler.hpp"

#include "schedule/placement_check.hpp"
#include "schedule/policy.hpp"
#include "schedule/prepare.hpp"

namespace tenon::core {

Result<PlacedGraph> schedule(Graph graph, const Environment& environment,
                             const Refusals& refusals) {
  const Policy* policy = environment.policy.get();
  const Prefer prefer = [policy](const Node& node) {
    return policy ? policy->rules.find(node).value_or(Preference()) : Preference();
  };
  if (policy) {
    TRY_ASSIGN(graph, prepare(graph, environment, refusals, prefer));
  }
  const auto owned = std::make_shared<const Graph>(std::move(graph));
  PlacedGraph placed{owned, std::make_shared<GraphView>(*owned), ShapeFlow(*owned)};
  TRY_ASSIGN(placed.placement, place(*placed.view, placed.flow, environment.backends, refusals,
                                     preferences_of(*owned, prefer)));
  TRY(check_placement(*owned, placed.flow, placed.placement, environment.backends,
                      environment.strict));
  return placed;
}

}  // namespace tenon::core
