#include "generator.hpp"

#include "driver/allocator.hpp"

namespace tenon::opencl {
namespace {

Fusions fusions_of(const Operator& op, Node node) {
  return op.fusions ? op.fusions(node) : Fusions();
}

// The head's inputs that the operator uses in the given way.
std::vector<Value> inputs_for(InputUse use, const Operator& op, Node head) {
  std::vector<Value> values;
  for (size_t i = 0; i < head.inputs().size(); ++i)
    if (head.input(i) && op.use(head, i) == use) values.push_back(head.input(i));
  return values;
}

bool is_empty(Value value) { return value && value.type().count() == 0; }

}  // namespace

Operators all_operators() {
  Operators all;
  for (const auto family : {convolutions, matmuls, pools, elementwise, reductions, data_movement,
                            pad_and_gather, resizes})
    for (const Operator& op : family()) all.push_back(op);
  return all;
}

Generator::Generator(Device& device, Queue& queue) : device_(&device), queue_(&queue) {
  for (const Operator& op : all_operators()) operators_.emplace(op.name, op);
}

KernelGenerator::Traits Generator::traits() const {
  return {.channel_order = TENON_CHANNELS_LAST,
          .default_space = device_space,
          .queues_work = true,
          .device = device_->description()};
}

std::string Generator::too_large_reason(Node node) const {
  for (const ValueList operands : {node.inputs(), node.outputs()})
    for (const Value value : operands)
      if (value && value.type().is_fixed() && value.type().count() > device_->max_tensor_elements())
        return concat(value.type().to_string(), " has more than the ",
                      device_->max_tensor_elements(),
                      " elements that a tensor can have on this device");
  return {};
}

std::string Generator::unsupported_reason(Node node) const {
  if (!node.is_standard() || !operators_.contains(node.op())) return "no kernel for this operator";
  const Operator& op = operator_of(node);
  if (!node.output()) return "its kernel needs the first output";
  std::vector<Value> operands = inputs_for(InputUse::device, op, node);
  for (const ValueList list : {node.inputs(), node.outputs()})
    for (const Value value : list)
      if (value && value.type().quantization()) return "its kernels take no quantised types";
  operands.push_back(node.output());
  for (const Value value : operands)
    if (!is_plain_float(value))
      return concat("its kernels take float32, not ", tenon_element_name(value.element()));
  if (const char* reason = op.unsupported_reason ? op.unsupported_reason(node) : nullptr)
    return reason;
  return too_large_reason(node);
}

Status Generator::claim(const Offer& offer) {
  const auto is_free = [&](Node node) {
    return offer.is_free(node) && too_large_reason(node).empty();
  };
  // Operators with weights go first, so that a Pad before them is still free to be fused.
  for (const bool packing_only : {true, false}) {
    for (const Node node : offer.nodes()) {
      if (!offer.is_free(node)) continue;
      if (const std::string reason = unsupported_reason(node); !reason.empty()) {
        offer.decline(node, reason);
      } else if (const Operator& op = operator_of(node); op.pack || !packing_only) {
        offer.claim(Pattern::match(node, fusions_of(op, node), is_free).nodes);
      }
    }
  }
  return {};
}

// Rebuilds a claimed group's pattern. The core never splits such a group, because only its last
// node has consumers outside it.
Pattern Generator::pattern_of(Group group) const {
  const NodeList nodes = group.nodes();
  const bool starts_with_pad = nodes.size() > 1 && nodes[1].is("ConvChannelsLast");
  const Node head = nodes[starts_with_pad ? 1 : 0];
  Fusions fusions = fusions_of(operator_of(head), head);
  // Dynamic dimensions may have turned out to differ since the Add was fused, so match any Add.
  if (fusions.addends != Addends::none) fusions.addends = Addends::broadcast;
  return Pattern::match(head, fusions,
                        [&](Node node) { return std::ranges::count(nodes, node) > 0; });
}

void Generator::query_input(Group group, size_t index, tenon_operand_needs& needs) {
  const Value value = group.inputs()[index];
  const Pattern pattern = pattern_of(group);
  const auto is_for = [&](InputUse use) {
    return std::ranges::count(inputs_for(use, operator_of(pattern.head), pattern.head), value) > 0;
  };
  if (value == pattern.input() || value == pattern.addend || is_for(InputUse::device)) return;
  needs.space = TENON_SPACE_HOST;
  if (!is_for(InputUse::host)) needs.flags |= TENON_OPERAND_UNUSED_AT_RUN;
}

void Generator::query_output(Group group, size_t /*index*/, tenon_operand_needs& needs) {
  const Pattern pattern = pattern_of(group);
  const bool in_place = operator_of(pattern.head).works_in_place;
  for (const Value inplace_input : {in_place ? pattern.head.input(0) : Value(),
                                    in_place ? pattern.head.input(1) : Value(), pattern.addend}) {
    if (!inplace_input || inplace_input.is_constant() ||
        !std::ranges::equal(inplace_input.dims(), pattern.result.dims()))
      continue;
    needs.flags |= TENON_OPERAND_MAY_OVERWRITE_INPUT;
    needs.input_index = static_cast<uint32_t>(group.input_index(inplace_input));
    return;
  }
}

Result<Kernel> Generator::create_kernel(const KernelArgs& args) {
  const Node head = pattern_of(args.group()).head;
  SharedBuffer weights;
  if (const auto pack = operator_of(head).pack) {
    TENON_TRY_ASSIGN(weights, pack(*device_, args, head));
  }
  return [this, weights](const KernelArgs& shaped) { return specialize(shaped, weights); };
}

Result<Executable> Generator::specialize(const KernelArgs& args,
                                         const SharedBuffer& weights) const {
  const Pattern pattern = pattern_of(args.group());
  const Operator& op = operator_of(pattern.head);
  Launches launches(*device_, *queue_, args);
  if (std::ranges::all_of(args.group().outputs(), [](Value out) { return !out || is_empty(out); }))
    return std::move(launches).finish();

  for (const Node node : pattern.nodes)
    if (const std::string reason = too_large_reason(node); !reason.empty())
      return unsupported(reason);
  if (!op.takes_empty_inputs &&
      (is_empty(pattern.input()) ||
       std::ranges::any_of(inputs_for(InputUse::device, op, pattern.head), is_empty)))
    return unsupported("its kernel takes no empty input");
  TENON_TRY(op.specialize({pattern, launches, {.held = weights.get()}}));
  return std::move(launches).finish();
}

}  // namespace tenon::opencl
