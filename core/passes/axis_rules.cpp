#include "passes/axis_rules.hpp"

#include "ops/catalog.hpp"

namespace tenon::core {
namespace {

// Where an operator stores its axes: in an attribute, or in an input.
struct AxisRule {
  std::string_view op;
  std::string_view attribute;
  size_t input = 0;  ///< Used when there is no attribute.
};

constexpr AxisRule axis_rules[] = {
    {"Concat", "axis"}, {"Split", "axis"},  {"Softmax", "axis"}, {"LogSoftmax", "axis"},
    {"ArgMax", "axis"}, {"ArgMin", "axis"}, {"Resize", "axes"},  {"Pad", "", 3},
    {"Slice", "", 3},   {"Reduce", "", 1},
};

bool is_reduction(const Node& node) { return node.op.name.starts_with("Reduce"); }

const AxisRule* find_rule(const Node& node) {
  if (!find_schema(node.op)) return nullptr;
  const std::string_view name = is_reduction(node) ? std::string_view("Reduce") : node.op.name;
  const auto* rule = std::ranges::find(axis_rules, name, &AxisRule::op);
  return rule == std::end(axis_rules) ? nullptr : rule;
}

// The node's axes, explicit or default. Returns nullopt if they are not known yet.
std::optional<Dims> axes_of(const Graph& graph, const Node& node, const AxisRule& rule) {
  const NodeReader reader(graph, node);
  Dims all = identity_permutation(reader.input(0).rank());
  if (rule.attribute == "axis") return Dims{reader.attribute<int64_t>("axis")};
  if (rule.attribute == "axes") return reader.attribute_or("axes", all);
  if (reader.has_input(rule.input)) return reader.integers(rule.input);
  if (is_reduction(node)) return Dims();
  if (rule.op != "Slice") return all;
  const auto starts = reader.integers(1);
  return starts ? std::optional(identity_permutation(starts->size())) : std::nullopt;
}

Dims source_axes(Dims axes, const Permutation& perm) {
  for (int64_t& axis : axes) axis = perm.at(axis < 0 ? axis + perm.size() : axis);
  return axes;
}

// The permutation that remains after a reduction drops the source axes `removed`.
Permutation without_axes(Permutation perm, const Dims& removed) {
  std::erase_if(perm, [&](int64_t axis) { return std::ranges::count(removed, axis) > 0; });
  for (int64_t& axis : perm)
    axis -= std::ranges::count_if(removed, [&](int64_t gone) { return gone < axis; });
  return perm;
}

}  // namespace

size_t permutable_inputs(const Graph& graph, const Node& node) {
  if (kind_of(node.op) == OpKind::elementwise) return node.inputs.size();
  if (node.op == Operator::tenon("Reinterpret")) return 1;
  const AxisRule* rule = find_rule(node);
  if (!rule) return 0;
  const auto axes = axes_of(graph, node, *rule);
  if (!axes || axes->empty()) return 0;
  return rule->op == "Concat" ? node.inputs.size() : 1;
}

bool loses_locality(const Graph& graph, const Node& node, const Permutation& perm) {
  const AxisRule* rule = find_rule(node);
  if (!rule || (!rule->op.ends_with("Softmax") && !is_reduction(node))) return false;
  const auto is_local = [&](const Permutation& order) {
    const Dims axes = source_axes(*axes_of(graph, node, *rule), order);
    const auto [first, last] = std::ranges::minmax(axes);
    return is_reduction(node) ? last - first < std::ssize(axes) : last + 1 == std::ssize(perm);
  };
  return is_local(identity_permutation(perm.size())) && !is_local(perm);
}

Permutation unpermute_axes(GraphBuilder& builder, Node& node, const Permutation& perm) {
  const AxisRule* rule = find_rule(node);
  if (!rule) return perm;
  const Dims axes = source_axes(*axes_of(builder.graph(), node, *rule), perm);

  const bool drops_axes = (is_reduction(node) || rule->op.starts_with("Arg")) &&
                          NodeReader(builder.graph(), node).attribute<int64_t>("keepdims") == 0;
  if (!rule->attribute.empty()) {
    set_attribute(node.attributes, rule->attribute,
                  rule->attribute == "axis" ? AttributeValue(axes[0]) : axes);
    return drops_axes ? without_axes(perm, axes) : perm;
  }
  // Slice requires `axes` to have the same element type as `starts`.
  const tenon_element element =
      rule->op == "Slice" ? builder.type(node.inputs[1]).element : TENON_INT64;
  node.inputs.resize(std::max(node.inputs.size(), rule->input + 1));
  node.inputs[rule->input] =
      builder.add_constant("", {element, {std::ssize(axes)}}, Constant::of_integers(element, axes))
          .value();
  return drops_axes ? without_axes(perm, axes) : perm;
}

}  // namespace tenon::core
