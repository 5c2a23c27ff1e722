// Gradients of the reductions and CumSum.
#include "train/gradients/rules.hpp"

namespace tenon::core::train {
namespace {

const Dims& axes_of(const Backward& node) { return node.attribute<Dims>("axes"); }

// Reshapes an output-shaped term as keepdims=1 would, so that it broadcasts to the input.
Term keep_dims(const Backward& node, Term term) {
  Dims dims = node.input(0).dims;
  for (const int64_t axis : axes_of(node)) dims[axis] = 1;
  return term.reshaped(dims);
}

Term reduce_sum_grad(Backward& node) { return keep_dims(node, node.dy()); }

Term reduce_mean_grad(Backward& node) {
  double count = 1;
  for (const int64_t axis : axes_of(node)) count *= static_cast<double>(node.input(0).dims[axis]);
  return reduce_sum_grad(node) * (1 / std::max(count, 1.0));
}

// Elements that tie share the gradient evenly.
Term reduce_min_max_grad(Backward& node) {
  const Term hits =
      node.x().apply("Equal", {keep_dims(node, node.y())}).cast_to(node.x().element());
  return hits * (reduce_sum_grad(node) / hits.reduced("ReduceSum", axes_of(node)));
}

// An element's derivative is the product of the other elements, which is zero if any of them is.
Term reduce_prod_grad(Backward& node) {
  const Term factors = node.x().nonzero();
  const Term zeros = node.x().equals(0).cast_to(node.x().element());
  const Term other_zeros = zeros.reduced("ReduceSum", axes_of(node)) - zeros;
  const Term partial =
      reduce_sum_grad(node) * factors.reduced("ReduceProd", axes_of(node)) / factors;
  return partial.only_where(other_zeros.equals(0));
}

// A zero norm gives a zero gradient. Differentiating the decomposition would give NaN.
Term reduce_l2_grad(Backward& node) {
  return node.x() * keep_dims(node, node.dy() / node.y().nonzero());
}

Term log_sum_exp_grad(Backward& node) {
  return reduce_sum_grad(node) * (node.x() - keep_dims(node, node.y())).apply("Exp");
}

Term cumsum_grad(Backward& node) {
  Attributes attributes = node.attributes({"exclusive"});
  attributes.push_back({"reverse", int64_t{node.attribute<int64_t>("reverse") == 0}});
  return node.dy().apply("CumSum", {node.x(1)}, std::move(attributes));
}

}  // namespace

GradientRules reduction_rules() {
  return {
      {"CumSum", cumsum_grad},
      {"ReduceL2", reduce_l2_grad},
      {"ReduceLogSumExp", log_sum_exp_grad},
      {"ReduceMax", reduce_min_max_grad},
      {"ReduceMean", reduce_mean_grad},
      {"ReduceMin", reduce_min_max_grad},
      {"ReduceProd", reduce_prod_grad},
      {"ReduceSum", reduce_sum_grad},
  };
}

}  // namespace tenon::core::train
