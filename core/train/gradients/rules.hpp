// The table of gradient rules. Each family has a file in rules/ and is listed in rules.cpp.
#pragma once

#include <variant>

#include "train/gradients/backward.hpp"

namespace tenon::core::train {

/// Computes a node's partial gradients: its contribution to the gradient of each input.
struct GradientRule {
  /// Returns the partial gradient of the first input, the only differentiable one.
  using OfFirst = Term (*)(Backward& node);
  /// Returns the partial gradient of `input`. Called for each input that needs one.
  using OfEach = Term (*)(Backward& node, size_t input);
  /// Calls `add_grad` itself, for a rule that computes several gradients together.
  using OfAll = void (*)(Backward& node);

  std::string_view op;
  std::variant<OfFirst, OfEach, OfAll> partials;
  /// Null if the rule supports every node of its operator.
  bool (*supports)(const NodeReader& node) = nullptr;

  void apply(Backward& node) const;
};
using GradientRules = std::vector<GradientRule>;

GradientRules broadcasting_rules();
GradientRules indexing_rules();
GradientRules matrix_rules();
GradientRules movement_rules();
GradientRules normalization_rules();
GradientRules reduction_rules();
GradientRules unary_rules();
GradientRules window_rules();

const GradientRules& all_gradient_rules();

/// Returns null if no rule supports the node, or if any of its shapes is dynamic.
const GradientRule* find_gradient_rule(const Graph& graph, const Node& node);

}  // namespace tenon::core::train
