// The attributes that Resize shares with ResizeGradient.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

/// The attributes that select the coordinate transform and the interpolation, followed by `own`.
constexpr AttributeList sampling_attributes(std::initializer_list<AttributeSpec> own) {
  using attribute::with_default;
  AttributeList all{with_default("antialias", 0),
                    with_default("coordinate_transformation_mode", "half_pixel",
                                 "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners "
                                 "asymmetric tf_crop_and_resize"),
                    with_default("cubic_coeff_a", -0.75F),
                    with_default("exclude_outside", 0),
                    with_default("mode", "nearest", "nearest linear cubic"),
                    with_default("nearest_mode", "round_prefer_floor",
                                 "round_prefer_floor round_prefer_ceil floor ceil")};
  for (const AttributeSpec& spec : own) all.push_back(spec);
  return all;
}

}  // namespace tenon::core::ops
