// If, Loop and Scan, whose subgraphs read outer values by name, as the core's closed forms.
#include "import/axes.hpp"
#include "ops/loop.hpp"
#include "ops/scan.hpp"

namespace tenon::onnx {
namespace {

Status add_branch(const Compound& node, Name attribute, Scope& branch) {
  TENON_TRY_ASSIGN(const Operands given, node.translate(attribute, branch, {}).context(attribute));
  TENON_TRY_ASSIGN(const Values results, as_tensors(given).context("the outputs of ", attribute));
  return branch.add_outputs(results);
}

Status share_arguments(const Scope& from, Scope& to) {
  for (const ValueId argument : from.arguments()) TENON_TRY(to.capture(argument));
  return {};
}

Result<Operands> lower_if(Compound& node, Typing typing) {
  TENON_TRY_ASSIGN(Scope then_branch, node.scope->nest(typing));
  TENON_TRY_ASSIGN(Scope else_branch, node.scope->nest(typing));
  TENON_TRY(add_branch(node, "then_branch", then_branch));
  TENON_TRY(share_arguments(then_branch, else_branch));
  TENON_TRY(add_branch(node, "else_branch", else_branch));
  TENON_TRY(share_arguments(else_branch, then_branch));

  Values inputs = then_branch.arguments();
  inputs.insert(inputs.begin(), node.draft.input(0));
  const Attributes branches{{"then_branch", Subgraph(then_branch.builder())},
                            {"else_branch", Subgraph(else_branch.builder())}};
  return as_operands(node.draft.add(
      {.op = "If", .inputs = inputs, .attributes = branches, .domain = TENON_DOMAIN_TENON},
      node.draft.node.outputs.size()));
}

// The file's carried values, of which the core carries only the tensors. A sequence enters the body
// with its items hidden, and what the body appends to it leaves as a scan output.
class CarriedOperands {
 public:
  explicit CarriedOperands(Operands initial) : initial_(std::move(initial)) {}

  size_t size() const { return initial_.size(); }

  Result<Values> initial_tensors() const {
    Operands tensors;
    for (size_t i = 0; i < size(); ++i)
      if (is_tensor(i)) tensors.push_back(initial_[i]);
    return as_tensors(tensors);
  }

  Operands body_inputs(const LoopDraft& loop) const {
    Operands inputs{loop.iteration, loop.condition};
    auto tensor = loop.carried.begin();
    for (size_t i = 0; i < size(); ++i)
      inputs.push_back(is_tensor(i) ? Operand(*tensor++) : Items{.continued = i});
    return inputs;
  }

  /// Takes the file's body's outputs. The appended items go last.
  Result<Values> body_results(LoopDraft& loop, const Operands& given) {
    if (given.size() <= size())
      return invalid("its body has ", given.size(), " outputs, but needs ", size() + 1);
    Operands results{given[0]};
    Values appended;
    for (size_t i = 0; i + 1 < given.size(); ++i) {
      if (i >= size() || is_tensor(i)) {
        results.push_back(given[i + 1]);
        continue;
      }
      const auto* items = std::get_if<Items>(&given[i + 1]);
      if (!items || items->continued != i) return hidden_items();
      if (items->values.empty()) continue;
      appended.push_back(stack(loop.inner, items->values));
      grown_.push_back(i);
    }
    TENON_TRY_ASSIGN(Values tensors, as_tensors(results));
    tensors.insert(tensors.end(), appended.begin(), appended.end());
    return tensors;
  }

  /// Takes the core's outputs, and gives the file's.
  Operands outputs(Formula& formula, const Values& given) const {
    Operands results = initial_;
    auto next = given.begin();
    for (size_t i = 0; i < size(); ++i)
      if (is_tensor(i)) results[i] = *next++;
    while (given.end() - next > std::ssize(grown_)) results.emplace_back(*next++);
    for (const size_t i : grown_)
      results[i] = extended(formula, initial_[i], merge_axes(formula, *next++, 0));
    return results;
  }

 private:
  bool is_tensor(size_t index) const { return std::holds_alternative<ValueId>(initial_[index]); }

  Operands initial_;
  std::vector<size_t> grown_;  ///< The sequences that the body appends to.
};

Result<Operands> lower_loop(Compound& node, Typing typing) {
  Draft& draft = node.draft;
  const auto controls = std::min<std::ptrdiff_t>(2, std::ssize(node.inputs));
  CarriedOperands carried(Operands(node.inputs.begin() + controls, node.inputs.end()));
  TENON_TRY_ASSIGN(const Values initial, carried.initial_tensors());
  TENON_TRY_ASSIGN(LoopDraft loop, LoopDraft::open(*node.scope, typing, draft.name(), initial));
  TENON_TRY_ASSIGN(const Operands given,
                   node.translate("body", loop.body, carried.body_inputs(loop)));
  TENON_TRY_ASSIGN(const Values results, carried.body_results(loop, given));
  TENON_TRY_ASSIGN(const Values outputs,
                   loop.close(draft, draft.input(0), draft.input(1), results));
  return carried.outputs(draft, outputs);
}

// Exporters guard code that suits only some shapes with an If, so a subgraph that does not build
// for the shapes at hand need not be wrong.
template <Result<Operands> (*Lower)(Compound&, Typing)>
Result<Operands> with_either_typing(Compound& node) {
  Compound first = node;
  Result<Operands> outputs = Lower(first, Typing::exact);
  if (!outputs && outputs.error().code() == TENON_INVALID) return Lower(node, Typing::loose);
  TENON_TRY(first.draft.status());
  return outputs;
}

}  // namespace

Lowering find_control_lowering(Name op) {
  if (op == "If") return with_either_typing<lower_if>;
  if (op == "Loop") return with_either_typing<lower_loop>;
  if (op == "Scan") return with_either_typing<lower_scan>;
  return nullptr;
}

}  // namespace tenon::onnx
