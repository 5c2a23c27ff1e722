// Where Resize takes its samples along one axis.
#pragma once

#include <tenon/cpp/graph.hpp>

namespace tenon::reference {

struct Tap {
  int64_t index;
  double weight;
};

/// Borrows the node.
class AxisSampler {
 public:
  AxisSampler(Node node, size_t axis)
      : AxisSampler(node, axis, node.input(0).dims()[axis], node.output().dims()[axis]) {}
  /// For a node with Resize's attributes, whose own operands have other extents.
  AxisSampler(Node node, size_t axis, int64_t input, int64_t output);

  /// Whether each output index simply takes the same input index.
  bool is_identity() const;
  /// Nothing if the sample lies outside the input, and so takes the extrapolation value.
  std::optional<int64_t> nearest(int64_t output_index) const;
  /// For linear and cubic interpolation. Likewise none outside the input.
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
