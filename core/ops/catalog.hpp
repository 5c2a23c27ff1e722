#pragma once

#include "ops/schema.hpp"

namespace tenon::core {

/// Null for an operator that the core does not know.
const OpSchema* find_schema(const Operator& op);

/// `general` for an operator that the core does not know.
OpKind kind_of(const Operator& op);

}  // namespace tenon::core
