// Gradients of indexing operators. A gather's gradient is a scatter, and vice versa.
#include "passes/permutation.hpp"
#include "train/gradients/rules.hpp"

namespace tenon::core::train {
namespace {

Term gather_grad(Backward& node) {
  return node.x(1).apply(
      "GatherGradient", {node.dy()},
      {{"axis", node.attribute<int64_t>("axis")}, {"input_shape", node.x().dims()}});
}

Term gather_elements_grad(Backward& node, Term indices) {
  return node.x().zeros().apply("ScatterElements", {indices, node.dy()},
                                {{"axis", node.attribute<int64_t>("axis")}, {"reduction", "add"}});
}

// ScatterND has no batch_dims, so the batch coordinates are prepended to each index tuple.
Term gather_nd_grad(Backward& node) {
  Dims column = node.input(1).dims;
  column.back() = 1;
  std::vector<ValueId> parts;
  for (int64_t axis = 0; axis < node.attribute<int64_t>("batch_dims"); ++axis) {
    Dims along(column.size(), 1);
    along[axis] = column[axis];
    const Term indices = node.tape().list(identity_permutation(column[axis]));
    parts.push_back(indices.reshaped(along).broadcast_to(column).cast_to(node.x(1).element()));
  }
  parts.push_back(node.x(1));
  const Term tuples =
      parts.size() == 1 ? node.x(1) : node.tape().apply("Concat", parts, {{"axis", -1}});
  return node.x().zeros().apply("ScatterND", {tuples, node.dy()}, {{"reduction", "add"}});
}

bool overwrites_or_adds(const NodeReader& node) {
  const auto& reduction = node.attribute<std::string>("reduction");
  return reduction == "none" || reduction == "add";
}

Term scatter_grad(Backward& node, size_t input, const std::string& form) {
  const Attributes axis = node.attributes({"axis"});
  if (input == 2) return node.dy().apply("Gather" + form, {node.x(1)}, axis);
  if (node.attribute<std::string>("reduction") == "add") return node.dy();
  return node.dy().apply("Scatter" + form, {node.x(1), node.x(2).zeros()}, axis);
}

}  // namespace

GradientRules indexing_rules() {
  return {
      {"Gather", gather_grad},
      {"GatherElements", [](Backward& n) { return gather_elements_grad(n, n.x(1)); }},
      {"GatherND", gather_nd_grad},
      {"ScatterElements",
       [](Backward& n, size_t input) { return scatter_grad(n, input, "Elements"); },
       overwrites_or_adds},
      {"ScatterND", [](Backward& n, size_t input) { return scatter_grad(n, input, "ND"); },
       overwrites_or_adds},
      {"TopK", [](Backward& n) { return gather_elements_grad(n, n.y(1)); },
       [](const NodeReader& n) { return n.has_output(1); }},
  };
}

}  // namespace tenon::core::train
