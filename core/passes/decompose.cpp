#include "passes/decompose.hpp"

#include <algorithm>

#include "ir/printer.hpp"
#include "ops/catalog.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {
namespace {

Result<> expand(Rewriter& rewriter, const Node& old) {
  const Node node = rewriter.with_mapped_inputs(old);
  Expansion expansion(rewriter.builder(), node);
  TRY_ASSIGN(const auto outputs, find_schema(node.op)->decompose(expansion));
  for (size_t i = 0; i < old.outputs.size(); ++i)
    if (old.outputs[i]) rewriter.replace(old.outputs[i], outputs.at(i));
  return {};
}

}  // namespace

bool can_decompose(const Graph& graph, NodeId node) {
  const auto is_plain = [&](ValueId id) {
    return !id || (graph.values[id].type.is_known() && !graph.values[id].type.quantization);
  };
  const OpSchema* schema = find_schema(graph.nodes[node].op);
  return schema && schema->decompose && std::ranges::all_of(graph.nodes[node].inputs, is_plain) &&
         std::ranges::all_of(graph.nodes[node].outputs, is_plain);
}

Result<Graph> decompose(const Graph& graph, std::span<const NodeId> nodes) {
  Rewriter rewriter(graph);
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph.nodes[id];
    if (std::ranges::binary_search(nodes, id)) {
      TRY(with_context(expand(rewriter, node), [&] { return describe(node); }));
    } else {
      TRY(rewriter.keep(node));
    }
  }
  return std::move(rewriter).finish();
}

}  // namespace tenon::core
