#include "passes/inline_branches.hpp"

#include <algorithm>

#include "build_options.hpp"
#include "ir/printer.hpp"
#include "ops/subgraph.hpp"
#include "passes/qdq.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {
namespace {

// The branch that an If with a known condition takes, or null. An If with an argument of unknown
// type has not been validated yet, so it also gives null.
const Graph* branch_taken(const Graph& graph, const Node& node) {
  if (node.op != Operator::tenon("If") || !graph.values[node.inputs[0]].data ||
      !std::ranges::all_of(node.inputs,
                           [&](ValueId id) { return id && graph.values[id].type.is_known(); }))
    return nullptr;
  const bool condition = is_true(graph.values[node.inputs[0]].data->bytes);
  return std::get<Subgraph>(*find_attribute(node.attributes, branch_name(condition))).get();
}

Result<> replace_by(Rewriter& rewriter, const Node& old, const Graph& branch) {
  const Node node = rewriter.with_mapped_inputs(old);
  TRY_ASSIGN(const auto results,
             inline_graph(rewriter.builder(), branch,
                          std::span(node.inputs).subspan(first_branch_argument)));
  for (size_t i = 0; i < old.outputs.size(); ++i)
    if (old.outputs[i]) rewriter.replace(old.outputs[i], results[i]);
  return {};
}

}  // namespace

Result<Graph> inline_branches(const Graph& graph, const Evaluator& evaluate) {
  TRY_ASSIGN(Graph folded, fold_all(graph, evaluate));
  if constexpr (!is_kept("If")) return folded;
  while (std::ranges::any_of(folded.nodes, std::bind_front(branch_taken, std::cref(folded)))) {
    Rewriter rewriter(folded);
    for (const Node& node : folded.nodes) {
      if (const Graph* branch = branch_taken(folded, node)) {
        TRY(with_context(replace_by(rewriter, node, *branch), [&] { return describe(node); }));
      } else {
        TRY(rewriter.keep(node));
      }
    }
    TRY_ASSIGN(const Graph inlined, std::move(rewriter).finish());
    TRY_ASSIGN(folded, fold_all(inlined, evaluate));
  }
  return folded;
}

}  // namespace tenon::core
