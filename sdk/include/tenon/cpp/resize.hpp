// Resize's sample positions and filter weights. They are computed in double precision, so that
// every backend selects the same neighbours.
#pragma once

#include <tenon/cpp/graph.hpp>

#include <algorithm>
#include <cmath>

namespace tenon {

/// Keys' cubic convolution kernel, with coefficient `a`.
inline double cubic_weight(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

/// One axis of a Resize or a ResizeGradient. The node must outlive it.
class ResizeAxis {
 public:
  struct Tap {
    int64_t index;
    double weight;
  };

  /// `input` and `output` are the sizes of the axis before and after resizing.
  ResizeAxis(Node node, size_t axis, int64_t input, int64_t output)
      : node_(node),
        transformation_(node.text("coordinate_transformation_mode")),
        input_(static_cast<double>(input)),
        output_(static_cast<double>(output)),
        scale_(node.reals("scales")[axis]),
        roi_start_(node.reals("roi")[axis]),
        roi_end_(node.reals("roi")[node.output().rank() + axis]),
        is_cubic_(node.text("mode") == "cubic"),
        excludes_outside_(node.integer("exclude_outside") != 0),
        stretch_(node.integer("antialias") != 0 ? std::max(unscaled(1), 1.0) : 1) {}
  ResizeAxis(Node resize, size_t axis)
      : ResizeAxis(resize, axis, resize.input(0).dims()[axis], resize.output().dims()[axis]) {}

  bool is_identity() const {
    return input_ == output_ && scale_ == 1 && roi_start_ == 0 && roi_end_ == 1;
  }

  /// The input coordinate of an output index. It may lie outside the input.
  double coordinate(int64_t output_index) const {
    const auto x = static_cast<double>(output_index);
    const double last = input_ - 1;
    if (transformation_ == "asymmetric") return unscaled(x);
    if (transformation_ == "align_corners") return output_ > 1 ? x * last / (output_ - 1) : 0;
    if (transformation_ == "tf_crop_and_resize")
      return output_ > 1 ? roi_start_ * last + x * (roi_end_ - roi_start_) * last / (output_ - 1)
                         : (roi_start_ + roi_end_) / 2 * last;
    if (transformation_ == "pytorch_half_pixel" && output_ == 1) return 0;
    // Measured from the centre, this takes one division, so an exact tie stays exact.
    if (transformation_ == "half_pixel_symmetric")
      return last / 2 + unscaled(x - (output_ - 1) / 2);
    return unscaled(x + 0.5) - 0.5;
  }
  double clamped(double x) const { return std::clamp(x, 0.0, input_ - 1); }
  /// Whether the sample at coordinate `x` takes extrapolation_value instead of reading the input.
  bool extrapolates(double x) const {
    return transformation_ == "tf_crop_and_resize" && (x < 0 || x > input_ - 1);
  }

  /// The input index that mode 'nearest' reads for the sample at `x`.
  int64_t nearest(double x) const {
    const std::string_view mode = node_.text("nearest_mode");
    double index = mode == "round_prefer_ceil" ? std::floor(x + 0.5) : std::ceil(x - 0.5);
    if (mode == "floor") index = std::floor(x);
    if (mode == "ceil") index = std::ceil(x);
    return static_cast<int64_t>(clamped(index));
  }

  /// How far the linear or cubic filter reaches from a sample.
  double radius() const { return (is_cubic_ ? 2 : 1) * stretch_; }
  /// The filter's weight for input `index` in the sample at `x`, before it is normalised.
  double weight(double index, double x) const {
    if (excludes_outside_ && clamped(index) != index) return 0;
    const double distance = std::abs(index - x) / stretch_;
    return is_cubic_ ? cubic_weight(distance, node_.real("cubic_coeff_a"))
                     : std::max(1 - distance, 0.0);
  }

  /// The inputs that an output index reads in any mode, with their normalised, non-zero weights.
  /// Empty if the sample is extrapolated.
  std::vector<Tap> taps(int64_t output_index) const {
    const double x = coordinate(output_index);
    if (extrapolates(x)) return {};
    if (node_.text("mode") == "nearest") return {{nearest(x), 1}};
    std::vector<Tap> found;
    double total = 0;
    const auto last = static_cast<int64_t>(std::floor(x + radius()));
    for (auto i = static_cast<int64_t>(std::ceil(x - radius())); i <= last; ++i) {
      const auto index = static_cast<double>(i);
      const Tap tap{static_cast<int64_t>(clamped(index)), weight(index, x)};
      if (tap.weight != 0) found.push_back(tap);
      total += tap.weight;
    }
    for (Tap& tap : found) tap.weight /= total;
    return found;
  }

 private:
  // Divides by the scale so that samples which should land exactly on or between two elements do.
  // If the scale is just output / input rounded to float, it uses that exact ratio. Otherwise it
  // divides in float32, where 3 / 0.6 is exactly 5.
  double unscaled(double x) const {
    if (scale_ == static_cast<float>(output_ / input_)) return x * input_ / output_;
    return static_cast<float>(x) / scale_;
  }

  Node node_;
  std::string_view transformation_;
  double input_;
  double output_;
  float scale_;
  double roi_start_;
  double roi_end_;
  bool is_cubic_;
  bool excludes_outside_;
  double stretch_;  // When downsampling, antialiasing widens the filter by this factor.
};

/// The axes that a Resize changes, in the order in which to interpolate along them. Those that
/// shrink come first, so that no intermediate is larger than both the input and the output, and
/// then the others from the innermost out.
inline std::vector<size_t> resized_axes(Node resize) {
  std::vector<size_t> axes;
  for (size_t axis = resize.output().rank(); axis-- > 0;) {
    if (ResizeAxis(resize, axis).is_identity()) continue;
    const bool shrinks = resize.output().dims()[axis] < resize.input(0).dims()[axis];
    axes.insert(shrinks ? axes.begin() : axes.end(), axis);
  }
  return axes;
}

}  // namespace tenon
