#include "passes/matching.hpp"

#include <algorithm>

#include "ops/catalog.hpp"

namespace tenon::core {

bool is_onnx(const Node& node, std::string_view op) {
  return node.op.name == op && node.op.domain.empty() && node.op.version == TENON_ONNX_OP_VERSION &&
         !node.op.definition;
}

Operator recent_operator(Name op) {
  return {TENON_DOMAIN_ONNX, std::string(op), recent_onnx_version};
}

const Node* producer_of(const Graph& graph, ValueId value) {
  const NodeId producer = value ? graph.values[value].producer : NodeId();
  return producer ? &graph.nodes[producer] : nullptr;
}

const Node* producer_of(const Graph& graph, ValueId value, std::string_view op) {
  const Node* node = producer_of(graph, value);
  return node && is_onnx(*node, op) ? node : nullptr;
}

bool is_copy_or_cast(const Graph& graph, const Node& node) {
  return (is_onnx(node, "Cast") || is_onnx(node, "Identity") || is_onnx(node, "Concat")) &&
         node.inputs.size() == 1 && !graph.values[node.inputs[0]].type.quantization &&
         !graph.values[node.outputs[0]].type.quantization;
}

ValueId before_casts(const Graph& graph, ValueId value) {
  for (const Node* node = producer_of(graph, value); node && is_copy_or_cast(graph, *node);
       node = producer_of(graph, value))
    value = node->inputs[0];
  return value;
}

std::optional<std::vector<float>> numbers_of(const Value& value) {
  if (!value.data || value.type.quantization) return std::nullopt;
  const Bytes bytes = value.data->bytes;
  const tenon_element element = value.type.element;
  const auto as_float = [](auto item) { return static_cast<float>(item); };
  if (element == TENON_BOOL || element == TENON_UINT8) return transformed(bytes, as_float);
  if (const auto integers = read_integers(*value.data, element))
    return transformed(*integers, as_float);
  if (element != TENON_FLOAT16 && element != TENON_BFLOAT16)
    return read_floats(*value.data, element);
  std::vector<float> numbers(bytes.size() / 2);
  for (size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = from_half_bits(
        std::to_integer<uint32_t>(bytes[2 * i]) | std::to_integer<uint32_t>(bytes[2 * i + 1]) << 8U,
        element);
  return numbers;
}

std::optional<int64_t> gathered_dimension(const Graph& graph, const Node& node) {
  const Node* shape =
      is_onnx(node, "Gather") ? producer_of(graph, node.inputs[0], "Shape") : nullptr;
  if (!shape || !graph.values[node.outputs[0]].type.is_known()) return std::nullopt;
  const auto indices = NodeReader(graph, node).integers(1);
  if (!indices || indices->size() != 1) return std::nullopt;
  const Dims& dims = graph.values[shape->inputs[0]].type.dims;
  const int64_t rank = std::ssize(dims);
  const int64_t start = NodeReader(graph, *shape).attribute<int64_t>("start");
  const int64_t count = graph.values[shape->outputs[0]].type.dims[0];
  const int64_t index = indices->front() + (indices->front() < 0 ? count : 0);
  if (index < 0 || index >= count) return std::nullopt;
  const int64_t dim = dims[std::clamp<int64_t>(start < 0 ? start + rank : start, 0, rank) + index];
  return dim == open_dim ? std::nullopt : std::optional(dim);
}

}  // namespace tenon::core
