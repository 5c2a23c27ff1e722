#include "ir/views.hpp"

#include "base/abi.hpp"

namespace tenon::core {
namespace {

std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers(strings.size());
  std::ranges::transform(strings, pointers.begin(), [](const auto& text) { return text.c_str(); });
  return pointers;
}

}  // namespace

tenon_quantization view_of(const Quantization& parameters) {
  return {TENON_SIZED(tenon_quantization),     .axis = parameters.axis,
          .block_size = parameters.block_size, .count = parameters.scales.size(),
          .scales = parameters.scales.data(),  .zero_points = parameters.zero_points.data()};
}

TypeView::TypeView(TensorType type, std::vector<std::string> dim_names)
    : type_(std::move(type)),
      dim_names_(std::move(dim_names)),
      name_pointers_(c_strings(dim_names_)) {
  update_view();
}

void TypeView::assign(const TensorType& type) {
  type_ = type;
  update_view();
}

void TypeView::update_view() {
  view_ = {TENON_SIZED(tenon_tensor_type), .element = type_.element,
           .rank = type_.has_rank ? static_cast<int32_t>(type_.rank()) : TENON_UNKNOWN_RANK,
           .dims = type_.dims.data(),
           .dim_names = dim_names_.size() == type_.rank() ? name_pointers_.data() : nullptr};
  if (type_.quantization) {
    quantization_ = view_of(*type_.quantization);
    view_.quantization = &quantization_;
  }
}

void TypeView::set_dims(DimsView dims) { std::ranges::copy(dims, type_.dims.begin()); }

ValueView::ValueView(ValueId id, const Value& value, std::vector<std::string> dim_names)
    : name_(value.name), data_(value.data), type_(value.type, std::move(dim_names)) {
  view_ = {TENON_SIZED(tenon_value), .id = id.value(), .name = name_.c_str(), .type = type_.get()};
  update_data();
  if (value.kind == ValueKind::constant) view_.flags |= TENON_VALUE_CONSTANT;
}

void ValueView::refresh(const Value& value) {
  type_.assign(value.type);
  data_ = value.data;
  update_data();
}

void ValueView::update_data() {
  view_.data = data_ ? data_->bytes.data() : nullptr;
  view_.size = data_ ? data_->bytes.size() : 0;
}

GraphView::GraphView(const Graph& graph) : graph_(&graph), nodes_(graph.nodes.size()) {
  for (const ValueId id : graph.values.ids()) values_.emplace_back(id, graph.values[id]);
  for (const NodeId id : graph.nodes.ids()) add_node(id);

  const Uses uses(graph);
  consumers_.reserve(values_.size());
  for (const ValueId id : graph.values.ids()) {
    tenon_value& view = *values_[id.value()].get();
    view.consumers = consumers_.emplace_back(nodes(uses.consumers[id])).data();
    view.consumer_count = count_of(uses.consumers[id]);
    if (const NodeId producer = graph.values[id].producer) view.producer = node(producer);
    if (uses.is_output[id]) view.flags |= TENON_VALUE_GRAPH_OUTPUT;
  }
}

std::vector<const tenon_value*> GraphView::values(std::span<const ValueId> ids) const {
  std::vector<const tenon_value*> views(ids.size());
  std::ranges::transform(ids, views.begin(), [this](ValueId id) { return value(id); });
  return views;
}

std::vector<const tenon_node*> GraphView::nodes(std::span<const NodeId> ids) const {
  std::vector<const tenon_node*> views(ids.size());
  std::ranges::transform(ids, views.begin(), [this](NodeId id) { return node(id); });
  return views;
}

void GraphView::add_node(NodeId id) {
  const Node& from = graph_->nodes[id];
  NodeView& to = nodes_[id.value()];
  to.inputs = values(from.inputs);
  to.outputs = values(from.outputs);
  to.view = {TENON_SIZED(tenon_node),
             .id = id.value(),
             .name = from.name.c_str(),
             .domain = from.op.domain.c_str(),
             .op = from.op.name.c_str(),
             .version = from.op.version,
             .input_count = count_of(to.inputs),
             .output_count = count_of(to.outputs),
             .inputs = to.inputs.data(),
             .outputs = to.outputs.data()};
  refresh(id);
}

void GraphView::refresh(ValueId id) { values_[id.value()].refresh(graph_->values[id]); }

void GraphView::refresh(NodeId id) {
  const Node& from = graph_->nodes[id];
  NodeView& to = nodes_[id.value()];
  to.attributes.clear();
  to.attribute_pointers.clear();
  to.attribute_types.clear();
  to.attribute_strings.clear();
  for (const Attribute& attribute : from.canonical_attributes) to.add(attribute);
  for (const Attribute& attribute : from.attributes)
    if (!find_attribute(from.canonical_attributes, attribute.name)) to.add(attribute);
  for (const tenon_attribute& attribute : to.attributes)
    to.attribute_pointers.push_back(&attribute);
  to.view.attribute_count = count_of(to.attributes);
  to.view.attributes = to.attribute_pointers.data();
}

void GraphView::NodeView::add(const Attribute& attribute) {
  tenon_attribute& view = attributes.emplace_back(tenon_attribute{TENON_SIZED(tenon_attribute),
                                                                  .kind = kind_of(attribute.value),
                                                                  .name = attribute.name.c_str()});
  const auto point_at = [&view](const auto& items) {
    view.count = items.size();
    view.data = static_cast<const void*>(items.data());
  };
  std::visit(
      [&]<class T>(const T& value) {
        if constexpr (std::is_arithmetic_v<T>) {
          point_at(std::span(&value, 1));
        } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
          point_at(attribute_strings.emplace_front(c_strings(value)));
        } else if constexpr (std::is_same_v<T, TensorAttribute>) {
          view.tensor_type = attribute_types.emplace_front(value.type).get();
          point_at(value.data.bytes);
        } else if constexpr (!std::is_same_v<T, Subgraph>) {
          point_at(value);
        }
      },
      attribute.value);
}

}  // namespace tenon::core
