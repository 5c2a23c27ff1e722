// Inlines If branches and Loop bodies, and specialises them for their arguments' types.
#pragma once

#include "ir/builder.hpp"

namespace tenon::core {

/// The attribute of an If that a condition selects.
constexpr std::string_view branch_name(bool condition) {
  return condition ? "then_branch" : "else_branch";
}

/// The index of the first input that an If passes on to its branches.
inline constexpr size_t first_branch_argument = 1;
/// The index of the first loop-carried value, among both a Loop's inputs (after the trip count and
/// condition) and its body's (after the iteration number and condition).
inline constexpr size_t first_carried = 2;

/// Whether a tensor of one bool is true.
inline bool is_true(Bytes condition) { return condition[0] != std::byte{0}; }

/// Copies the nodes of `graph` into `builder`, with `arguments` in place of its inputs, and reruns
/// shape inference. Returns the new values for its outputs.
[[nodiscard]] Result<std::vector<ValueId>> inline_graph(GraphBuilder& builder, const Graph& graph,
                                                        std::span<const ValueId> arguments);

/// Copies `graph`, giving its inputs the arguments' types. A constant argument is substituted into
/// its consumers, but the input stays, so that input positions do not change.
[[nodiscard]] Result<Graph> specialize(const Graph& graph, std::span<const Value> arguments);

/// Specialises a Loop's body for types that hold in every iteration, by widening the types of the
/// `carried` loop-carried values to a fixed point. `inputs` are the Loop's, from `first_carried`
/// on.
[[nodiscard]] Result<Graph> specialize_body(const Graph& body, size_t carried,
                                            std::span<const Value> inputs);

/// The arguments of a Loop's body in the first iteration.
std::vector<Value> first_arguments(size_t carried, std::span<const Value> inputs);

/// The most specific type that describes both `a` and `b`. Fails if the element types differ.
[[nodiscard]] Result<TensorType> union_type(const TensorType& a, const TensorType& b);

}  // namespace tenon::core
