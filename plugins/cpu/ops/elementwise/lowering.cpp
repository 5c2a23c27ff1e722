#include "ops/elementwise/lowering.hpp"

#include <algorithm>

namespace tenon::cpu {
namespace {

constexpr std::array elementwise_families{maths_operators, arithmetic_operators,
                                          conversion_operators};

Slot lower_node(Lowering& lowering) {
  for (const auto family : elementwise_families)
    for (const ElementwiseOperator& op : family())
      if (op.name == lowering.node.op()) return op.lower(lowering);
  return {};
}

Result<Executable> specialize_elementwise(const Request& request) {
  Lowering lowering(request);
  for (const Node node : request.args.group().nodes()) {
    lowering.node = node;
    lowering.set_result(lower_node(lowering));
  }
  return std::move(lowering).executable();
}

}  // namespace

Lowering::Lowering(const Request& request)
    : TileBuilder(*request.machine.simd, request.args.group().outputs()[0].dims()),
      request_(&request) {}

Slot Lowering::stored(size_t input, std::optional<DimsView> dims) {
  const Value value = node.input(input);
  const bool is_reshaped = dims && !is_computed_here(value);
  const auto found = std::ranges::find(values_, value, &std::pair<Value, Slot>::first);
  if (found != values_.end() && !is_reshaped) return found->second;
  if (value.is_constant() && value.type().count() == 1)
    return scalar(value.element(), value.bytes().data());
  inputs_.push_back({request_->index_of(value)});
  const Slot slot = TileBuilder::input(value.element(), dims.value_or(value.dims()));
  if (!is_reshaped) values_.emplace_back(value, slot);
  return slot;
}

Slot Lowering::number(size_t input) {
  const auto encoding = integer_encoding_of(node.input(input));
  return encoding ? dequantize(stored(input), *encoding) : stored(input);
}

Slot Lowering::floats(std::vector<float> items, DimsView dims) {
  inputs_.push_back({.items = std::move(items)});
  return input(TENON_FLOAT32, dims);
}

void Lowering::set_result(Slot result) {
  const Value output = node.output();
  if (is_quantized(output) && is_floating(result.element))
    result = quantize(result, *integer_encoding_of(output), output.element());
  values_.emplace_back(output, result);
}

Executable Lowering::executable() && {
  const Slot result = values_.back().second;
  return [machine = request_->machine, inputs = std::move(inputs_),
          program = static_cast<TileBuilder&&>(*this).finish(result)](const RunArgs& args) {
    const void* addresses[TileProgram::max_inputs];
    for (size_t i = 0; i < inputs.size(); ++i)
      addresses[i] =
          inputs[i].items.empty() ? args.input<void>(inputs[i].index) : inputs[i].items.data();
    program.run(machine, addresses, args.output<void>());
    return Status();
  };
}

bool has_quantized_operand(Node node) {
  return is_quantized(node.output()) || std::ranges::any_of(node.inputs(), is_quantized);
}

bool has_tile_types(Node node) {
  const auto has_tile_type = [](Value value) {
    if (!value || is_quantized(value)) return !value || integer_encoding_of(value);
    return element_size(value) >= (is_floating(value.element()) ? 4 : 1);
  };
  return has_tile_type(node.output()) && std::ranges::all_of(node.inputs(), has_tile_type);
}

Operators elementwise() {
  Operators operators;
  for (const auto family : elementwise_families)
    for (const ElementwiseOperator& op : family())
      operators.push_back({.name = op.name,
                           .unsupported_reason = op.unsupported_reason,
                           .specialize = specialize_elementwise,
                           .is_elementwise = true,
                           .takes = op.takes});
  return operators;
}

}  // namespace tenon::cpu
