#include "placement/placed_graph.hpp"

#include "placement/placement_check.hpp"
#include "placement/policy.hpp"
#include "placement/regions.hpp"

namespace tenon::core {

Result<PlacedGraph> PlacedGraph::create(const Graph& source, const CompileContext& context,
                                        const Refusals& refusals, const Prefer& prefer) {
  const Policy* policy = context.policy.get();
  const Prefer ruled = [&](const Node& node) {
    if (const auto rule = policy ? policy->rules.find(node) : std::nullopt) return *rule;
    return prefer ? prefer(node) : Preference();
  };
  TRY_ASSIGN(Graph prepared, policy ? prepare_graph(source, context, refusals, ruled) : source);
  const auto graph = std::make_shared<const Graph>(std::move(prepared));
  PlacedGraph placed{graph, std::make_shared<GraphView>(*graph), ShapeFlow(*graph)};
  TRY_ASSIGN(placed.placement, place(*placed.view, placed.flow, context.backends, refusals,
                                     preferences_of(*graph, ruled)));
  TRY(check_placement(*graph, placed.flow, placed.placement, context.backends, context.strict));
  if (policy && policy->splits_regions)
    placed.placement.claims = split_into_pieces(*graph, placed.placement, context.backends);
  return placed;
}

}  // namespace tenon::core
