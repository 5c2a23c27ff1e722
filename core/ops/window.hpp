// The sliding window of convolutions and pools.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

enum class Channels { first, last };

/// A tensor's dimensions by their meaning.
struct Image {
  [[nodiscard]] static Result<Image> of(const Dims& dims, Channels order);
  Dims dims(Channels order) const;

  int64_t batch;
  int64_t channels;
  Dims space;
};

/// The attributes that all of these operators take, apart from `kernel_shape`.
std::vector<AttributeSpec> window_attributes(std::initializer_list<AttributeSpec> own);

// These check and settle the window's attributes, and give the output's spatial extents.
[[nodiscard]] Result<Dims> slide_filter(Inference& node, const Dims& space, const Dims& kernel);
[[nodiscard]] Result<Dims> slide_pool(Inference& node, const Dims& space);
[[nodiscard]] Result<Dims> spread_filter(Inference& node, const Dims& space, const Dims& kernel);

}  // namespace tenon::core::ops
