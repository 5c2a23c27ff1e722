// Operators that sum up, search or accumulate along axes.
#include "train/gradients/rules.hpp"

namespace tenon::core::train {
namespace {

const Dims& axes_of(const Backward& node) { return node.attribute<Dims>("axes"); }

// A term of the output's shape with the reduced axes put back, so that it broadcasts to the input.
Term kept(const Backward& node, Term term) {
  Dims dims = node.input(0).dims;
  for (const int64_t axis : axes_of(node)) dims[axis] = 1;
  return term.reshaped(dims);
}

Term sum(Backward& node) { return kept(node, node.dy()); }

Term mean(Backward& node) {
  double count = 1;
  for (const int64_t axis : axes_of(node)) count *= static_cast<double>(node.input(0).dims[axis]);
  return sum(node) * (1 / std::max(count, 1.0));
}

// Elements that tie share the gradient evenly.
Term extreme(Backward& node) {
  const Term hits = node.x().apply("Equal", {kept(node, node.y())}).cast_to(node.x().element());
  return hits * (sum(node) / hits.reduced("ReduceSum", axes_of(node)));
}

// The product of the other elements, which is zero if one of them is.
Term product(Backward& node) {
  const Term factors = node.x().nonzero();
  const Term zeros = node.x().equals(0).cast_to(node.x().element());
  const Term other_zeros = zeros.reduced("ReduceSum", axes_of(node)) - zeros;
  const Term share = sum(node) * factors.reduced("ReduceProd", axes_of(node)) / factors;
  return share.only_where(other_zeros.equals(0));
}

// A norm of zero passes on zeros, where its decomposition would give NaN.
Term l2_norm(Backward& node) { return node.x() * kept(node, node.dy() / node.y().nonzero()); }

Term log_sum_exp(Backward& node) {
  return sum(node) * (node.x() - kept(node, node.y())).apply("Exp");
}

Term cumulative_sum(Backward& node) {
  Attributes attributes = node.attributes({"exclusive"});
  attributes.push_back({"reverse", int64_t{node.attribute<int64_t>("reverse") == 0}});
  return node.dy().apply("CumSum", {node.x(1)}, std::move(attributes));
}

}  // namespace

GradientRules reduction_rules() {
  return {
      {"CumSum", cumulative_sum}, {"ReduceL2", l2_norm}, {"ReduceLogSumExp", log_sum_exp},
      {"ReduceMax", extreme},     {"ReduceMean", mean},  {"ReduceMin", extreme},
      {"ReduceProd", product},    {"ReduceSum", sum},
  };
}

}  // namespace tenon::core::train
