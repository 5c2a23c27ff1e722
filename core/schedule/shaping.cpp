#include "schedule/shaping.hpp"

#include "ir/printer.hpp"
#include "ops/infer.hpp"
#include "schedule/stages.hpp"

namespace tenon::core {
namespace {

Result<> shape_node(Graph& graph, NodeId id, bool is_resolved, const Evaluator& evaluate) {
  TRY(infer_again(graph, id));
  if (is_resolved) TRY(evaluate_in_place(graph, id, evaluate));
  if (is_sized_by_kernel(graph, graph.nodes[id])) return {};
  for (const ValueId output : graph.nodes[id].outputs)
    if (output &&
        (!graph.values[output].type.is_fixed() || (is_resolved && !graph.values[output].data)))
      return fail(TENON_UNSUPPORTED, "{}: its output {} cannot be worked out before running",
                  describe(graph.nodes[id]), to_string(graph.values[output].type));
  return {};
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
    Value& value = shaped.values[shaped.inputs[i].value];
    // Kernels were made for the declared type, whatever an earlier stage went on to give.
    if (!admits(value.type, inputs[i].type))
      return invalid("'{}' is {}, but was expected to be {}", value.name, to_string(inputs[i].type),
                     to_string(value.type));
    value.type.dims = inputs[i].type.dims;
    if (!flow.input_decides_shapes[i]) continue;
    value.data = Constant::copy_of(inputs[i].bytes);
  }
  for (const NodeId id : shaped.nodes.ids())
    TRY(shape_node(shaped, id, flow.is_resolved[id], evaluate));
  return shaped;
}

bool has_shapes(const Graph& shaped, BoundInputs inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Value& value = shaped.values[shaped.inputs[i].value];
    if (value.type.dims != inputs[i].type.dims) return false;
    if (value.data && !std::ranges::equal(value.data->bytes, inputs[i].bytes)) return false;
  }
  return true;
}

}  // namespace tenon::core
