#include "base/binary_pass.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {
namespace {

const char* unary_unsupported_reason(Node node) {
  if (Activation::of(node)) return nullptr;
  if (node.is("Swish")) return "its kernel needs an alpha of 1";
  return node.is("Pow") ? "its kernel needs a constant exponent of 2"
                        : "its kernel needs constant parameters";
}

Result<Executable> specialize_unary(const Request& request) {
  const Activation activation = *Activation::of(request.head());
  const size_t size = request.head().output().type().count();
  constexpr size_t unit = 64;  // So that threads share no vector or cache line.
  return [=, machine = request.machine](const RunArgs& args) {
    machine.for_ranges(divide_up(size, unit), unit / 2, [&](size_t begin, size_t end) {
      activation.apply(*machine.simd, args.input<float>(0) + begin * unit,
                       args.output<float>() + begin * unit,
                       std::min(end * unit, size) - begin * unit);
    });
    return Status();
  };
}

const char* binary_unsupported_reason(Node node) {
  return node.inputs().size() == 2 ? nullptr : "its kernel needs exactly two inputs";
}

Fusions binary_fusions(Node /*node*/) { return {.activation = true}; }

template <Binary Function>
Result<Executable> binary(const Request& request) {
  const Node node = request.head();
  const BinaryPass pass(Function, node.input(0).dims(), node.input(1).dims(), node.output().dims(),
                        request.pattern.activation);
  return [pass, machine = request.machine](const RunArgs& args) {
    pass.run(machine, args.input<float>(0), args.input<float>(1), args.output<float>());
    return Status();
  };
}

constexpr Operators elementwise_table() {
  Operators operators;
  for (const char* name :
       {"Relu", "Clip", "LeakyRelu", "Elu", "Selu", "Sigmoid", "Tanh", "HardSigmoid", "HardSwish",
        "Swish", "Gelu", "Erf", "Exp", "Pow", "Sqrt", "Reciprocal", "Abs", "Neg"})
    operators.push_back({.name = name,
                         .unsupported_reason = unary_unsupported_reason,
                         .specialize = specialize_unary,
                         .is_elementwise = true});
  const std::pair<const char*, decltype(Operator::specialize)> binaries[] = {
      {"Add", binary<Binary::add>},      {"Sub", binary<Binary::subtract>},
      {"Mul", binary<Binary::multiply>}, {"Div", binary<Binary::divide>},
      {"Min", binary<Binary::minimum>},  {"Max", binary<Binary::maximum>},
      {"PRelu", binary<Binary::prelu>},
  };
  for (const auto& [name, specialize] : binaries)
    operators.push_back(
        {name, binary_unsupported_reason, binary_fusions, nullptr, specialize, true});
  return operators;
}

}  // namespace

Operators elementwise() { return kept<elementwise_table>(); }

}  // namespace tenon::cpu
