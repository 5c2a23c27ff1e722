#pragma once

#include <tenon/cpp/graph.hpp>

namespace tenon::reference {

/// Keys' cubic convolution kernel, with coefficient `a`.
inline double cubic_weight(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

struct Tap {
  int64_t index;
  double weight;
};

/// Computes Resize's input indices and weights along one axis. The node must outlive it.
class AxisSampler {
 public:
  AxisSampler(Node node, size_t axis)
      : AxisSampler(node, axis, node.input(0).dims()[axis], node.output().dims()[axis]) {}
  /// With explicit axis sizes, for a node such as ResizeGradient that has Resize's attributes.
  AxisSampler(Node node, size_t axis, int64_t input, int64_t output);

  bool is_identity() const;
  /// Returns nullopt if the sample is outside the input, where extrapolation_value applies.
  std::optional<int64_t> nearest(int64_t output_index) const;
  /// For linear and cubic interpolation. Empty if the sample is outside the input.
  std::vector<Tap> taps(int64_t output_index) const;

 private:
  double coordinate(double x) const;
  std::optional<double> coordinate_inside(int64_t output_index) const;
  double unscaled(double x) const;

  Node node_;
  std::string_view transformation_;
  double input_;
  double output_;
  float scale_;
  double roi_start_;
  double roi_end_;
};

}  // namespace tenon::reference
