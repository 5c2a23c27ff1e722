#include "base/resize_sampling.hpp"

#include <algorithm>
#include <cmath>

namespace tenon::reference {
namespace {

double round_by_mode(double x, std::string_view mode) {
  if (mode == "floor") return std::floor(x);
  if (mode == "ceil") return std::ceil(x);
  return mode == "round_prefer_ceil" ? std::floor(x + 0.5) : std::ceil(x - 0.5);
}

double linear_weight(double distance) { return std::max(1 - distance, 0.0); }

}  // namespace

AxisSampler::AxisSampler(Node node, size_t axis, int64_t input, int64_t output)
    : node_(node),
      transformation_(node.text("coordinate_transformation_mode")),
      input_(static_cast<double>(input)),
      output_(static_cast<double>(output)),
      scale_(node.reals("scales")[axis]),
      roi_start_(node.reals("roi")[axis]),
      roi_end_(node.reals("roi")[node.output().rank() + axis]) {}

bool AxisSampler::is_identity() const {
  return input_ == output_ && scale_ == 1 && roi_start_ == 0 && roi_end_ == 1;
}

// Divides by the scale so that samples which should land exactly on or between two elements do. If
// the scale is just output / input rounded to float, it uses that exact ratio. Otherwise it divides
// in float32, where 3 / 0.6 is exactly 5.
double AxisSampler::unscaled(double x) const {
  if (scale_ == static_cast<float>(output_ / input_)) return x * input_ / output_;
  return static_cast<float>(x) / scale_;
}

double AxisSampler::coordinate(double x) const {
  const double last = input_ - 1;
  if (transformation_ == "asymmetric") return unscaled(x);
  if (transformation_ == "align_corners") return output_ > 1 ? x * last / (output_ - 1) : 0;
  if (transformation_ == "tf_crop_and_resize")
    return output_ > 1 ? roi_start_ * last + x * (roi_end_ - roi_start_) * last / (output_ - 1)
                       : (roi_start_ + roi_end_) / 2 * last;
  if (transformation_ == "pytorch_half_pixel" && output_ == 1) return 0;
  const double margin =
      transformation_ == "half_pixel_symmetric" ? (input_ - unscaled(output_)) / 2 : 0;
  return margin + unscaled(x + 0.5) - 0.5;
}

std::optional<double> AxisSampler::coordinate_inside(int64_t output_index) const {
  const double x = coordinate(static_cast<double>(output_index));
  if (transformation_ == "tf_crop_and_resize" && (x < 0 || x > input_ - 1)) return std::nullopt;
  return x;
}

std::optional<int64_t> AxisSampler::nearest(int64_t output_index) const {
  const auto x = coordinate_inside(output_index);
  if (!x) return std::nullopt;
  return static_cast<int64_t>(
      std::clamp(round_by_mode(*x, node_.text("nearest_mode")), 0.0, input_ - 1));
}

std::vector<Tap> AxisSampler::taps(int64_t output_index) const {
  const auto x = coordinate_inside(output_index);
  if (!x) return {};
  const bool is_cubic = node_.text("mode") == "cubic";
  const bool excludes_outside = node_.integer("exclude_outside") != 0;
  const double a = node_.real("cubic_coeff_a");
  // When downsampling, antialiasing widens the filter by the downsampling factor.
  const double stretch = node_.integer("antialias") != 0 ? std::max(unscaled(1), 1.0) : 1;
  const double radius = (is_cubic ? 2 : 1) * stretch;

  std::vector<Tap> taps;
  double total = 0;
  const auto last = static_cast<int64_t>(std::floor(*x + radius));
  for (auto index = static_cast<int64_t>(std::ceil(*x - radius)); index <= last; ++index) {
    const double distance = std::abs(static_cast<double>(index) - *x) / stretch;
    const double weight = is_cubic ? cubic_weight(distance, a) : linear_weight(distance);
    const int64_t source = std::clamp<int64_t>(index, 0, static_cast<int64_t>(input_) - 1);
    if (weight == 0 || (excludes_outside && source != index)) continue;
    taps.push_back({source, weight});
    total += weight;
  }
  for (Tap& tap : taps) tap.weight /= total;
  return taps;
}

}  // namespace tenon::reference
