#include "schedule/shaping.hpp"

#include "ir/printer.hpp"
#include "ops/infer.hpp"

namespace tenon::core {
namespace {

Result<> shape_node(Graph& graph, NodeId id, bool is_resolved, const Evaluator& evaluate) {
  TRY(infer_again(graph, id));
  if (is_resolved) TRY(evaluate_in_place(graph, id, evaluate));
  for (const ValueId output : graph.nodes[id].outputs)
    if (output &&
        (!graph.values[output].type.is_fixed() || (is_resolved && !graph.values[output].data)))
      return fail(TENON_UNSUPPORTED, "{}: its output {} cannot be worked out before running",
                  describe(graph.nodes[id]), to_string(graph.values[output].type));
  return {};
}

std::string list_inputs(const Graph& graph) {
  std::vector<std::string> inputs;
  for (const GraphInput& input : graph.inputs) {
    const Value& value = graph.values[input.value];
    if (!input.default_data)
      inputs.push_back(formatted("'{}' as {}", value.name, to_string(value.type)));
  }
  return formatted("with input {}", joined(inputs));
}

}  // namespace

Result<Graph> apply_shapes(const Graph& graph, const ShapeFlow& flow, BoundInputs inputs,
                           const Evaluator& evaluate) {
  Graph shaped = graph;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Value& value = shaped.values[shaped.inputs[i].value];
    value.type.dims = inputs[i].dims;
    if (!flow.input_decides_shapes[i]) continue;
    if (inputs[i].bytes.size() != byte_size(value.type))
      return invalid("input '{}' decides shapes, so it must be bound", value.name);
    value.data = Constant::copy_of(inputs[i].bytes);
  }
  for (const NodeId id : shaped.nodes.ids())
    TRY(with_context(shape_node(shaped, id, flow.is_resolved[id], evaluate),
                     [&] { return list_inputs(shaped); }));
  return shaped;
}

bool has_shapes(const Graph& shaped, BoundInputs inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Value& value = shaped.values[shaped.inputs[i].value];
    if (value.type.dims != inputs[i].dims) return false;
    if (value.data && !std::ranges::equal(value.data->bytes, inputs[i].bytes)) return false;
  }
  return true;
}

}  // namespace tenon::core
