// Gradients of broadcasting elementwise operators.
#include "train/gradients/rules.hpp"

namespace tenon::core::train {
namespace {

// Sums a formula's result, which has the output's shape, over the input's broadcast axes.
template <GradientRule::OfEach Formula>
Term unbroadcast(Backward& node, size_t input) {
  return Formula(node, input).summed_to(node.input(input).dims);
}

Term identity_grad(Backward& node, size_t /*input*/) { return node.dy(); }
Term mul_grad(Backward& node, size_t input) { return node.dy() * node.x(1 - input); }

// Sub and Div sum over the broadcast axes as early as they can, to work on a smaller tensor.
Term sub_grad(Backward& node, size_t input) {
  const Term partial = unbroadcast<identity_grad>(node, input);
  return input == 0 ? partial : -partial;
}

Term div_grad(Backward& node, size_t input) {
  if (input == 0) return (node.dy() / node.x(1)).summed_to(node.input(0).dims);
  return -(node.dy() * node.y()).summed_to(node.input(1).dims) / node.x(1);
}

Term mod_grad(Backward& node, size_t input) {
  return input == 0 ? node.dy() : node.dy() * ((node.y() - node.x()) / node.x(1));
}

// The derivatives of 0^e by e and of x^0 by x are 0, where the plain formulas would give NaN.
Term pow_grad(Backward& node, size_t input) {
  const Term x = node.x();
  if (input == 1)
    return (node.dy() * node.y() * x.nonzero().apply("Log")).cast_to(node.x(1).element());
  if (node.floats(1) == std::vector{2.0F} || node.integers(1) == Dims{2})
    return node.dy() * (x * 2);
  const Term exponent = node.x(1).cast_to(x.element());
  return node.dy() * (exponent * x.apply("Pow", {exponent.nonzero() - 1}));
}

// Inputs that tie share the gradient evenly.
void min_max_grad(Backward& node) {
  std::vector<Term> hits;
  hits.reserve(node.input_count());
  for (size_t i = 0; i < node.input_count(); ++i)
    hits.push_back(node.y().apply("Equal", {node.x(i)}).cast_to(node.y().element()));
  Term count = hits[0];
  for (size_t i = 1; i < hits.size(); ++i) count = count + hits[i];
  const Term each = node.dy() / count;
  for (size_t i = 0; i < hits.size(); ++i)
    if (node.needs_grad(i)) node.add_grad(i, (each * hits[i]).summed_to(node.input(i).dims));
}

Term where_grad(Backward& node, size_t input) {
  return input == 1 ? node.dy().only_where(node.x(0)) : node.dy().except_where(node.x(0));
}

}  // namespace

GradientRules broadcasting_rules() {
  return {
      {"Add", unbroadcast<identity_grad>},
      {"Div", div_grad},
      {"Expand", unbroadcast<identity_grad>},
      {"Max", min_max_grad},
      {"Min", min_max_grad},
      {"Mod", unbroadcast<mod_grad>},
      {"Mul", unbroadcast<mul_grad>},
      {"Pow", unbroadcast<pow_grad>},
      {"Sub", sub_grad},
      {"Where", unbroadcast<where_grad>},
  };
}

}  // namespace tenon::core::train
