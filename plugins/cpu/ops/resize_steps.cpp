#include "ops/resize_steps.hpp"

#include <algorithm>
#include <cmath>

namespace tenon::cpu {
namespace {

constexpr int64_t max_axis_size = int64_t{1} << 24;

// Maps an output index to an input coordinate, with the same rounding as `reference`.
double coordinate(Node node, size_t axis, double input, double output, double index) {
  const float scale = node.reals("scales")[axis];
  const auto unscaled = [&](double x) -> double {
    if (scale == static_cast<float>(output / input)) return x * input / output;
    return static_cast<float>(x) / scale;
  };
  const std::string_view mode = node.text("coordinate_transformation_mode");
  if (mode == "asymmetric") return unscaled(index);
  if (mode == "align_corners") return output > 1 ? index * (input - 1) / (output - 1) : 0;
  if (mode == "pytorch_half_pixel" && output == 1) return 0;
  const double margin = mode == "half_pixel_symmetric" ? (input - unscaled(output)) / 2 : 0;
  return margin + unscaled(index + 0.5) - 0.5;
}

double rounded(double x, std::string_view mode) {
  if (mode == "floor") return std::floor(x);
  if (mode == "ceil") return std::ceil(x);
  return mode == "round_prefer_ceil" ? std::floor(x + 0.5) : std::ceil(x - 0.5);
}

ResizeStep step_along(Node node, size_t axis, DimsView dims, int64_t output_size) {
  ResizeStep step{static_cast<size_t>(element_count(dims.first(axis))),
                  static_cast<size_t>(dims[axis]),
                  static_cast<size_t>(element_count(dims.subspan(axis + 1)))};
  const auto length = static_cast<double>(step.length);
  for (int64_t i = 0; i < output_size; ++i) {
    double x =
        coordinate(node, axis, length, static_cast<double>(output_size), static_cast<double>(i));
    if (!is_linear(node)) x = rounded(x, node.text("nearest_mode"));
    x = std::clamp(x, 0.0, length - 1);
    step.samples.push_back({static_cast<size_t>(x), static_cast<float>(x - std::floor(x))});
  }
  return step;
}

// Inner axes grow first, so that the last and largest step copies long contiguous slices.
std::vector<size_t> changing_axes(Node node, DimsView from, DimsView to) {
  std::vector<size_t> axes;
  for (size_t axis = to.size(); axis-- > 0;) {
    const int64_t growth = to[axis] - from[axis];
    if (growth != 0 || node.reals("scales")[axis] != 1)
      axes.insert(growth < 0 ? axes.begin() : axes.end(), axis);
  }
  if (axes.empty()) axes.push_back(0);
  return axes;
}

}  // namespace

const char* resize_unsupported_reason(Node node) {
  if (node.text("mode") == "cubic" || node.integer("antialias") != 0)
    return "its kernel does not support mode 'cubic' or antialias";
  return node.text("coordinate_transformation_mode") == "tf_crop_and_resize"
             ? "its kernel does not support tf_crop_and_resize"
             : nullptr;
}

Result<std::vector<ResizeStep>> resize_steps(const Request& request, DimsView from, DimsView to,
                                             tenon_lifetime lifetime) {
  if (to.empty() || std::ranges::max(to) > max_axis_size)
    return unsupported("its output shape ", to, " is a scalar or has a dimension above ",
                       max_axis_size);
  const size_t size = element_size(request.head().output());
  Dims dims = from.to_vector();
  std::vector<ResizeStep> steps;
  for (const size_t axis : changing_axes(request.head(), from, to)) {
    if (!steps.empty()) {
      TENON_TRY_ASSIGN(steps.back().scratch, request.args.add_scratch(element_count(dims) * size,
                                                                      TENON_SPACE_HOST, lifetime));
    }
    steps.push_back(step_along(request.head(), axis, dims, to[axis]));
    dims[axis] = to[axis];
  }
  return steps;
}

}  // namespace tenon::cpu
