#pragma once

#include "base/limits.hpp"
#include "ir/builder.hpp"

namespace tenon::core {

/// Checks a type, and that `data`, if given, has the type's byte size.
[[nodiscard]] Result<> check_contents(const TensorType& type, const std::optional<Constant>& data);

/// Checks that every value is defined exactly once, before its first use, and has the type that
/// `infer` gives it. The error names the node or value, and both sides of a mismatch.
[[nodiscard]] Result<> verify(const Graph& graph, InferNodeFn infer);

/// Fails if the type exceeds the `tensor_bytes` limit, counting each dynamic dimension as 1.
[[nodiscard]] Result<> check_size(std::string_view name, const TensorType& type,
                                  const Limits& limits);

}  // namespace tenon::core
