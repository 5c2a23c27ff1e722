#include "ops/subgraph.hpp"

#include "ops/infer_node.hpp"

namespace tenon::core {

Result<std::vector<ValueId>> inline_graph(GraphBuilder& builder, const Graph& graph,
                                          std::span<const ValueId> arguments) {
  IndexedVector<ValueId, ValueId> copies(graph.values.size());
  for (size_t i = 0; i < arguments.size(); ++i) copies[graph.inputs[i].value] = arguments[i];
  const auto copy_of = [&](ValueId id) {
    if (!id) return id;
    // A constant passed the builder's checks once, so adding it again cannot fail.
    if (const Value& value = graph.values[id]; !copies[id])
      copies[id] = builder.add_constant(value.name, value.type, *value.data).value();
    return copies[id];
  };
  for (const Node& original : graph.nodes) {
    Node node = original;
    for (ValueId& input : node.inputs) input = copy_of(input);
    TRY_ASSIGN(const auto outputs, builder.add_copy(std::move(node), graph));
    for (size_t i = 0; i < outputs.size(); ++i)
      if (outputs[i]) copies[original.outputs[i]] = outputs[i];
  }
  return transformed(graph.outputs,
                     [&](const GraphOutput& output) { return copy_of(output.value); });
}

Result<Graph> specialize(const Graph& graph, std::span<const Value> arguments) {
  GraphBuilder builder(infer_node);
  std::vector<ValueId> inputs;
  for (const Value& argument : arguments) {
    const std::string& name = graph.values[graph.inputs[inputs.size()].value].name;
    ValueId& input = inputs.emplace_back(builder.add_argument(name, argument.type));
    if (argument.kind != ValueKind::constant) continue;
    TRY_ASSIGN(input, builder.add_constant(name, argument.type, *argument.data));
  }
  TRY_ASSIGN(const auto results, inline_graph(builder, graph, inputs));
  for (size_t i = 0; i < results.size(); ++i)
    TRY(builder.add_output(results[i], graph.outputs[i].name));
  return std::move(builder).finish();
}

std::vector<Value> first_arguments(size_t carried, std::span<const Value> inputs) {
  std::vector<Value> arguments{{.type = {TENON_INT64}}, {.type = {TENON_BOOL}}};
  arguments.insert(arguments.end(), inputs.begin(), inputs.end());
  for (Value& argument : std::span(arguments).subspan(first_carried, carried))
    argument = {.type = argument.type};
  return arguments;
}

Result<Graph> specialize_body(const Graph& body, size_t carried, std::span<const Value> inputs) {
  std::vector<Value> arguments = first_arguments(carried, inputs);
  const auto changing = std::span(arguments).subspan(first_carried, carried);
  for (size_t round = 0;; ++round) {
    TRY_ASSIGN(Graph typed, specialize(body, arguments));
    bool has_widened = false;
    for (size_t i = 0; i < carried; ++i) {
      const GraphOutput& next = typed.outputs[1 + i];
      TRY_ASSIGN(TensorType wider,
                 with_context(union_type(changing[i].type, typed.values[next.value].type),
                              "loop-carried value '{}'", next.name));
      has_widened = has_widened || wider != changing[i].type;
      changing[i].type = std::move(wider);
    }
    if (!has_widened) return typed;
    // Nested loops multiply the rounds, so cap them: dropping the ranks makes the fourth the last.
    if (round == 2)
      for (Value& argument : changing)
        argument.type = {argument.type.element, {}, false, argument.type.quantization};
  }
}

Result<TensorType> union_type(const TensorType& a, const TensorType& b) {
  if (a.element != b.element && a.element != TENON_UNDEFINED && b.element != TENON_UNDEFINED)
    return invalid("it is both {} and {}", to_string(a), to_string(b));
  TensorType type = a.element == TENON_UNDEFINED ? b : a;
  type.has_rank = a.has_rank && b.has_rank && a.rank() == b.rank();
  if (!type.has_rank) type.dims.clear();
  for (size_t axis = 0; axis < type.rank(); ++axis)
    if (a.dims[axis] != b.dims[axis]) type.dims[axis] = open_dim;
  return type;
}

}  // namespace tenon::core
