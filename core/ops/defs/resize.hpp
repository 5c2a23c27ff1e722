// What Resize shares with its gradient.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

/// The attributes that say where samples lie and how they are weighted, and then `own`.
std::vector<AttributeSpec> sampling_attributes(std::initializer_list<AttributeSpec> own);
[[nodiscard]] Result<> check_sampling(const NodeReader& node);

}  // namespace tenon::core::ops
