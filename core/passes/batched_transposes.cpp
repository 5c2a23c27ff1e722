#include "passes/batched_transposes.hpp"

#include "ops/inference_context.hpp"
#include "passes/dead_nodes.hpp"
#include "passes/permutation.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {
namespace {

// Evaluates shape tensors symbolically, in terms of the shape of `source`. Each entry is a size,
// `open_dim` if it is unknown, or -2 - i for the dynamic dimension i of `source`.
class SymbolicShapes {
 public:
  SymbolicShapes(const Graph& graph, ValueId source)
      : graph_(&graph), source_(source), of_source_(graph.values[source].type.dims) {
    for (int64_t axis = 0; axis < std::ssize(of_source_); ++axis)
      if (of_source_[axis] == open_dim) of_source_[axis] = open_dim - 1 - axis;
  }

  const Dims& of_source() const { return of_source_; }

  Dims of_result(const Node& reshape) const {
    Dims dims = graph_->values[reshape.outputs[0]].type.dims;
    const Dims asked = of_list(reshape.inputs[1], max_depth);
    for (size_t axis = 0; axis < dims.size() && asked.size() == dims.size(); ++axis)
      if (dims[axis] == open_dim && asked[axis] != 0) dims[axis] = asked[axis];
    return dims;
  }

 private:
  static constexpr int max_depth = 4;

  // The entries of a 1-D shape tensor. Empty if its length is unknown.
  Dims of_list(ValueId id, int depth) const {
    const Value& list = graph_->values[id];
    if (!list.type.is_fixed() || list.type.rank() != 1 ||
        list.type.dims[0] > InferenceContext::max_propagated_elements)
      return {};
    if (auto numbers = list.data ? read_integers(*list.data, list.type.element) : std::nullopt) {
      for (int64_t& number : *numbers) number = std::max(number, open_dim);
      return *numbers;
    }
    const Dims items =
        list.producer && depth > 0 ? given_by(graph_->nodes[list.producer], depth - 1) : Dims();
    return std::ssize(items) == list.type.dims[0] ? items : Dims(list.type.dims[0], open_dim);
  }

  Dims given_by(const Node& node, int depth) const {
    const auto part = [&](const Dims& whole, int64_t start) {
      const int64_t count = graph_->values[node.outputs[0]].type.dims[0];
      if (start < 0 || start + count > std::ssize(whole)) return Dims();
      return Dims(whole.begin() + start, whole.begin() + start + count);
    };
    if (node.op == Operator::onnx("Shape") && node.inputs[0] == source_) {
      const auto start = NodeReader(*graph_, node).attribute<int64_t>("start");
      return part(of_source_, start < 0 ? start + std::ssize(of_source_) : start);
    }
    if (node.op == Operator::onnx("Slice")) {
      const auto* starts = node.canonical<Dims>("starts");
      const auto* steps = node.canonical<Dims>("steps");
      if (starts && steps && *steps == Dims{1})
        return part(of_list(node.inputs[0], depth), starts->front());
    }
    Dims items;
    if (node.op == Operator::onnx("Concat"))
      for (const ValueId input : node.inputs)
        for (const int64_t item : of_list(input, depth)) items.push_back(item);
    return items;
  }

  const Graph* graph_;
  ValueId source_;
  Dims of_source_;
};

const Node* made_by(const Graph& graph, ValueId id, std::string_view op) {
  const Value& value = graph.values[id];
  const bool is_plain = value.type.is_known() && !value.type.quantization;
  return is_plain && value.producer && graph.nodes[value.producer].op == Operator::onnx(op)
             ? &graph.nodes[value.producer]
             : nullptr;
}

// If `last` ends a matching Reshape -> Transpose -> Reshape, returns the equivalent Transpose.
std::optional<Node> as_one_transpose(const Graph& graph, const Node& last) {
  if (last.op != Operator::onnx("Reshape") || !made_by(graph, last.outputs[0], "Reshape"))
    return {};
  const Node* middle = made_by(graph, last.inputs[0], "Transpose");
  const Node* first = middle ? made_by(graph, middle->inputs[0], "Reshape") : nullptr;
  if (!first || graph.values[first->inputs[0]].type.quantization) return {};

  const SymbolicShapes shapes(graph, first->inputs[0]);
  const Dims& source = shapes.of_source();
  const Dims merged = shapes.of_result(*first);
  const Dims& inner = *middle->canonical<Dims>("perm");
  if (inner.empty() || inner[0] != 0 || merged.size() > source.size() ||
      !std::equal(merged.rbegin(), merged.rend() - 1, source.rbegin()))
    return {};
  Permutation perm = identity_permutation(source.size());
  const int64_t shift = std::ssize(source) - std::ssize(merged);
  for (size_t axis = 1; axis < inner.size(); ++axis) perm[shift + axis] = shift + inner[axis];
  if (shapes.of_result(last) != permuted(source, perm)) return {};
  return Node{Operator::onnx("Transpose"),
              {first->inputs[0]},
              {{"perm", perm}},
              middle->name,
              last.outputs,
              {},
              middle->origin};
}

}  // namespace

Result<Graph> merge_batched_transposes(Graph graph) {
  const auto is_match = [&](const Node& node) { return as_one_transpose(graph, node).has_value(); };
  if (std::ranges::none_of(graph.nodes, is_match)) return graph;
  Rewriter rewriter(graph);
  for (const Node& node : graph.nodes)
    TRY(rewriter.keep(as_one_transpose(graph, node).value_or(node)));
  return std::move(rewriter).finish().and_then(remove_dead_nodes);
}

}  // namespace tenon::core
