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

/// Whether `given` has the same rank as `declared`, and matches all its static dimensions.
bool fits(DimsView declared, DimsView given);
/// Like fits(), and also requires the same element type.
bool admits(const TensorType& declared, const TensorType& given);

/// Runs shape inference on a copy of the graph for concrete inputs, and evaluates the shape
/// computations. Afterwards every shape is static, except outputs that a kernel sizes at run time.
[[nodiscard]] Result<Graph> apply_shapes(const Graph& graph, const ShapeFlow& flow,
                                         BoundInputs inputs, const Evaluator& evaluate);

struct ShapeChanges {
  IndexedVector<ValueId, bool> values;  ///< Whether each value's type or contents changed.
  std::vector<NodeId> nodes;            ///< The consumers of the changed values.
};

/// Updates `shaped`, a result of apply_shapes, for new inputs, and recomputes only what they
/// affect. After a failure `shaped` must be discarded.
[[nodiscard]] Result<ShapeChanges> reapply_shapes(Graph& shaped, const Graph& graph,
                                                  const ShapeFlow& flow, BoundInputs inputs,
                                                  const Evaluator& evaluate);

/// Whether the two values have the same type and, if known, the same contents.
bool is_shaped_alike(const Value& a, const Value& b);

/// Whether `shaped`, a result of apply_shapes, is also valid for these inputs. Does not allocate.
bool has_shapes(const Graph& shaped, BoundInputs inputs);

}  // namespace tenon::core
