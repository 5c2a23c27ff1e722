#include "passes/grow_in_place.hpp"

#include <algorithm>
#include <map>

#include "build_options.hpp"
#include "ops/subgraph.hpp"
#include "passes/decompose.hpp"
#include "passes/permutation.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {
namespace {

// Whether the node is a no-op. PyTorch exports a cache's first use as a Concat with one input.
bool is_pass_through(const Graph& graph, const Node& node) {
  return (node.op == Operator::onnx("Identity") || node.op == Operator::onnx("Concat")) &&
         node.inputs.size() == 1 &&
         graph.values[node.inputs[0]].type == graph.values[node.outputs[0]].type;
}

ValueId behind_identities(const Graph& graph, ValueId value) {
  while (const NodeId producer = value ? graph.values[value].producer : NodeId()) {
    if (!is_pass_through(graph, graph.nodes[producer])) break;
    value = graph.nodes[producer].inputs[0];
  }
  return value;
}

NodeId producer_behind_identities(const Graph& graph, ValueId value) {
  return graph.values[behind_identities(graph, value)].producer;
}

// The index of the input at which the node reads `value`, or its input count if it does not.
size_t port_of(const Graph& graph, const Node& node, ValueId value) {
  const auto source = [&](ValueId input) { return behind_identities(graph, input); };
  return std::ranges::find(node.inputs, value, source) - node.inputs.begin();
}

// The Concat, if any, that computes the next state by appending rows to the current one.
NodeId appender_of(const Graph& graph, const StatePair& state) {
  const ValueId past = graph.inputs[state.input].value;
  const ValueId next = graph.outputs[state.output].value;
  const auto axis = concatenated_axis(graph, next, past);
  const TensorType& type = graph.values[past].type;
  if (!axis || type.dims[*axis] != open_dim || tenon_element_bits(type.element) < 8) return {};
  const Node& node = graph.nodes[producer_behind_identities(graph, next)];
  const auto is_plain = [&](ValueId id) { return !graph.values[id].type.quantization; };
  const bool appends = node.op == Operator::onnx("Concat") && node.inputs.size() > 1 &&
                       port_of(graph, node, past) == 0 && is_plain(next) &&
                       std::ranges::all_of(node.inputs, is_plain);
  return appends ? producer_behind_identities(graph, next) : NodeId();
}

// Decomposes operators such as Attention that update a state, to expose the Concat inside.
Result<Graph> expose_concats(const Graph& graph, std::span<const StatePair> states) {
  std::vector<NodeId> composites;
  for (const StatePair& state : states) {
    const NodeId producer = producer_behind_identities(graph, graph.outputs[state.output].value);
    if (producer && can_decompose(graph, producer) &&
        port_of(graph, graph.nodes[producer], graph.inputs[state.input].value) <
            graph.nodes[producer].inputs.size())
      composites.push_back(producer);
  }
  std::ranges::sort(composites);
  return decompose(graph, composites);
}

Result<ValueId> transposed(GraphBuilder& builder, ValueId value, const Permutation& perm) {
  if (is_identity(perm)) return value;
  return builder.apply({Operator::onnx("Transpose"),
                        {value},
                        {{"perm", perm}},
                        builder.graph().values[value].name + "/transposed"});
}

Permutation axis_to_front(size_t rank, size_t axis) {
  return with_axis_first(identity_permutation(rank), axis);
}

// Replaces the Concat by an Append. Returns the next state in stored order, growing axis first.
Result<ValueId> replace_with_append(Rewriter& rewriter, const Node& concat,
                                    const StatePair& state) {
  GraphBuilder& builder = rewriter.builder();
  builder.derive_from(concat);
  const ValueId stored = builder.graph().inputs[state.input].value;
  const Permutation to_front = axis_to_front(builder.type(stored).rank(), *state.appended_axis);
  Node rest = rewriter.with_mapped_inputs(concat);
  rest.inputs.erase(rest.inputs.begin());
  rest.name += "/rows";
  TRY_ASSIGN(ValueId rows, rest.inputs.size() == 1 ? rest.inputs[0] : builder.apply(rest));
  TRY_ASSIGN(rows, transposed(builder, rows, to_front));
  TRY_ASSIGN(const ValueId next,
             builder.apply({Operator::tenon("Append"),
                            {stored, rows},
                            {{"axis", static_cast<int64_t>(*state.appended_axis)}},
                            concat.name}));
  TRY_ASSIGN(const ValueId as_in_model, transposed(builder, next, inverse(to_front)));
  rewriter.replace(concat.outputs[0], as_in_model);
  return next;
}

}  // namespace

