#include "passes/decompose.hpp"

#include <algorithm>

#include "ir/printer.hpp"
#include "ops/catalog.hpp"
#include "passes/dead_nodes.hpp"
#include "passes/quantized_types.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {
namespace {

Result<> apply_decomposition(Rewriter& rewriter, const Node& old) {
  const Node node = rewriter.with_mapped_inputs(old);
  DecompositionBuilder steps(rewriter.builder(), node);
  TRY_ASSIGN(const auto outputs, find_schema(node.op)->decompose(steps));
  for (size_t i = 0; i < old.outputs.size(); ++i)
    if (old.outputs[i]) rewriter.replace(old.outputs[i], outputs.at(i));
  return {};
}

// If the operator decomposes into a single node, as GlobalAveragePool does, gives that node the
// quantised types. Otherwise returns false, and any nodes that were added are dead.
bool decompose_to_one_node(Rewriter& rewriter, const Graph& graph, const Node& old) {
  const Decomposition decomposition = find_schema(old.op)->decompose;
  if (!decomposition || old.outputs.size() != 1) return false;
  GraphBuilder& builder = rewriter.builder();
  const Node node = rewriter.with_mapped_inputs(old);
  const NodeId first(builder.graph().nodes.size());
  DecompositionBuilder steps(builder, node);
  const auto outputs = decomposition(steps);
  if (!outputs || builder.graph().values[outputs->at(0)].producer != first) return false;
  const auto result =
      builder.apply(builder.graph().nodes[first], graph.values[old.outputs[0]].type);
  if (result) rewriter.replace(old.outputs[0], *result);
  return result.has_value();
}

Result<> dequantize(Rewriter& rewriter, const Graph& graph, const Node& old) {
  if (decompose_to_one_node(rewriter, graph, old)) return {};
  GraphBuilder& builder = rewriter.builder();
  Node node = rewriter.with_mapped_inputs(old);
  node.name += "/float32";
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (!node.inputs[i] || !builder.type(node.inputs[i]).quantization) continue;
    TRY_ASSIGN(node.inputs[i], cast_like(builder, node.inputs[i], {TENON_FLOAT32},
                                         formatted("{}/input_{}", old.name, i)));
  }
  std::vector<NewOutput> outputs(old.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i)
    if (old.outputs[i]) outputs[i] = Value{.type = TensorType::unknown()};
  TRY_ASSIGN(const auto results, builder.add_node(std::move(node), std::move(outputs)));
  for (size_t i = 0; i < results.size(); ++i) {
    if (!results[i]) continue;
    TRY_ASSIGN(const ValueId stored,
               cast_like(builder, results[i], graph.values[old.outputs[i]].type,
                         formatted("{}/output_{}", old.name, i)));
    rewriter.replace(old.outputs[i], stored);
  }
  return {};
}

bool has_known_types(const Graph& graph, const Node& node) {
  const auto is_known = [&](ValueId id) { return !id || graph.values[id].type.is_known(); };
  return std::ranges::all_of(node.inputs, is_known) && std::ranges::all_of(node.outputs, is_known);
}

}  // namespace

bool can_decompose(const Graph& graph, NodeId node) {
  const OpSchema* schema = find_schema(graph.nodes[node].op);
  return schema && schema->decompose && has_known_types(graph, graph.nodes[node]);
}

bool can_dequantize(const Graph& graph, NodeId id) {
  const Node& node = graph.nodes[id];
  const OpKind kind = kind_of(node.op);
  // A node with a data-dependent output shape must end its stage, so no Cast may be added after it.
  if (!find_schema(node.op) || kind == OpKind::control || kind == OpKind::append ||
      kind == OpKind::sized_by_kernel || node.op == Operator::tenon("Reinterpret") ||
      !has_known_types(graph, node))
    return false;
  if (node.op != Operator::onnx("Cast")) return has_quantized_operand(graph, node);
  return graph.values[node.inputs[0]].type.quantization &&
         graph.values[node.outputs[0]].type.quantization;
}

Result<Graph> decompose(const Graph& graph, std::span<const NodeId> nodes) {
  Rewriter rewriter(graph);
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph.nodes[id];
    if (std::ranges::binary_search(nodes, id)) {
      rewriter.builder().derive_from(node);
      const bool dequantizes =
          has_quantized_operand(graph, node) && !find_schema(node.op)->decomposes_quantized;
      TRY(with_context(
          dequantizes ? dequantize(rewriter, graph, node) : apply_decomposition(rewriter, node),
          [&] { return describe(node); }));
    } else {
      TRY(rewriter.keep(node));
    }
  }
  return std::move(rewriter).finish().and_then(remove_dead_nodes);
}

}  // namespace tenon::core
