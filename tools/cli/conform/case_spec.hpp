// Parses the notation for test cases, which docs/guide/conformance.md describes.
#pragma once

#include "base/text.hpp"

namespace tenon::cli::conform {

struct Range {
  double low = 0;
  double high = 0;
};

struct Operand {
  enum class Role { absent, input, weights, bias, constant, literal, result, same_input };

  Role role = Role::absent;
  Dims dims{};
  tenon_element element = TENON_UNDEFINED;  ///< Set to override the case's element type.
  std::optional<Range> range{};
  std::optional<int32_t> axis{};  ///< The axis of per-axis quantised weights.
  std::vector<double> items{};
  size_t index = 0;  ///< The step for Role::result, or the input for Role::same_input.
};
using Role = Operand::Role;
struct Step {
  NewNode node;  ///< Without its inputs.
  std::vector<Operand> operands{};
  bool is_output = false;
};

/// The element types of a case's operands, such as "float32" or "qint8".
struct TypeVariant {
  std::string_view name;
  tenon_element element;
  tenon_element weights = TENON_UNDEFINED;  ///< Set if the weights are quantised.
  bool has_dynamic_weights = false;         ///< The weights are graph inputs, as in training.

  bool is_quantized() const { return weights != TENON_UNDEFINED && element != TENON_FLOAT32; }
};

Span<const TypeVariant> variants();

struct CaseSpec {
  /// Such as "float32 Conv x[1,3,5,5] w[4,3,3,3] strides=(2,2) | Relu %".
  static Result<CaseSpec> parse(std::string_view text);

  /// The case's operator, or "patterns" if it has several.
  std::string subject() const;
  bool has_custom_operator() const;

  const TypeVariant* variant = nullptr;
  std::vector<Step> steps;
};

}  // namespace tenon::cli::conform
