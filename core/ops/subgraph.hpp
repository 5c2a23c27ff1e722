// Branches and loop bodies, fitted to the values that they are called with.
#pragma once

#include "ir/builder.hpp"

namespace tenon::core {

/// The attribute of an If that a condition selects.
constexpr std::string_view branch_name(bool condition) {
  return condition ? "then_branch" : "else_branch";
}

/// An If's inputs from this one on are its branches' inputs.
inline constexpr size_t first_branch_argument = 1;
/// A Loop's inputs line up with its body's: the trip count stands where the iteration does.
inline constexpr size_t first_carried = 2;

/// Whether a tensor of one bool is true.
inline bool is_true(Bytes condition) { return condition[0] != std::byte{0}; }

/// Adds the nodes of `graph` to `builder`, reading `arguments` in place of its inputs, and infers
/// their types again. Gives the values that stand for its outputs.
[[nodiscard]] Result<std::vector<ValueId>> inline_graph(GraphBuilder& builder, const Graph& graph,
                                                        std::span<const ValueId> arguments);

/// A copy of `graph` whose inputs have the arguments' types. The readers of an argument that is a
/// constant read that instead, but every input keeps its place.
[[nodiscard]] Result<Graph> specialize(const Graph& graph, std::span<const Value> arguments);

/// A Loop's body, specialised for types that hold in every iteration. `inputs` are the Loop's, from
/// `first_carried` on.
[[nodiscard]] Result<Graph> specialize_body(const Graph& body, size_t carried,
                                            std::span<const Value> inputs);

/// The arguments of a Loop's body in the first iteration.
std::vector<Value> first_arguments(size_t carried, std::span<const Value> inputs);

/// The narrowest type that covers both. Fails if their elements differ.
[[nodiscard]] Result<TensorType> covering_type(const TensorType& a, const TensorType& b);

}  // namespace tenon::core
