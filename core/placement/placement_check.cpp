#include "placement/placement_check.hpp"

#include "ir/printer.hpp"
#include "ops/catalog.hpp"

namespace tenon::core {
namespace {

// Builds one error message, with a line for each distinct operator and reason.
class NodeErrors {
 public:
  void add(const Node& node, const std::string& reason) {
    if (!reason.empty()) nodes_[{to_string(node.op), reason}].push_back(&node);
  }

  Result<> fail_with(std::string heading) const {
    if (nodes_.empty()) return {};
    for (const auto& [cause, nodes] : nodes_) {
      const std::string others =
          nodes.size() == 1 ? "" : formatted(" and {} more", nodes.size() - 1);
      heading +=
          formatted("\n  {} (node '{}'{}): {}", cause.first, nodes[0]->name, others, cause.second);
    }
    return fail(TENON_UNSUPPORTED, "{}", heading);
  }

 private:
  std::map<std::pair<std::string, std::string>, std::vector<const Node*>> nodes_;
};

std::string declines_of(const NodePlacement& node, const Backends& backends) {
  std::vector<std::string> reasons;
  reasons.reserve(node.declines.size());
  for (const Decline& decline : node.declines)
    reasons.push_back(formatted("{}: {}", backends[decline.backend]->name(), decline.reason));
  return joined(reasons, "; ");
}

// Empty if the node is unplaced only because an earlier node left its input type unknown.
std::string why_unplaced(const Graph& graph, const Node& node, std::string declines) {
  if (const PluginOperator* definition = node.op.definition)
    return formatted("plugin '{}' defines it, and no backend of the session claims it{}{}",
                     definition->plugin, declines.empty() ? "" : "; ", declines);
  if (!find_schema(node.op)) {
    // An importer says here why it could not translate an operator.
    const auto* reason = std::get_if<std::string>(find_attribute(node.attributes, "unsupported"));
    if (reason) return *reason;
    return formatted("tenon does not know this operator{}, and no backend claims it",
                     node.op.version > 1 ? formatted(" at version {}", node.op.version) : "");
  }
  const auto is_unknown = [&](ValueId id) { return id && !graph.values[id].type.is_known(); };
  if (!declines.empty() || std::ranges::any_of(node.inputs, is_unknown)) return declines;
  return "the rank of its output depends on a dynamic dimension; fix the input shapes";
}

// Calls `visit(graph, node)` for each node without shape inference, including those in subgraphs.
void visit_unknown(const Graph& graph,
                   const std::function<void(const Graph&, const Node&)>& visit) {
  for (const Node& node : graph.nodes) {
    if (!find_schema(node.op) && !node.op.definition) visit(graph, node);
    for (const Attribute& attribute : node.attributes)
      if (const auto* inner = std::get_if<Subgraph>(&attribute.value))
        visit_unknown(**inner, visit);
  }
}

}  // namespace

bool has_unsupported_op(const Graph& graph) {
  bool found = false;
  visit_unknown(graph, [&found](const Graph& owner, const Node& node) {
    const auto is_unknown = [&](ValueId id) { return id && !owner.values[id].type.is_known(); };
    found = found || find_attribute(node.attributes, "unsupported") ||
            std::ranges::any_of(node.outputs, is_unknown);
  });
  return found;
}

Result<> check_placement(const Graph& graph, const ShapeFlow& flow, const Placement& placement,
                         const Backends& backends, bool strict) {
  NodeErrors unplaced;
  visit_unknown(graph, [&](const Graph& owner, const Node& node) {
    if (&owner != &graph) unplaced.add(node, why_unplaced(owner, node, ""));
  });
  // These are reported only if all operators are known, since an unknown one can cause them.
  NodeErrors data_shaped;
  NodeErrors fallen_back;
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph.nodes[id];
    const NodePlacement& where = placement.nodes[id];
    if (flow.depends_on_data[id]) {
      data_shaped.add(node, "its output shape is known only while running");
    } else if (where.role == Role::unplaced) {
      (find_schema(node.op) && where.declines.empty() ? data_shaped : unplaced)
          .add(node, why_unplaced(graph, node, declines_of(where, backends)));
    } else if (strict && where.fell_back()) {
      fallen_back.add(node, declines_of(where, backends));
    }
  }
  TRY(unplaced.fail_with("these operators are not supported:"));
  TRY(data_shaped.fail_with("these operators are not supported:"));
  return fallen_back.fail_with("strict placement forbids these operators to fall back:");
}

}  // namespace tenon::core
