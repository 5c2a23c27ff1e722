#include "passes/qdq_targets.hpp"

#include "ops/catalog.hpp"
#include "passes/qdq_parameters.hpp"
#include "passes/quantized_types.hpp"

namespace tenon::core {
namespace {

bool is_clamp(const Graph& graph, const Node& node) {
  if (node.op != Operator::onnx("Relu") && node.op != Operator::onnx("Clip")) return false;
  return std::all_of(node.inputs.begin() + 1, node.inputs.end(), [&](ValueId bound) {
    return !bound || (graph.values[bound].kind == ValueKind::constant &&
                      graph.values[bound].type.element == TENON_FLOAT32);
  });
}

}  // namespace

size_t rearranged_inputs(const Node& node) {
  constexpr std::string_view others[] = {"DepthToSpace", "Expand", "Slice",    "SpaceToDepth",
                                         "Split",        "Tile",   "Transpose"};
  if (node.op != Operator::onnx(node.op.name)) return 0;
  if (node.op.name == "Concat") return node.inputs.size();
  return kind_of(node.op) == OpKind::view || std::ranges::count(others, node.op.name) > 0 ? 1 : 0;
}

bool preserves_order(const TensorType& type) {
  return type.quantization && !type.quantization.varies() && type.quantization->scales[0] > 0;
}

IndexedVector<ValueId, TensorType> quantization_targets(const Graph& graph) {
  IndexedVector<ValueId, TensorType> targets(graph.values.size());
  IndexedVector<ValueId, bool> is_read(graph.values.size());
  for (const GraphOutput& output : graph.outputs) is_read[output.value] = true;

  for (size_t index = graph.nodes.size(); index-- > 0;) {
    const Node& node = graph.nodes[NodeId(index)];
    if (kind_of(node.op) == OpKind::shape_query) continue;
    TensorType wanted;
    size_t count = 0;
    if (node.op == Operator::onnx("QuantizeLinear")) {
      wanted = quantized_type(graph, node).value_or(TensorType());
      count = preserves_order(wanted) ? 1 : 0;
    } else if (node.outputs.size() == 1 && node.outputs[0]) {
      wanted = targets[node.outputs[0]];
      count = is_clamp(graph, node) ? 1 : rearranged_inputs(node);
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId input = node.inputs[i];
      if (!input) continue;
      const bool agrees = i < count &&
                          elements::floats.contains(graph.values[input].type.element) &&
                          (!is_read[input] || are_stored_alike(targets[input], wanted));
      targets[input] = agrees ? wanted : TensorType();
      is_read[input] = true;
    }
  }
  return targets;
}

}  // namespace tenon::core
