#include "train/gradients/differentiate.hpp"

#include <algorithm>

#include "ir/printer.hpp"
#include "ops/catalog.hpp"
#include "passes/batched_transposes.hpp"
#include "passes/decompose.hpp"
#include "passes/layout.hpp"
#include "passes/operator_fusion.hpp"
#include "passes/qdq.hpp"
#include "train/gradients/rewrites.hpp"
#include "train/gradients/rules.hpp"

namespace tenon::core::train {
namespace {

// Whether the node reads or writes quantised activations. Quantised weights do not count.
bool computes_on_quantized(const Graph& graph, const Node& node) {
  const auto is_quantized_result = [&](ValueId id) {
    return id && graph.values[id].type.quantization && !graph.values[id].data;
  };
  return std::ranges::any_of(node.inputs, is_quantized_result) ||
         std::ranges::any_of(node.outputs, is_quantized_result);
}

// Decomposes operators that have no gradient rule, even those that no gradient passes through. If
// they were decomposed later, the layout pass would run again and could give forward nodes a
// different channel order from their gradients.
Result<Graph> decompose_to_rules(const Graph& graph, const Evaluator& evaluate) {
  std::vector<NodeId> composites;
  for (const NodeId id : graph.nodes.ids())
    if (const Node& node = graph.nodes[id]; can_decompose(graph, id) &&
                                            !find_gradient_rule(graph, node) &&
                                            !computes_on_quantized(graph, node))
      composites.push_back(id);
  if (composites.empty()) return graph;
  TRY_ASSIGN(const Graph expanded, decompose(graph, composites));
  TRY_ASSIGN(const Graph folded, fold_all(expanded, evaluate));
  return decompose_to_rules(folded, evaluate);
}

// Returns nullopt if the node has a gradient. Otherwise returns a suffix, perhaps empty, for the
// operator's name in the error message.
std::optional<std::string_view> unsupported_reason(const Graph& graph, const Node& node,
                                                   const ValueSet& requires_grad) {
  const auto is_stored_as_integers = [&](ValueId id) {
    return id && requires_grad[id] && graph.values[id].type.element != TENON_UNDEFINED &&
           !elements::floats.contains(graph.values[id].type.element);
  };
  if (std::ranges::any_of(node.inputs, is_stored_as_integers) ||
      std::ranges::any_of(node.outputs, is_stored_as_integers))
    return ", quantised";
  if (find_gradient_rule(graph, node)) return std::nullopt;
  const bool has_rule =
      find_schema(node.op) &&
      std::ranges::count(all_gradient_rules(), node.op.name, &GradientRule::op) > 0;
  return has_rule ? ", in this form" : "";
}

Result<> check_gradients(const Graph& graph, std::span<const NodeId> nodes,
                         const ValueSet& requires_grad) {
  std::vector<std::string> lacking;
  std::vector<const Origin*> named;
  for (const NodeId id : nodes) {
    const Node& node = graph.nodes[id];
    const auto reason = unsupported_reason(graph, node, requires_grad);
    if (!reason || std::ranges::count(named, node.origin.get()) > 0) continue;
    named.push_back(node.origin.get());
    lacking.push_back(formatted("'{}' ({}{})", node.origin->name, node.origin->op, *reason));
  }
  if (lacking.empty()) return {};
  return fail(
      TENON_UNSUPPORTED,
      "cannot backpropagate through nodes that have no gradient: {}; freeze the layers before them",
      joined(lacking));
}

ValueSet requires_grad_from(const Graph& graph, size_t first_parameter) {
  std::vector<ValueId> parameters;
  for (size_t i = first_parameter; i < graph.inputs.size(); ++i)
    parameters.push_back(graph.inputs[i].value);
  return values_requiring_grad(graph, parameters);
}

Node with_canonical_attributes(Node node) {
  for (const auto& [name, value] : node.canonical_attributes)
    set_attribute(node.attributes, name, value);
  return node;
}

}  // namespace

Result<Graph> make_differentiable(const Graph& graph, size_t first_parameter,
                                  const Evaluator& evaluate) {
  TRY_ASSIGN(Graph next, fold_all(graph, evaluate));
  TRY_ASSIGN(std::optional<Graph> fused, fuse_operators(next));
  TRY_ASSIGN(next, decompose_to_rules(fused ? *fused : next, evaluate));
  TRY_ASSIGN(next, merge_batched_transposes(std::move(next)));
  TRY_ASSIGN(next, choose_layout(next, TENON_CHANNELS_LAST));
  TRY_ASSIGN(next, fold_all(next, evaluate));
  const ValueSet requires_grad = requires_grad_from(next, first_parameter);
  TRY(check_gradients(next, nodes_to_differentiate(next, requires_grad), requires_grad));
  TRY_ASSIGN(next, reduce_saved_activations(next, requires_grad));
  return with_unique_names(std::move(next));
}

Result<std::vector<ValueId>> add_gradients(GraphBuilder& builder, std::span<const Seed> seeds,
                                           std::span<const ValueId> parameters) {
  const Graph& graph = builder.graph();
  const ValueSet requires_grad = values_requiring_grad(graph, parameters);
  const size_t forward_count = graph.nodes.size();
  GradientSums sums(graph.values.size());
  // Seeds and parameters have no forward node, so the nodes added for them take the value's name.
  const auto tape_of = [&](ValueId value, Phase phase) {
    const std::string& name = graph.values[value].name;
    return Tape(builder, {.name = name, .origin = std::make_shared<Origin>(Origin{name, "Add"})},
                phase);
  };
  for (const auto& [value, gradient] : seeds) {
    if (!requires_grad[value]) continue;
    Tape tape = tape_of(value, Phase::gradient_sum);
    sums[value] = sums[value] ? tape.apply("Add", {sums[value], gradient}) : gradient;
    TRY(tape.status());
  }

  for (size_t i = forward_count; i-- > 0;) {
    const NodeId id(i);
    if (std::ranges::none_of(graph.nodes[id].outputs, [&](ValueId y) { return y && sums[y]; }))
      continue;
    TRY(check_gradients(graph, {&id, 1}, requires_grad));
    const Node node = with_canonical_attributes(graph.nodes[id]);
    Backward backward(builder, node, requires_grad, sums);
    find_gradient_rule(graph, node)->apply(backward);
    TRY(with_context(backward.status(), [&] { return "differentiating " + describe(node); }));
  }

  std::vector<ValueId> gradients;
  for (const ValueId parameter : parameters) {
    Tape tape = tape_of(parameter, Phase::gradient_sum);
    const Dims dims = builder.type(parameter).dims;
    gradients.push_back(sums[parameter] ? Term(tape, sums[parameter]).broadcast_to(dims)
                                        : ValueId());
    TRY(tape.status());
  }
  return gradients;
}

}  // namespace tenon::core::train
