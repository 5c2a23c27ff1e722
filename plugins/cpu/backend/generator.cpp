#include "backend/generator.hpp"

#include <algorithm>
#include <cmath>

#include "fusion/elementwise_group.hpp"

namespace tenon::cpu {
namespace {

// Only moderate factors are folded, so this takes weights near the top of float32's range.
bool folding_may_overflow(const Request& request) {
  const Node head = request.head();
  const bool is_scaled =
      std::ranges::any_of(request.pattern.channel_steps, &ChannelStep::multiplies) ||
      (head.is("Gemm") && std::abs(head.real("alpha")) > 1);
  const Value weights = is_scaled ? constant_weights(head) : Value();
  return weights && !weights.type().quantization() && weights.element() != TENON_FLOAT16 &&
         request.weight_magnitudes().largest > 0x1p96F;
}

// The Cast of a layer's weights is the one node that a pattern takes without asking.
void claim_pattern(const Offer& offer, const Pattern& pattern) {
  if (std::ranges::all_of(pattern.nodes, [&](Node node) { return offer.is_free(node); })) {
    offer.claim(pattern.nodes);
  } else {
    offer.decline(pattern.head, "the Cast of its weights has gone elsewhere");
  }
}

}  // namespace

Operators all_operators() {
  Operators all;
  for (const auto family : {convolutions,
                            transposed_convolutions,
                            matmuls,
                            block_matmuls,
                            causal_attention,
                            position_operators,
                            recurrent_layers,
                            pools,
                            elementwise,
                            reductions,
                            normalizations,
                            movements,
                            gathers,
                            masks,
                            generators,
                            top_k,
                            suppressions,
                            detections,
                            resizes,
                            grid_sample,
                            roi_align,
                            signals,
                            integer_convolutions,
                            integer_transposed_convolutions,
                            integer_matmuls,
                            plain_matmuls,
                            dynamic_quantization,
                            integer_pools,
                            weight_gradients,
                            activation_gradients,
                            pool_gradients,
                            row_gradients,
                            gather_gradient,
                            resize_gradient,
                            losses,
                            optimizers})
    for (const Operator& op : family()) all.push_back(op);
  return all;
}

Generator::Generator(Machine machine, std::string device)
    : machine_(machine), device_(std::move(device)) {
  for (const Operator& op : all_operators()) operators_[op.name].push_back(op);
}

const Operator* Generator::find(Node node) const {
  const auto named = operators_.find(node.op());
  if (!is_known(node) || named == operators_.end()) return nullptr;
  for (const Operator& op : named->second)
    if (op.takes.test(node)) return &op;
  return nullptr;
}

// This is asked for each operand, so it skips a test of all operands where there is no choice.
const Operator& Generator::operator_of(Node head) const {
  const Operators& named = operators_.find(head.op())->second;
  return named.size() == 1 ? named.front() : *find(head);
}

const char* Generator::unsupported_reason(Node node) const {
  if (const Operator* op = find(node))
    return op->unsupported_reason ? op->unsupported_reason(node) : nullptr;
  return is_known(node) && operators_.contains(node.op()) ? "no kernel for these element types"
                                                          : "no kernel for this operator";
}

Pattern Generator::match(Node head, const std::function<bool(Node)>& is_available,
                         bool is_claimed) const {
  const auto match_alone = [&](Node node) {
    const Operator& op = operator_of(node);
    Fusions fusions = op.fusions ? op.fusions(node) : Fusions();
    fusions.broadcast_residual = is_claimed;
    return Pattern::match(node, fusions, is_available);
  };
  Pattern pattern = match_alone(head);
  const auto match_next = [&](Node node) {
    return !is_claimed && unsupported_reason(node) ? std::nullopt
                                                   : std::optional(match_alone(node));
  };
  if (const auto extend = operator_of(head).extend)
    extend(pattern, {is_available, match_next, is_claimed});
  return pattern;
}

Status Generator::claim(const Offer& offer) {
  const auto is_free = [&](Node node) { return offer.is_free(node); };
  // Match the patterns that extend furthest upstream first, while their producers are unclaimed.
  enum class ClaimPass { attention, packing, others };
  for (const ClaimPass pass : {ClaimPass::attention, ClaimPass::packing, ClaimPass::others}) {
    for (const Node node : offer.nodes()) {
      if (!is_free(node) || (pass == ClaimPass::attention && !node.is("MatMul"))) continue;
      const Operator* op = find(node);
      if (pass == ClaimPass::packing && !(op && op->pack)) continue;
      if (const char* reason = unsupported_reason(node)) {
        if (pass == ClaimPass::others) offer.decline(node, reason);
      } else if (!op->is_elementwise) {
        const Pattern pattern = match(node, is_free, false);
        if (pass != ClaimPass::attention || pattern.scores) claim_pattern(offer, pattern);
      }
    }
  }
  claim_elementwise(offer);
  return {};
}

// Every node that is still free and supported is elementwise. A group grows from its last node.
void Generator::claim_elementwise(const Offer& offer) const {
  const auto is_available = [&](Node node) {
    return offer.is_free(node) && !unsupported_reason(node);
  };
  for (size_t i = offer.nodes().size(); i-- > 0;)
    if (const Node last = offer.nodes()[i]; is_available(last))
      offer.claim(elementwise_group(last, is_available));
}

// Rebuilds a claimed group's pattern. The core never splits such a group, because only its last
// node has consumers outside it.
Pattern Generator::pattern_of(Group group) const {
  const NodeList nodes = group.nodes();
  Node head = nodes[0];
  for (size_t i = 0; nodes.size() > 1 && i < nodes.size(); ++i) {
    const Operator* op = find(nodes[i]);
    if (op && op->pack) head = nodes[i];
    if (op && op->extend) break;
  }
  return match(head, [&](Node node) { return std::ranges::count(nodes, node) > 0; }, true);
}

void Generator::query_input(Group group, size_t index, tenon_operand_needs& needs) {
  const Value value = group.inputs()[index];
  const Pattern pattern = pattern_of(group);
  const Operator& op = operator_of(pattern.head);
  if (op.ignores_input && op.ignores_input(group, index))
    needs.flags |= TENON_OPERAND_UNUSED_AT_RUN;
  if (!value.is_constant()) return;
  if (op.reads_in_place && op.reads_in_place(pattern.head) == value) {
    needs.flags |= TENON_OPERAND_ANY_ALIGNMENT;
  } else if (op.pack && !pattern.reads_at_run(value)) {
    needs.flags |= TENON_OPERAND_UNUSED_AT_RUN;
  }
}

void Generator::query_output(Group group, size_t index, tenon_operand_needs& needs) {
  const Pattern pattern = pattern_of(group);
  const Operator& op = operator_of(pattern.head);
  Value inplace_input =
      op.inplace_input ? op.inplace_input(pattern.head, index) : pattern.last().residual;
  if (!inplace_input) inplace_input = pattern.mask;
  if (op.is_elementwise) inplace_input = overwritable_input(group);
  if (!inplace_input) return;
  needs.flags |= TENON_OPERAND_MAY_OVERWRITE_INPUT;
  needs.input_index = static_cast<uint32_t>(group.input_index(inplace_input));
}

Result<Kernel> Generator::create_kernel(const KernelArgs& args) {
  const Request request{machine_, args, pattern_of(args.group())};
  const Operator& op = *find(request.head());
  for (const Pattern* layer : request.pattern.layers())
    if (folding_may_overflow({machine_, args, *layer}))
      return unsupported("its weights are too large to have a factor folded into them");
  TENON_TRY_ASSIGN(const Specializer specialize,
                   op.pack ? op.pack(request) : Specializer(op.specialize));
  Machine at_run = machine_;
  at_run.flushes_subnormals = op.flushes_subnormals;
  return [this, specialize, at_run](const KernelArgs& shaped) {
    return specialize({at_run, shaped, pattern_of(shaped.group())});
  };
}

}  // namespace tenon::cpu
