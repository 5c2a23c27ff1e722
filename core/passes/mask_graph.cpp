#include "passes/mask_graph.hpp"

#include <algorithm>

#include "passes/matching.hpp"

namespace tenon::core {
namespace {

// Attributes of other kinds count as different, which only costs a repeated node.
bool is_same_integer_attribute(const Attribute& a, const Attribute& b) {
  const auto both_hold = [&]<class T>(const T* first) {
    const T* second = std::get_if<T>(&b.value);
    return first && second && *first == *second;
  };
  return a.name == b.name &&
         (both_hold(std::get_if<int64_t>(&a.value)) || both_hold(std::get_if<Dims>(&a.value)));
}

}  // namespace

MaskGraph::MaskGraph(const Graph& graph, std::span<const Decoder::Step> steps,
                     std::span<const ValueId> masks)
    : copies_(graph.values.size()) {
  for (const GraphInput& input : graph.inputs)
    graph_.inputs.push_back({copies_[input.value] = add_value(graph.values[input.value])});

  std::map<NodeId, std::optional<Extents>> needed;
  for (std::vector<ValueId> pending(masks.begin(), masks.end()); !pending.empty();) {
    const ValueId id = pending.back();
    pending.pop_back();
    const NodeId producer = id && !graph.values[id].data ? graph.values[id].producer : NodeId();
    if (!producer || needed.contains(producer)) continue;
    const Node& node = graph.nodes[producer];
    needed[producer] = shape_read_by(node, steps);
    if (!needed[producer]) std::ranges::copy(node.inputs, std::back_inserter(pending));
  }
  for (const auto& [id, shape] : needed) {
    const Node& node = graph.nodes[id];
    if (shape) {
      add_node(graph, node, {add_activation(graph.values[node.inputs[0]].type.element, *shape)});
    } else {
      add_node(graph, node,
               transformed(node.inputs, [&](ValueId input) { return copy_of(graph, input); }));
    }
  }
  for (const ValueId mask : masks) copy_of(graph, mask);
}

Graph MaskGraph::for_step(int64_t past, int64_t tokens) const {
  Graph graph = graph_;
  for (const auto& [shape, id] : activations_)
    for (const Extent& extent : shape)
      graph.values[id].type.dims.push_back(extent.at(past, tokens));
  return graph;
}

std::optional<MaskGraph::Extents> MaskGraph::shape_read_by(const Node& node,
                                                           std::span<const Decoder::Step> steps) {
  if (!is_onnx(node, "Shape")) return std::nullopt;
  const ValueId value = node.inputs[0];
  const Dims& first = steps.front().probe.dims(value);
  for (const Decoder::Step& step : steps)
    if (const TensorType& type = step.probe.graph().values[value].type;
        !type.is_fixed() || type.rank() != first.size())
      return std::nullopt;
  Extents shape;
  for (size_t axis = 0; axis < first.size(); ++axis) {
    Extents fitting{{first[axis]}, {0, true, false}, {0, false, true}, {0, true, true}};
    for (const Decoder::Step& step : steps)
      std::erase_if(fitting, [&](const Extent& extent) {
        return extent.at(step.past, step.tokens) != step.probe.dims(value)[axis];
      });
    if (fitting.size() != 1) return std::nullopt;
    shape.push_back(fitting.front());
  }
  return shape;
}

ValueId MaskGraph::add_value(Value value) {
  value.producer = {};
  return graph_.values.push(std::move(value));
}

ValueId MaskGraph::add_activation(tenon_element element, Extents shape) {
  for (const auto& [other, id] : activations_)
    if (other == shape) return id;
  const ValueId id = add_value({.type = {element, {}}, .kind = ValueKind::placeholder});
  activations_.emplace_back(std::move(shape), id);
  return id;
}

// The value is omitted, has been copied, or is a constant.
ValueId MaskGraph::copy_of(const Graph& graph, ValueId old) {
  if (!old || copies_[old]) return old ? copies_[old] : old;
  const Value& value = graph.values[old];
  if (!value.data) return copies_[old] = add_value(value);
  const Bytes bytes = value.data->bytes;
  const std::string_view start(reinterpret_cast<const char*>(bytes.data()),
                               std::min<size_t>(bytes.size(), 64));
  const uint64_t key = std::hash<std::string_view>()(start);
  for (auto [at, end] = constants_.equal_range(key); at != end; ++at)
    if (const Value& other = graph_.values[at->second];
        other.type == value.type && std::ranges::equal(other.data->bytes, bytes))
      return copies_[old] = at->second;
  return copies_[old] = constants_.emplace(key, add_value(value))->second;
}

void MaskGraph::add_node(const Graph& graph, const Node& old, std::vector<ValueId> inputs) {
  for (auto [at, end] = readers_.equal_range(inputs); at != end; ++at) {
    const Node& other = graph_.nodes[at->second];
    if (other.op == old.op && other.outputs.size() == 1 && old.outputs.size() == 1 &&
        std::ranges::equal(other.attributes, old.attributes, is_same_integer_attribute)) {
      copies_[old.outputs[0]] = other.outputs[0];
      return;
    }
  }
  const NodeId id(graph_.nodes.size());
  readers_.emplace(inputs, id);
  Node node = old;
  node.inputs = std::move(inputs);
  for (ValueId& output : node.outputs) {
    if (!output) continue;
    const ValueId copy = copies_[output] = add_value(graph.values[output]);
    graph_.values[copy].producer = id;
    output = copy;
  }
  graph_.nodes.push(std::move(node));
}

}  // namespace tenon::core
