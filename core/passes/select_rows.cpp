#include "passes/select_rows.hpp"

#include <algorithm>
#include <map>

#include "ops/catalog.hpp"
#include "passes/matching.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {
namespace {

// Tells which nodes treat each token's row on its own.
class RowRules {
 public:
  RowRules(const Graph& graph, int64_t tokens) : graph_(&graph), tokens_(tokens) {}

  // Whether the value is [tokens, n] or [1, tokens, n].
  bool has_rows(ValueId value) const {
    if (!value) return false;
    const Dims& dims = type(value).dims;
    return (dims.size() == 2 || (dims.size() == 3 && dims[0] == 1)) &&
           dims[dims.size() - 2] == tokens_ && dims.back() != open_dim && !type(value).quantization;
  }

  bool is_row_wise(const Node& node) const {
    const auto fits = [this](ValueId id) { return !id || has_rows(id) || is_one_row(id); };
    if (!find_schema(node.op) || !std::ranges::all_of(node.outputs, fits)) return false;
    // DynamicQuantizeLinear is not among these, since its scale depends on every row.
    if (kind_of(node.op) == OpKind::elementwise || is_one_of(node, {"Cast", "SwiGLU", "GeGLU"}))
      return std::ranges::all_of(node.inputs, fits);
    const ValueId x = node.input(0);
    const auto is_parameter = [this](ValueId id) {
      return !id || (type(id).is_fixed() && !has_rows(id));
    };
    if (!has_rows(x) || !has_rows(node.outputs[0]) ||
        !std::all_of(node.inputs.begin() + 1, node.inputs.end(), is_parameter))
      return false;
    const int64_t last_axis = std::ssize(type(x).dims) - 1;
    if (kind_of(node.op) == OpKind::view)
      return tokens_ == open_dim && type(x).dims.back() == type(node.outputs[0]).dims.back();
    if (is_one_of(node, {"RMSNormalization", "LayerNormalization"}))
      return has_canonical(node, "axis", last_axis);
    if (is_onnx(node, "ReduceMean")) return has_canonical(node, "axes", Dims{last_axis});
    if (is_one_of(node, {"Gemm"}))
      return NodeReader(*graph_, node).attribute<int64_t>("transA") == 0;
    return is_one_of(node, {"MatMul", "MatMulInteger", "MatMulNBits"}) &&
           type(node.inputs[1]).rank() == 2;
  }

 private:
  const TensorType& type(ValueId value) const { return graph_->values[value].type; }

  bool is_one_row(ValueId value) const {
    const Dims& dims = type(value).dims;
    return type(value).is_fixed() && (dims.empty() || element_count(dims) == dims.back());
  }

  template <class T>
  static bool has_canonical(const Node& node, Name name, const T& wanted) {
    const T* found = node.canonical<T>(name);
    return found && *found == wanted;
  }

  const Graph* graph_;
  int64_t tokens_;
};

// The row-wise nodes whose results go only to one another and to the output.
IndexedVector<NodeId, bool> row_wise_tail(const Graph& graph, ValueId output,
                                          const RowRules& rules) {
  const Uses uses(graph);
  IndexedVector<NodeId, bool> is_in_tail(graph.nodes.size());
  const auto stays_in_tail = [&](ValueId value) {
    return !value || (std::ranges::count(graph.outputs, value, &GraphOutput::value) ==
                          (value == output ? 1 : 0) &&
                      std::ranges::all_of(uses.consumers[value],
                                          [&](NodeId id) -> bool { return is_in_tail[id]; }));
  };
  for (size_t i = graph.nodes.size(); i-- > 0;) {
    const Node& node = graph.nodes[NodeId(i)];
    is_in_tail[NodeId(i)] =
        std::ranges::all_of(node.outputs, stays_in_tail) && rules.is_row_wise(node);
  }
  return is_in_tail;
}

}  // namespace

Result<Graph> select_rows(const Graph& graph, size_t output) {
  const ValueId logits = graph.outputs[output].value;
  const TensorType& type = graph.values[logits].type;
  if (type.rank() != 3)
    return fail(TENON_UNSUPPORTED, "output '{}' is {}, and not [1, tokens, n]",
                graph.outputs[output].name, to_string(type));
  const RowRules rules(graph, type.dims[1]);
  const auto is_in_tail = row_wise_tail(graph, logits, rules);

  Rewriter rewriter(graph);
  GraphBuilder& builder = rewriter.builder();
  const ValueId rows =
      builder.add_argument(std::string(logits_rows_name), {TENON_INT64, {open_dim}});
  std::map<ValueId, ValueId> selections;
  const auto selected = [&](ValueId old) -> Result<ValueId> {
    const Value& value = graph.values[old];
    if (value.producer && is_in_tail[value.producer]) return rewriter.mapped(old);
    if (!selections.contains(old)) {
      const std::string name = formatted("{}/{}", value.name, logits_rows_name);
      builder.derive_from(Origin{name, "Gather"});
      TRY_ASSIGN(selections[old], builder.apply({Operator::onnx("Gather"),
                                                 {rewriter.mapped(old), rows},
                                                 {{"axis", std::ssize(value.type.dims) - 2}},
                                                 name}));
    }
    return selections[old];
  };
  for (const NodeId id : graph.nodes.ids()) {
    const Node& old = graph.nodes[id];
    if (!is_in_tail[id]) {
      TRY(rewriter.keep(old));
      continue;
    }
    Node node = old;
    for (ValueId& input : node.inputs) {
      TRY_ASSIGN(input, rules.has_rows(input) ? selected(input) : rewriter.mapped(input));
    }
    TRY_ASSIGN(const auto results, rewriter.emit(std::move(node)));
    for (size_t i = 0; i < results.size(); ++i)
      if (results[i]) rewriter.replace(old.outputs[i], results[i]);
  }
  TRY_ASSIGN(const ValueId result, selected(logits));
  TRY_ASSIGN(Graph rewritten, std::move(rewriter).finish());
  rewritten.outputs[output].value = result;
  return rewritten;
}

}  // namespace tenon::core
