// Resize. The host computes the sample positions in double precision, so that GPU rounding cannot
// select a different neighbour.
#include <tenon/cpp/resize.hpp>

#include "ops/resample.hpp"

namespace tenon::opencl {
namespace {

// The kernel needs the same number of taps for every sample, so some may have a weight of 0.
void add_filter_taps(const ResizeAxis& resized, double x, AxisTable& table) {
  double total = 0;
  for (int64_t tap = 0; tap < table.taps; ++tap) {
    const double index = std::floor(x - resized.radius()) + 1 + static_cast<double>(tap);
    const double weight = resized.weight(index, x);
    table.entries.push_back({static_cast<int>(resized.clamped(index)), static_cast<float>(weight)});
    total += weight;
  }
  for (Tap& tap : Span<Tap>(table.entries).subspan(table.entries.size() - table.taps))
    tap.weight = static_cast<float>(tap.weight / total);
}

Status resize(const Request& request) {
  const Node node = request.head();
  const bool is_nearest = node.text("mode") == "nearest";
  std::vector<AxisTable> tables;
  for (size_t axis = 0; axis < node.output().rank(); ++axis) {
    const ResizeAxis resized(node, axis);
    if (resized.is_identity()) continue;
    const int64_t extent = node.output().dims()[axis];
    const double taps = is_nearest ? 1 : std::ceil(2 * resized.radius());
    if (taps * static_cast<double>(extent) > static_cast<double>(max_table_size))
      return unsupported("axis ", axis, " needs a table of over ", max_table_size, " taps");
    AxisTable& table = tables.emplace_back(AxisTable{axis, static_cast<int64_t>(taps)});
    for (int64_t i = 0; i < extent; ++i) {
      if (is_nearest) {
        table.entries.push_back({narrow(resized.nearest(resized.coordinate(i))), 1});
      } else {
        add_filter_taps(resized, resized.coordinate(i), table);
      }
    }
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
