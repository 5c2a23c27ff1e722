// Elementwise operators of several inputs. Each formula gives a share in the output's shape.
#include "train/gradients/rules.hpp"

namespace tenon::core::train {
namespace {

template <GradientRule::OfEach Formula>
Term summed(Backward& node, size_t input) {
  return Formula(node, input).summed_to(node.input(input).dims);
}

Term unchanged(Backward& node, size_t /*input*/) { return node.dy(); }
Term product(Backward& node, size_t input) { return node.dy() * node.x(1 - input); }

// These two leave what they can until the share has been summed, and is small.
Term difference(Backward& node, size_t input) {
  const Term share = summed<unchanged>(node, input);
  return input == 0 ? share : -share;
}

Term quotient(Backward& node, size_t input) {
  if (input == 0) return (node.dy() / node.x(1)).summed_to(node.input(0).dims);
  return -(node.dy() * node.y()).summed_to(node.input(1).dims) / node.x(1);
}

Term remainder(Backward& node, size_t input) {
  return input == 0 ? node.dy() : node.dy() * ((node.y() - node.x()) / node.x(1));
}

// 0^e is flat in e, and x^0 in x, where the plain formulas would give NaN.
Term power(Backward& node, size_t input) {
  const Term x = node.x();
  if (input == 1)
    return (node.dy() * node.y() * x.nonzero().apply("Log")).cast_to(node.x(1).element());
  if (node.floats(1) == std::vector{2.0F} || node.integers(1) == Dims{2})
    return node.dy() * (x * 2);
  const Term exponent = node.x(1).cast_to(x.element());
  return node.dy() * (exponent * x.apply("Pow", {exponent.nonzero() - 1}));
}

// Inputs that tie share the gradient evenly.
void extreme(Backward& node) {
  std::vector<Term> hits;
  hits.reserve(node.input_count());
  for (size_t i = 0; i < node.input_count(); ++i)
    hits.push_back(node.y().apply("Equal", {node.x(i)}).cast_to(node.y().element()));
  Term count = hits[0];
  for (size_t i = 1; i < hits.size(); ++i) count = count + hits[i];
  const Term each = node.dy() / count;
  for (size_t i = 0; i < hits.size(); ++i)
    if (node.wants(i)) node.give(i, (each * hits[i]).summed_to(node.input(i).dims));
}

Term choice(Backward& node, size_t input) {
  return input == 1 ? node.dy().only_where(node.x(0)) : node.dy().except_where(node.x(0));
}

}  // namespace

GradientRules broadcasting_rules() {
  return {
      {"Add", summed<unchanged>}, {"Div", quotient},      {"Expand", summed<unchanged>},
      {"Max", extreme},           {"Min", extreme},       {"Mod", summed<remainder>},
      {"Mul", summed<product>},   {"Pow", summed<power>}, {"Sub", difference},
      {"Where", summed<choice>},
  };
}

}  // namespace tenon::core::train
