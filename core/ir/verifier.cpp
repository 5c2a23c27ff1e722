#include "ir/verifier.hpp"

#include "ir/printer.hpp"

namespace tenon::core {
namespace {

using Defined = IndexedVector<ValueId, bool>;

bool is_defined(const Defined& defined, ValueId value) {
  return defined.contains(value) && defined[value];
}

Result<> verify_node(const Graph& graph, NodeId id, InferNodeFn infer, Defined& defined) {
  Node node = graph.nodes[id];
  for (const ValueId input : node.inputs)
    if (input && !is_defined(defined, input))
      return invalid("{} reads value {} before it is defined", describe(node), input.value());

  std::vector<Value> inferred;
  for (const ValueId output : node.outputs) {
    if (output &&
        (!defined.contains(output) || defined[output] || graph.values[output].producer != id))
      return invalid("{} writes value {}, but is not its only producer", describe(node),
                     output.value());
    if (output) defined[output] = true;
    inferred.push_back(output ? graph.values[output] : Value{.type = TensorType::unknown()});
  }
  TRY(infer(graph, node, inferred));
  for (size_t i = 0; i < inferred.size(); ++i) {
    if (!node.outputs[i]) continue;
    const Value& stored = graph.values[node.outputs[i]];
    if (stored.type != inferred[i].type)
      return invalid("{} gives {}, but '{}' is {}", describe(node), to_string(inferred[i].type),
                     stored.name, to_string(stored.type));
  }
  return {};
}

}  // namespace

Result<> check_contents(const TensorType& type, const std::optional<Constant>& data) {
  TRY(check_type(type));
  if (!data) return {};
  if (!type.is_fixed())
    return invalid("it has contents, but its type {} is not fixed", to_string(type));
  if (data->bytes.size() != byte_size(type))
    return invalid("{} takes {} bytes, but {} are given", to_string(type), byte_size(type),
                   data->bytes.size());
  return {};
}

Result<> verify(const Graph& graph, InferNodeFn infer) {
  Defined defined(graph.values.size());
  for (const ValueId id : graph.values.ids()) {
    const Value& value = graph.values[id];
    TRY(with_context(check_contents(value.type, value.data), "value '{}'", value.name));
    defined[id] = value.kind == ValueKind::constant && value.data;
  }
  for (const GraphInput& input : graph.inputs) {
    if (!defined.contains(input.value)) return invalid("a graph input refers to no existing value");
    defined[input.value] = true;
  }
  for (const NodeId node : graph.nodes.ids()) TRY(verify_node(graph, node, infer, defined));
  if (graph.outputs.empty()) return invalid("the graph has no outputs");
  for (const GraphOutput& output : graph.outputs)
    if (!is_defined(defined, output.value))
      return invalid("output '{}' is never defined", output.name);
  return {};
}

Result<> check_size(std::string_view name, const TensorType& type, const Limits& limits) {
  uint64_t bits = tenon_element_bits(type.element);
  for (const int64_t dim : type.dims) bits *= dim == open_dim ? 1 : dim;
  if (bits / 8 <= limits.tensor_bytes) return {};
  return past_limit(formatted("'{}' is {}, which is more bytes", name, to_string(type)),
                    "tensor_bytes", limits.tensor_bytes);
}

}  // namespace tenon::core
