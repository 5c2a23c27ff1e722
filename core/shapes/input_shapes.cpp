#include "shapes/input_shapes.hpp"

#include <algorithm>

#include "ir/printer.hpp"
#include "ops/infer_node.hpp"
#include "shapes/stages.hpp"

namespace tenon::core {
namespace {

Result<> shape_node(Graph& graph, NodeId id, bool is_resolved, const Evaluator& evaluate) {
  TRY(infer_again(graph, id));
  if (is_resolved) TRY(evaluate_in_place(graph, id, evaluate));
  if (is_sized_by_kernel(graph, graph.nodes[id])) return {};
  for (const ValueId output : graph.nodes[id].outputs)
    if (output &&
        (!graph.values[output].type.is_fixed() || (is_resolved && !graph.values[output].data)))
      return fail(TENON_UNSUPPORTED, "{}: its output {} cannot be inferred before running",
                  describe(graph.nodes[id]), to_string(graph.values[output].type));
  return {};
}

Result<> shape_input(Value& value, const Value& declared, const BoundInput& input,
                     bool decides_shapes) {
  // The kernels were created for the declared type, so check what an earlier stage produced.
  if (!admits(declared.type, input.type))
    return invalid("'{}' is {}, but was expected to be {}", declared.name, to_string(input.type),
                   to_string(declared.type));
  value.type.dims = input.type.dims;
  if (decides_shapes) value.data = Constant::copy_of(input.bytes);
  return {};
}

bool has_shape(const Value& value, const BoundInput& input) {
  return value.type.dims == input.type.dims &&
         (!value.data || std::ranges::equal(value.data->bytes, input.bytes));
}

}  // namespace

bool fits(DimsView declared, DimsView given) {
  return std::ranges::equal(declared, given, [](int64_t wanted, int64_t got) {
    return wanted == got || wanted == open_dim;
  });
}

bool admits(const TensorType& declared, const TensorType& given) {
  return declared.element == given.element && fits(declared.dims, given.dims);
}

Result<Graph> apply_shapes(const Graph& graph, const ShapeFlow& flow, BoundInputs inputs,
                           const Evaluator& evaluate) {
  Graph shaped = graph;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ValueId id = graph.inputs[i].value;
    TRY(shape_input(shaped.values[id], graph.values[id], inputs[i], flow.input_decides_shapes[i]));
  }
  const auto is_settled = [&](ValueId id) {
    return !id || (graph.values[id].type.is_fixed() &&
                   is_shaped_alike(graph.values[id], shaped.values[id]));
  };
  for (const NodeId id : shaped.nodes.ids())
    if (const Node& node = graph.nodes[id]; flow.is_resolved[id] ||
                                            !std::ranges::all_of(node.inputs, is_settled) ||
                                            !std::ranges::all_of(node.outputs, is_settled))
      TRY(shape_node(shaped, id, flow.is_resolved[id], evaluate));
  return shaped;
}

Result<ShapeChanges> reapply_shapes(Graph& shaped, const Graph& graph, const ShapeFlow& flow,
                                    BoundInputs inputs, const Evaluator& evaluate) {
  ShapeChanges changes{IndexedVector<ValueId, bool>(shaped.values.size())};
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ValueId id = graph.inputs[i].value;
    changes.values[id] = !has_shape(shaped.values[id], inputs[i]);
    TRY(shape_input(shaped.values[id], graph.values[id], inputs[i], flow.input_decides_shapes[i]));
  }
  const auto has_changed = [&](ValueId id) { return id && changes.values[id]; };
  std::vector<Value> before;
  for (const NodeId id : shaped.nodes.ids()) {
    const Node& node = shaped.nodes[id];
    if (std::ranges::none_of(node.inputs, has_changed)) continue;
    before.clear();
    for (const ValueId output : node.outputs)
      if (output)
        before.push_back({.type = shaped.values[output].type, .data = shaped.values[output].data});
    TRY(shape_node(shaped, id, flow.is_resolved[id], evaluate));
    changes.nodes.push_back(id);
    for (auto old = before.begin(); const ValueId output : node.outputs)
      if (output) changes.values[output] = !is_shaped_alike(*old++, shaped.values[output]);
  }
  return changes;
}

bool is_shaped_alike(const Value& a, const Value& b) {
  const auto fingerprint = [](const Value& value) {
    return value.data ? value.data->fingerprint : 0;
  };
  return a.type == b.type && fingerprint(a) == fingerprint(b);
}

bool has_shapes(const Graph& shaped, BoundInputs inputs) {
  for (size_t i = 0; i < inputs.size(); ++i)
    if (!has_shape(shaped.values[shaped.inputs[i].value], inputs[i])) return false;
  return true;
}

}  // namespace tenon::core
