// Resize. The host computes the sample positions in double precision, so that GPU rounding cannot
// select a different neighbour.
#include <cmath>

#include "ops/resample.hpp"

namespace tenon::opencl {
namespace {

class ResizedAxis {
 public:
  ResizedAxis(Node node, size_t axis)
      : node_(node),
        axis_(axis),
        input_(static_cast<double>(node.input(0).dims()[axis])),
        output_(static_cast<double>(node.output().dims()[axis])),
        scale_(node.reals("scales")[axis]),
        is_cubic_(node.text("mode") == "cubic"),
        stretch_(node.integer("antialias") != 0 ? std::max(unscaled(1), 1.0) : 1) {}

  bool changes() const { return input_ != output_ || scale_ != 1; }

  Result<AxisTable> table() const {
    const bool is_nearest = node_.text("mode") == "nearest";
    const double taps = is_nearest ? 1 : std::ceil(2 * radius());
    if (taps * output_ > static_cast<double>(max_table_size))
      return unsupported("axis ", axis_, " needs a table of over ", max_table_size, " taps");
    AxisTable table{axis_, static_cast<int64_t>(taps)};
    for (int64_t i = 0; i < node_.output().dims()[axis_]; ++i) {
      const double x = coordinate(static_cast<double>(i));
      if (is_nearest) {
        table.entries.push_back({inside(rounded(x)), 1});
      } else {
        add_taps_at(x, table);
      }
    }
    return table;
  }

 private:
  // Divides by the scale. If that is just output / input rounded to float, uses the exact ratio.
  double unscaled(double x) const {
    if (scale_ == static_cast<float>(output_ / input_)) return x * input_ / output_;
    return static_cast<float>(x) / scale_;
  }

  double coordinate(double index) const {
    const std::string_view mode = node_.text("coordinate_transformation_mode");
    if (mode == "asymmetric") return unscaled(index);
    if (mode == "align_corners") return output_ > 1 ? index * (input_ - 1) / (output_ - 1) : 0;
    if (mode == "pytorch_half_pixel" && output_ == 1) return 0;
    const double margin = mode == "half_pixel_symmetric" ? (input_ - unscaled(output_)) / 2 : 0;
    return margin + unscaled(index + 0.5) - 0.5;
  }

  double rounded(double x) const {
    const std::string_view mode = node_.text("nearest_mode");
    if (mode == "floor") return std::floor(x);
    if (mode == "ceil") return std::ceil(x);
    return mode == "round_prefer_ceil" ? std::floor(x + 0.5) : std::ceil(x - 0.5);
  }

  int inside(double index) const { return static_cast<int>(std::clamp(index, 0.0, input_ - 1)); }
  double radius() const { return (is_cubic_ ? 2 : 1) * stretch_; }

  // The linear filter, or Keys' cubic filter.
  double weight_at(double distance) const {
    if (!is_cubic_) return std::max(1 - distance, 0.0);
    const double a = node_.real("cubic_coeff_a");
    if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
    return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
  }

  void add_taps_at(double x, AxisTable& table) const {
    const bool excludes_outside = node_.integer("exclude_outside") != 0;
    double total = 0;
    for (int64_t tap = 0; tap < table.taps; ++tap) {
      const double index = std::floor(x - radius()) + 1 + static_cast<double>(tap);
      const bool is_left_out = excludes_outside && inside(index) != index;
      const double weight = is_left_out ? 0 : weight_at(std::abs(index - x) / stretch_);
      table.entries.push_back({inside(index), static_cast<float>(weight)});
      total += weight;
    }
    for (Tap& tap : Span<Tap>(table.entries).subspan(table.entries.size() - table.taps))
      tap.weight = static_cast<float>(tap.weight / total);
  }

  Node node_;
  size_t axis_;
  double input_;
  double output_;
  float scale_;
  bool is_cubic_;
  double stretch_;  // When downsampling, antialiasing widens the filter by this factor.
};

Status resize(const Request& request) {
  std::vector<AxisTable> tables;
  for (size_t axis = 0; axis < request.head().output().rank(); ++axis) {
    const ResizedAxis resized(request.head(), axis);
    if (!resized.changes()) continue;
    TENON_TRY_ASSIGN(AxisTable table, resized.table());
    tables.push_back(std::move(table));
  }
  return sample_axes(request, std::move(tables));
}

const char* resize_unsupported_reason(Node node) {
  return node.text("coordinate_transformation_mode") == "tf_crop_and_resize"
             ? "its kernel does not support tf_crop_and_resize"
             : nullptr;
}

}  // namespace

Operators resizes() { return {{"Resize", resize, first_on_device, resize_unsupported_reason}}; }

}  // namespace tenon::opencl
