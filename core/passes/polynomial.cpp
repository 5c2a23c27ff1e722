#include "passes/polynomial.hpp"

#include <algorithm>
#include <cmath>

namespace tenon::core {
namespace {

constexpr int max_polynomial_depth = 5;

Polynomial constant_polynomial(double number) { return {{{0, 0}, number}}; }

Polynomial multiply_polynomials(const Polynomial& a, const Polynomial& b) {
  Polynomial result;
  for (const auto& [left, x] : a)
    for (const auto& [right, y] : b)
      result[{left.first + right.first, left.second + right.second}] += x * y;
  return result;
}

struct PolynomialReader {
  std::optional<Polynomial> read(ValueId id, int depth) const {
    if (id == first) return Polynomial{{{1, 0}, 1}};
    if (id == second) return Polynomial{{{0, 1}, 1}};
    if (const auto number = scalar_of(*graph, id)) return constant_polynomial(*number);
    const Value& value = graph->values[id];
    if (depth == 0 || !value.producer || value.type.quantization) return std::nullopt;
    return read(graph->nodes[value.producer], depth - 1);
  }

  std::optional<Polynomial> read(const Node& node, int depth) const {
    const auto is = [&node](std::string_view name) { return node.op == Operator::onnx(name); };
    if (!is("Add") && !is("Mul") && !is("Div") && !is("Pow")) return std::nullopt;
    auto a = read(node.inputs[0], depth);
    const auto b = a ? read(node.inputs[1], depth) : std::nullopt;
    if (!b) return std::nullopt;
    if (is("Mul")) return multiply_polynomials(*a, *b);
    if (is("Add")) {
      for (const auto& [powers, coefficient] : *b) (*a)[powers] += coefficient;
      return a;
    }
    const float number = scalar_of(*graph, node.inputs[1]).value_or(0);
    if (is("Div") && number != 0)
      return multiply_polynomials(*a, constant_polynomial(1.0 / number));
    if (is("Div") || a->size() > 1 || (number != 2 && number != 3)) return std::nullopt;
    return multiply_polynomials(multiply_polynomials(*a, *a),
                                number == 3 ? *a : constant_polynomial(1));
  }

  const Graph* graph;
  ValueId first;
  ValueId second;
};

}  // namespace

std::optional<float> scalar_of(const Graph& graph, ValueId value) {
  const Value& known = graph.values[value];
  if (!known.data || known.type.element != TENON_FLOAT32 ||
      known.data->bytes.size() != sizeof(float))
    return std::nullopt;
  return read_floats(*known.data, TENON_FLOAT32)->front();
}

bool is_polynomial(const Graph& graph, ValueId value, ValueId first, ValueId second,
                   const Polynomial& expected) {
  const auto found = PolynomialReader{&graph, first, second}.read(value, max_polynomial_depth);
  return found && std::ranges::equal(*found, expected, [](const auto& a, const auto& b) {
           return a.first == b.first && std::abs(a.second - b.second) <= 3e-7 * std::abs(b.second);
         });
}

}  // namespace tenon::core
