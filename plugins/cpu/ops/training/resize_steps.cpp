#include "ops/training/resize_steps.hpp"

#include <tenon/cpp/resize.hpp>

namespace tenon::cpu {
namespace {

constexpr int64_t max_axis_size = int64_t{1} << 24;

ResizeStep step_along(Node node, size_t axis, DimsView dims, int64_t output_size) {
  ResizeStep step{static_cast<size_t>(element_count(dims.first(axis))),
                  static_cast<size_t>(dims[axis]),
                  static_cast<size_t>(element_count(dims.subspan(axis + 1)))};
  const ResizeAxis resized(node, axis, dims[axis], output_size);
  for (int64_t i = 0; i < output_size; ++i) {
    double x = resized.coordinate(i);
    x = is_linear(node) ? resized.clamped(x) : static_cast<double>(resized.nearest(x));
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
