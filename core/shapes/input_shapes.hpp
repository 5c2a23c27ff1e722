#pragma once

#include "passes/constant_folding.hpp"
#include "shapes/shape_flow.hpp"

namespace tenon::core {

/// Borrows a dense tensor in host memory.
struct BoundInput {
  TensorType type;
  Bytes bytes;
};
using BoundInputs = std::span<const BoundInput>;

/// Whether `given` has the rank of `declared`, and its extents wherever those are not open.
bool fits(DimsView declared, DimsView given);
/// Whether the elements are the same too.
bool admits(const TensorType& declared, const TensorType& given);

/// A copy of the graph in which every resolved node has its contents, and every type is fixed
/// unless a kernel sizes it.
[[nodiscard]] Result<Graph> apply_shapes(const Graph& graph, const ShapeFlow& flow,
                                         BoundInputs inputs, const Evaluator& evaluate);

/// What differs after `reapply_shapes`.
struct ShapeChanges {
  IndexedVector<ValueId, bool> values;  ///< In type or in contents.
  std::vector<NodeId> nodes;            ///< Those that read such a value.
};

/// Turns a result of apply_shapes for `graph` into that for other inputs, and works out again only
/// what they change. After a failure, `shaped` is of no use.
[[nodiscard]] Result<ShapeChanges> reapply_shapes(Graph& shaped, const Graph& graph,
                                                  const ShapeFlow& flow, BoundInputs inputs,
                                                  const Evaluator& evaluate);

/// Whether two forms of a value have the same type and, as far as they are known, contents.
bool is_shaped_alike(const Value& a, const Value& b);

/// Whether apply_shapes gives `shaped` for these inputs too. Allocates nothing.
bool has_shapes(const Graph& shaped, BoundInputs inputs);

}  // namespace tenon::core
