#pragma once

#include "ops/schema.hpp"

namespace tenon::core {

/// Null for an operator that the core does not know.
const OpSchema* find_schema(const Operator& op);

/// Every operator, sorted by name.
std::vector<const OpSchema*> all_schemas();

/// Whether a node of this operator can be computed ahead of a run, once its inputs are known.
bool is_foldable(const Operator& op);

/// `general` for an operator that the core does not know.
OpKind kind_of(const Operator& op);

/// Whether the operator's shape rule, be it a plugin's, reads the contents of this input.
bool decides_shape(const Operator& op, size_t input);

}  // namespace tenon::core
