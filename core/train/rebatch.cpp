#include "train/rebatch.hpp"

#include <algorithm>

#include "ir/printer.hpp"
#include "passes/decompose.hpp"
#include "train/batch_rules.hpp"

namespace tenon::core::train {
namespace {

IndexedVector<ValueId, bool> find_batched(const Graph& graph, size_t input_count) {
  IndexedVector<ValueId, bool> is_batched(graph.values.size());
  for (size_t i = 0; i < input_count; ++i) is_batched[graph.inputs[i].value] = true;
  for (const Node& node : graph.nodes)
    if (std::ranges::any_of(node.inputs, [&](ValueId id) { return id && is_batched[id]; }))
      for (const ValueId output : node.outputs)
        if (output) is_batched[output] = true;
  return is_batched;
}

// All shapes must be static. MaxPool's Indices output is refused: batching would change its values.
bool has_batchable_operands(const Graph& graph, const Node& node) {
  if (node.op.name == "MaxPool" && node.outputs.size() > 1 && node.outputs[1]) return false;
  const auto is_plain = [&](ValueId id) { return !id || graph.values[id].type.is_fixed(); };
  return std::ranges::all_of(node.inputs, is_plain) && std::ranges::all_of(node.outputs, is_plain);
}

Failure cannot_batch(const Node& node) {
  return fail(TENON_UNSUPPORTED, "{} cannot be given a batch axis", describe(node));
}

}  // namespace

Dims merged_dims(Dims dims, int64_t copies) {
  if (dims.empty()) return {copies};
  dims[0] *= copies;
  return dims;
}

Batching::Batching(const Graph& old, const Node& node, Rewriter& rewriter,
                   const IndexedVector<ValueId, bool>& is_batched, int64_t copies)
    : NodeReader(old, node),
      old_(&old),
      rewriter_(&rewriter),
      is_batched_(&is_batched),
      copies_(copies),
      changed_(rewriter.with_mapped_inputs(node)) {
  rewriter.builder().derive_from(node);
}

bool Batching::is_only_batched(size_t input) const {
  for (size_t i = 0; i < input_count(); ++i)
    if (is_batched(i) != (i == input)) return false;
  return true;
}

ValueId Batching::shaped(std::string_view op, ValueId value, const Dims& dims) {
  GraphBuilder& builder = rewriter_->builder();
  if (error_ || builder.type(value).dims == dims) return value;
  Node added{Operator::onnx(op), {value, builder.integers(dims)}};
  added.name = formatted("{}/batch_{}", node().name, builder.graph().nodes.size());
  if (op == "Reshape") added.attributes = {{"allowzero", 1}};
  const auto result = builder.apply(std::move(added), builder.type(value));
  if (!result) error_ = result.error();
  return result.value_or(value);
}

void Batching::stack(size_t input, size_t rank) {
  Dims dims = stored(input).type.dims;
  dims.insert(dims.begin(), std::max(rank, dims.size()) - dims.size() + 1, 1);
  dims[0] = copies_;
  changed_.inputs[input] = shaped("Reshape", changed_.inputs[input], dims);
}

void Batching::repeat(size_t input) {
  const Dims& one = stored(input).type.dims;
  Dims stacked = one;
  stacked.insert(stacked.begin(), copies_);
  const ValueId all = shaped("Expand", changed_.inputs[input], stacked);
  changed_.inputs[input] = shaped("Reshape", all, merged_dims(one, copies_));
}

void Batching::set_list(size_t input, const Dims& items) {
  changed_.inputs.resize(std::max(changed_.inputs.size(), input + 1));
  changed_.inputs[input] = rewriter_->builder().integers(items);
}

Result<> Batching::finish() && {
  TRY_ASSIGN(const auto outputs, rewriter_->emit(changed_));
  for (size_t i = 0; i < outputs.size(); ++i)
    if (const ValueId old = node().outputs[i])
      rewriter_->replace(
          old, shaped("Reshape", outputs[i], merged_dims(old_->values[old].type.dims, copies_)));
  return error_ ? Failure(*error_) : Result<>();
}

Result<Graph> rebatch(const Graph& graph, size_t input_count, int64_t copies,
                      const Evaluator& evaluate) {
  const auto is_batched = find_batched(graph, input_count);
  std::vector<NodeId> composites;
  for (const NodeId id : graph.nodes.ids())
    if (const Node& node = graph.nodes[id];
        is_batched[node.outputs[0]] && !find_batch_rule(node.op) && can_decompose(graph, id))
      composites.push_back(id);
  if (!composites.empty()) {
    TRY_ASSIGN(const Graph expanded, decompose(graph, composites));
    TRY_ASSIGN(const Graph folded, fold_constants(expanded, evaluate));
    return rebatch(folded, input_count, copies, evaluate);
  }

  std::vector<TensorType> types = graph.of_inputs(&Value::type);
  for (TensorType& type : std::span(types).first(input_count))
    type.dims = merged_dims(type.dims, copies);
  Rewriter rewriter(graph, types);
  for (const Node& node : graph.nodes) {
    if (!is_batched[node.outputs[0]]) {
      TRY(rewriter.keep(node));
      continue;
    }
    const BatchRule rule = find_batch_rule(node.op);
    if (!rule || !has_batchable_operands(graph, node)) return cannot_batch(node);
    Batching batching(graph, node, rewriter, is_batched, copies);
    if (!rule(batching) || !std::move(batching).finish()) return cannot_batch(node);
  }
  for (const GraphOutput& output : graph.outputs)
    if (!is_batched[output.value])
      return fail(TENON_UNSUPPORTED, "output '{}' does not depend on the inputs", output.name);
  return std::move(rewriter).finish();
}

}  // namespace tenon::core::train
