#pragma once

#include <algorithm>

namespace tenon::reference {

/// A bounding box. Its arithmetic is in float32, so that an overlap exactly at a threshold gives
/// the same result as in other runtimes.
struct Box {
  float top, left, bottom, right;

  float area() const { return (bottom - top) * (right - left); }
  Box upright() const {
    return {std::min(top, bottom), std::min(left, right), std::max(top, bottom),
            std::max(left, right)};
  }
};

/// Intersection over union.
inline float overlap(const Box& a, const Box& b) {
  if (a.area() <= 0 || b.area() <= 0) return 0;
  const float height = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
  const float width = std::min(a.right, b.right) - std::max(a.left, b.left);
  const float shared = std::max(height, 0.0F) * std::max(width, 0.0F);
  return shared / (a.area() + b.area() - shared);
}

}  // namespace tenon::reference