std::optional<size_t> concatenated_axis(const Graph& graph, ValueId whole, ValueId part) {
  const NodeId producer = producer_behind_identities(graph, whole);
  if (!producer) return std::nullopt;
  const Node& node = graph.nodes[producer];
  const size_t port = port_of(graph, node, part);
  if (port == node.inputs.size()) return std::nullopt;
  if (node.op == Operator::onnx("Concat")) {
    const int64_t axis = std::get<int64_t>(*find_attribute(node.attributes, "axis"));
    const int64_t rank = std::ssize(graph.values[part].type.dims);
    if (axis >= -rank && axis < rank) return axis < 0 ? axis + rank : axis;
  } else if (node.op == Operator::tenon("If") && port >= first_branch_argument) {
    const size_t result =
        std::ranges::find(node.outputs, behind_identities(graph, whole)) - node.outputs.begin();
    for (const bool condition : {true, false}) {
      const Graph& branch =
          *std::get<Subgraph>(*find_attribute(node.attributes, branch_name(condition)));
      const size_t argument = port - first_branch_argument;
      if (argument >= branch.inputs.size() || result >= branch.outputs.size()) break;
      const auto axis =
          concatenated_axis(branch, branch.outputs[result].value, branch.inputs[argument].value);
      if (axis && *axis < graph.values[part].type.rank()) return axis;
    }
  }
  return std::nullopt;
}

Result<Graph> grow_in_place(const Graph& graph, std::span<StatePair> states) {
  if constexpr (!is_kept("Append")) return graph;
  TRY_ASSIGN(const Graph old, expose_concats(graph, states));
  std::vector<TensorType> types = old.of_inputs(&Value::type);
  std::map<NodeId, const StatePair*> appenders;
  for (StatePair& state : states) {
    const NodeId concat = appender_of(old, state);
    if (!concat) continue;
    appenders[concat] = &state;
    state.appended_axis =
        concatenated_axis(old, old.outputs[state.output].value, old.inputs[state.input].value);
    types[state.input].dims = with_axis_first(types[state.input].dims, *state.appended_axis);
  }

  Rewriter rewriter(old, types);
  for (const auto& [concat, state] : appenders) {
    rewriter.builder().derive_from(old.nodes[concat]);
    const ValueId past = old.inputs[state->input].value;
    const Permutation to_front = axis_to_front(types[state->input].rank(), *state->appended_axis);
    TRY_ASSIGN(const ValueId as_in_model,
               transposed(rewriter.builder(), rewriter.mapped(past), inverse(to_front)));
    rewriter.replace(past, as_in_model);
  }
  std::map<size_t, ValueId> next_values;
  for (const NodeId id : old.nodes.ids()) {
    if (const auto found = appenders.find(id); found != appenders.end()) {
      TRY_ASSIGN(next_values[found->second->output],
                 replace_with_append(rewriter, old.nodes[id], *found->second));
    } else if (const Node& node = old.nodes[id]; is_pass_through(old, node)) {
      rewriter.replace(node.outputs[0], rewriter.mapped(node.inputs[0]));
    } else {
      TRY(rewriter.keep(node));
    }
  }
  TRY_ASSIGN(Graph rewritten, std::move(rewriter).finish());
  for (const auto& [output, next] : next_values) rewritten.outputs[output].value = next;
  return rewritten;
}

Dims with_axis_first(Dims dims, size_t axis) {
  std::ranges::rotate(std::span(dims).first(axis + 1), std::span(dims).subspan(axis).begin());
  return dims;
}

Dims with_axis_restored(Dims dims, size_t axis) {
  std::ranges::rotate(std::span(dims).first(axis + 1), std::span(dims).begin() + 1);
  return dims;
}

}  // namespace tenon::core
