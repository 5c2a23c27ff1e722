#pragma once

#include "base/limits.hpp"
#include "ir/builder.hpp"

namespace tenon::core {

/// Checks a type, and that the contents, if any, are of its size.
[[nodiscard]] Result<> check_contents(const TensorType& type, const std::optional<Constant>& data);

/// Checks that every value is defined once and before it is read, and has the type that `infer`
/// gives it. The error names the node or value, and both sides of a mismatch.
[[nodiscard]] Result<> verify(const Graph& graph, TypeRule infer);

/// Fails if a tensor of this type is too large, even with each open extent as 1.
[[nodiscard]] Result<> check_size(std::string_view name, const TensorType& type,
                                  const Limits& limits);

}  // namespace tenon::core
