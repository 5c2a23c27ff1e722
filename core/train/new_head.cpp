#include "train/new_head.hpp"

#include <algorithm>
#include <set>

#include "ir/printer.hpp"
#include "ops/catalog.hpp"
#include "ops/infer_node.hpp"

namespace tenon::core::train {
namespace {

std::optional<size_t> last_axis_of(DimsView dims, int64_t size) {
  for (size_t axis = dims.size(); axis-- > 0;)
    if (dims[axis] == size) return axis;
  return {};
}

// The axis of `from` that a reshape turns into that axis of `to`.
std::optional<size_t> axis_before_reshape(DimsView from, DimsView to, size_t axis) {
  for (size_t i = from.size(); i-- > 0;)
    if (from[i] == to[axis] &&
        element_count(from.subspan(i)).value_or(0) == element_count(to.subspan(axis)).value_or(0))
      return i;
  return {};
}

// The axis of the stored parameter that runs over the layer's outputs.
std::optional<size_t> output_axis(const Graph& graph, const ParameterUse& use, int64_t outputs) {
  const auto weights = WeightAxes::of(graph, use);
  if (!weights) return last_axis_of(graph.values[use.parameter].type.dims, outputs);
  std::optional<size_t> axis = weights->outputs;
  for (ValueId at = graph.nodes[use.node].inputs[use.input]; axis && at != use.parameter;) {
    const Node& node = graph.nodes[graph.values[at].producer];
    if (node.op.name == "Transpose") {
      axis = node.canonical<Dims>("perm")->at(*axis);
    } else if (kind_of(node.op) == OpKind::view) {
      axis = axis_before_reshape(graph.values[node.inputs[0]].type.dims, graph.values[at].type.dims,
                                 *axis);
    } else if (node.op.name != "Cast") {
      return {};
    }
    at = node.inputs[0];
  }
  return axis;
}

class HeadResizer {
 public:
  HeadResizer(Graph& graph, NodeId head, int64_t old_count, int64_t classes)
      : graph_(&graph), uses_(graph), head_(head), old_count_(old_count), classes_(classes) {}

  Result<> resize(const ParameterUse& use) {
    Value& value = graph_->values[use.parameter];
    if (resized_.contains(use.parameter)) return {};
    const auto axis = output_axis(*graph_, use, old_count_);
    if (!axis)
      return invalid("cannot tell which axis of '{}' holds the layer's {} outputs", value.name,
                     old_count_);
    axes_.emplace_back(use.parameter, *axis);
    resized_.insert(use.parameter);
    return {};
  }

  Result<std::vector<ValueId>> finish() && {
    for (const auto& [parameter, axis] : axes_) {
      Value& value = graph_->values[parameter];
      value.type.dims[axis] = classes_;
      value.data.reset();
      TRY(check_type(value.type));
    }
    for (const NodeId id : graph_->nodes.ids()) TRY(propagate(id));
    return std::move(changed_);
  }

 private:
  Result<> propagate(NodeId id) {
    const Node& node = graph_->nodes[id];
    if (node.op == Operator::onnx("Reshape") && resized_.contains(node.inputs[0]))
      TRY(update_shape(node.inputs[1]));
    const auto before = transformed(node.outputs, [&](ValueId output) {
      return output ? graph_->values[output].type : TensorType();
    });
    TRY(infer_again(*graph_, id));
    for (size_t i = 0; i < before.size(); ++i) {
      if (!node.outputs[i] || graph_->values[node.outputs[i]].type == before[i]) continue;
      resized_.insert(node.outputs[i]);
      changed_.push_back(node.outputs[i]);
    }
    return {};
  }

  // Replaces the last occurrence of the old class count in a Reshape's shape input, looking through
  // Concat, Cast and reshapes. Returns whether the shape now has the new count.
  Result<bool> update_shape(ValueId shape) {
    Value& value = graph_->values[shape];
    if (value.kind == ValueKind::constant) return update_shape_constant(shape);
    if (!value.producer) return false;
    const Node& node = graph_->nodes[value.producer];
    const bool joins = node.op == Operator::onnx("Concat");
    if (!joins && kind_of(node.op) != OpKind::view && node.op != Operator::onnx("Cast"))
      return false;
    for (size_t part = joins ? node.inputs.size() : 1; part-- > 0;) {
      TRY_ASSIGN(const bool has_count, update_shape(node.inputs[part]));
      if (!has_count) continue;
      TRY(infer_again(*graph_, value.producer));
      return true;
    }
    return false;
  }

  Result<bool> update_shape_constant(ValueId shape) {
    if (std::ranges::count(changed_, shape) > 0) return true;
    Value& value = graph_->values[shape];
    Dims dims = read_integers(*value.data, value.type.element).value_or(Dims());
    const auto axis = last_axis_of(dims, old_count_);
    if (!axis) return false;
    for (const NodeId reader : uses_.consumers[shape])
      if (reader < head_ && kind_of(graph_->nodes[reader].op) != OpKind::view)
        return invalid(
            "the old class count is in the shape '{}', which cannot change because {} reads it too",
            value.name, describe(graph_->nodes[reader]));
    dims[*axis] = classes_;
    value.data = Constant::of_integers(value.type.element, dims);
    changed_.push_back(shape);
    return true;
  }

  Graph* graph_;
  Uses uses_;
  NodeId head_;
  int64_t old_count_;
  int64_t classes_;
  std::vector<std::pair<ValueId, size_t>> axes_;
  std::set<ValueId> resized_;
  std::vector<ValueId> changed_;
};

}  // namespace

Result<std::vector<ValueId>> resize_head(Graph& graph, const Layer& layer, int64_t classes) {
  const ParameterUse& first = layer.uses.front();
  const auto weights = WeightAxes::of(graph, first);
  if (!weights)
    return invalid("the last layer is {}, but must be a convolution, Gemm or MatMul",
                   describe(graph.nodes[layer.head()]));
  const Value& operand = graph.values[graph.nodes[first.node].inputs[first.input]];
  HeadResizer resizer(graph, layer.head(), operand.type.dims[weights->outputs], classes);
  for (const ParameterUse& use : layer.uses) TRY(resizer.resize(use));
  return std::move(resizer).finish();
}

}  // namespace tenon::core::train
