// The table of gradient rules. Each family is a file in rules/, and rules.cpp lists them again.
#pragma once

#include <variant>

#include "train/gradients/backward.hpp"

namespace tenon::core::train {

struct GradientRule {
  /// Gives the share of the first input, which is the only one that can vary.
  using OfFirst = Term (*)(Backward& node);
  /// Gives the share of any input that is wanted.
  using OfEach = Term (*)(Backward& node, size_t input);
  /// Gives the wanted shares itself, for the sake of an operator that computes several.
  using OfAll = void (*)(Backward& node);

  std::string_view op;
  std::variant<OfFirst, OfEach, OfAll> partials;
  /// Null if the rule takes every node of its operator.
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

/// The rules of every family.
const GradientRules& all_gradient_rules();

/// Null if no rule fits the node, or if its shapes are not all fixed.
const GradientRule* find_gradient_rule(const Graph& graph, const Node& node);

}  // namespace tenon::core::train
