// The attributes that Resize shares with ResizeGradient.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

/// The attributes that select the coordinate transform and the interpolation, followed by `own`.
std::vector<AttributeSpec> sampling_attributes(std::initializer_list<AttributeSpec> own);
[[nodiscard]] Result<> check_sampling(const NodeReader& node);

}  // namespace tenon::core::ops
