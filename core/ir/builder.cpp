#include "ir/builder.hpp"

#include "ir/printer.hpp"
#include "ir/verifier.hpp"

namespace tenon::core {

Result<ValueId> GraphBuilder::add_input(std::string name, TensorType type, GraphInput details) {
  const auto context = [&] { return formatted("input '{}'", name); };
  if (type.element == TENON_UNDEFINED) return invalid("{} has no element type", context());
  if (input_names_.contains(name)) return invalid("{} is declared twice", context());
  TRY(with_context(check_contents(type, details.default_data), context));
  if (name.empty()) name = formatted("input_{}", graph_.inputs.size());
  input_names_.insert(name);
  return add_argument(std::move(name), std::move(type), std::move(details));
}

ValueId GraphBuilder::add_argument(std::string name, TensorType type, GraphInput details) {
  details.value = graph_.values.push({std::move(name), std::move(type), ValueKind::placeholder});
  return graph_.inputs.emplace_back(std::move(details)).value;
}

Result<ValueId> GraphBuilder::add_constant(std::string name, TensorType type, Constant data) {
  Value value{std::move(name), std::move(type), ValueKind::constant, std::move(data)};
  TRY(with_context(check_contents(value.type, value.data), "constant '{}'", value.name));
  return graph_.values.push(std::move(value));
}

Result<std::vector<ValueId>> GraphBuilder::add_node(Node node, std::vector<NewOutput> outputs) {
  if (node.name.empty() && !outputs.empty() && outputs[0]) node.name = outputs[0]->name;
  if (node.name.empty()) node.name = formatted("{}_{}", node.op.name, graph_.nodes.size());
  if (!node.origin)
    node.origin = origin_ ? origin_ : std::make_shared<Origin>(Origin{node.name, node.op.name});
  for (const ValueId input : node.inputs)
    if (input && !graph_.values.contains(input))
      return invalid("{} reads value {}, which does not exist", describe(node), input.value());

  std::vector<Value> results;
  node.outputs.clear();
  size_t next = graph_.values.size();
  for (NewOutput& output : outputs) {
    node.outputs.push_back(output ? ValueId(next++) : ValueId());
    results.push_back(output ? std::move(*output) : Value{.type = TensorType::unknown()});
  }
  TRY(infer_(graph_, node, results));

  for (size_t i = 0; i < results.size(); ++i) {
    if (!node.outputs[i]) continue;
    Value& result = results[i];
    if (result.name.empty()) result.name = i == 0 ? node.name : formatted("{}:{}", node.name, i);
    result.kind = ValueKind::result;
    result.producer = NodeId(graph_.nodes.size());
    graph_.values.push(std::move(result));
  }
  return graph_.nodes[graph_.nodes.push(std::move(node))].outputs;
}

Result<std::vector<ValueId>> GraphBuilder::add_copy(Node node, const Graph& source) {
  auto declared = transformed(node.outputs, [&](ValueId output) {
    return output ? NewOutput(source.values[output]) : std::nullopt;
  });
  return add_node(std::move(node), std::move(declared));
}

const std::vector<ValueId>& GraphBuilder::add_inferred_copy(Node node, const Graph& source) {
  for (ValueId& output : node.outputs) {
    if (!output) continue;
    output = graph_.values.push(source.values[output]);
    graph_.values[output].producer = NodeId(graph_.nodes.size());
  }
  return graph_.nodes[graph_.nodes.push(std::move(node))].outputs;
}

Result<> GraphBuilder::add_output(ValueId value, std::string name) {
  if (!graph_.values.contains(value))
    return invalid("output '{}' is not a value of the graph", name);
  if (name.empty()) name = graph_.values[value].name;
  graph_.outputs.push_back({value, std::move(name)});
  return {};
}

Result<ValueId> GraphBuilder::apply(Node node, const TensorType& type) {
  TRY_ASSIGN(const auto outputs, add_node(std::move(node), {Value{.type = type}}));
  return outputs[0];
}

ValueId GraphBuilder::integers(DimsView items) {
  return graph_.values.push({"", TensorType{TENON_INT64, {std::ssize(items)}}, ValueKind::constant,
                             Constant::of_integers(TENON_INT64, items)});
}

ValueId GraphBuilder::scalar(float item) {
  return graph_.values.push(
      {"", TensorType{TENON_FLOAT32}, ValueKind::constant, Constant::of(std::vector{item})});
}

}  // namespace tenon::core
