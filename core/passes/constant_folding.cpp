#include "passes/constant_folding.hpp"

#include <algorithm>

#include "ops/catalog.hpp"
#include "passes/dead_nodes.hpp"
#include "passes/matching.hpp"
#include "passes/quantized_constants.hpp"

namespace tenon::core {
namespace {

template <class Test>
bool all_present(const Graph& graph, const std::vector<ValueId>& values, const Test& test) {
  return std::ranges::all_of(values, [&](ValueId id) { return !id || test(graph.values[id]); });
}

bool has_contents(const Value& value) { return value.data.has_value(); }

// The contents of each output that is not omitted. Empty if the node cannot be evaluated yet.
Result<std::vector<Constant>> contents_of(const Graph& graph, NodeId id,
                                          const Evaluator& evaluate) {
  const Node& node = graph.nodes[id];
  if (node.outputs.size() == 1 && node.outputs[0] && graph.values[node.outputs[0]].data)
    return std::vector{*graph.values[node.outputs[0]].data};
  if (const auto dim = gathered_dimension(graph, node))
    return std::vector{Constant::of(Dims{*dim})};
  if (!is_foldable(node.op) || !all_present(graph, node.inputs, has_contents) ||
      !all_present(graph, node.outputs, [](const Value& value) { return value.type.is_fixed(); }))
    return std::vector<Constant>();
  return evaluate(graph, id);
}

bool changes_nothing(const Graph& graph, const Node& node) {
  const bool is_cast = node.op == Operator::onnx("Cast");
  if (!is_cast && kind_of(node.op) != OpKind::view) return false;
  const TensorType& type = graph.values[node.inputs[0]].type;
  if (type != graph.values[node.outputs[0]].type) return false;
  return is_cast ? type.is_known() : type.is_fixed() || node.op.name == "Identity";
}

Result<> fold_node(Rewriter& rewriter, const Node& old, QuantizedConstants& quantized,
                   const Evaluator& evaluate) {
  TRY(rewriter.keep(old));
  const Graph& graph = rewriter.builder().graph();
  const NodeId id(graph.nodes.size() - 1);
  TRY_ASSIGN(const bool is_folded, quantized.follow(old));
  if (is_folded) return {};
  if (changes_nothing(graph, graph.nodes[id])) {
    rewriter.replace(old.outputs[0], graph.nodes[id].inputs[0]);
    return {};
  }
  if (dequantizes_weights(graph, graph.nodes[id])) return {};
  auto contents = contents_of(graph, id, evaluate);
  if (!contents)
    return contents.error().code == TENON_UNSUPPORTED ? Result<>() : Failure(contents.error());
  auto next = contents->begin();
  for (const ValueId output : old.outputs) {
    if (!output || next == contents->end()) continue;
    const Value& result = graph.values[rewriter.mapped(output)];
    TRY_ASSIGN(const ValueId constant,
               rewriter.builder().add_constant(result.name, result.type, *next++));
    rewriter.replace(output, constant);
  }
  return {};
}

}  // namespace

Result<> evaluate_in_place(Graph& graph, NodeId node, const Evaluator& evaluate) {
  TRY_ASSIGN(const auto contents, contents_of(graph, node, evaluate));
  auto next = contents.begin();
  for (const ValueId output : graph.nodes[node].outputs)
    if (output && next != contents.end()) graph.values[output].data = *next++;
  return {};
}

Result<Graph> fold_constants(const Graph& graph, const Evaluator& evaluate,
                             DequantizedWeights weights) {
  Rewriter rewriter(graph);
  QuantizedConstants quantized(graph, rewriter, evaluate);
  for (const Node& node : graph.nodes) {
    rewriter.builder().derive_from(node);
    TRY_ASSIGN(const bool is_kept, weights == DequantizedWeights::read_constant
                                       ? quantized.keep_as_weight_only(node)
                                       : false);
    if (!is_kept) TRY(fold_node(rewriter, node, quantized, evaluate));
  }
  return std::move(rewriter).finish().and_then(remove_dead_nodes);
}

}  // namespace tenon::core
