// MaxPool and AveragePool. The core decomposes global pools into reductions.
#include "ops/windows.hpp"

namespace tenon::opencl {
namespace {

// The kernel visits every tap, so a window that is almost all padding would be too slow.
bool is_mostly_padding(const WindowAxis& axis) { return axis.taps / 64 > axis.inputs; }

template <int Mode>
Status pool(const Request& request) {
  const Node node = request.head();
  TENON_TRY_ASSIGN(const Window window, window_of(request.pattern));
  if (is_mostly_padding(window.y) || is_mostly_padding(window.x))
    return unsupported("its window is more than 64 times as large as its input");
  const DimsView pads = node.integers("pads");
  const auto counted = [&](const WindowAxis& axis, int64_t after) -> CountedRange {
    if (node.integer("count_include_pad") == 0) return {0, axis.inputs};
    return {axis.origin, axis.inputs + narrow(after)};
  };
  const DepthwiseParams params{.window = window,
                               .mode = Mode,
                               .counted_y = counted(window.y, pads.size() == 4 ? pads[2] : 0),
                               .counted_x = counted(window.x, pads.back()),
                               .activation = request.pattern.activation};
  return launch_depthwise(request.launches, params,
                          {request.input(0), {}, {}, {}, request.output()});
}

Fusions pool_fusions(Node /*node*/) { return {.activation = true}; }

}  // namespace

Operators pools() {
  return {
      {"MaxPoolChannelsLast", pool<depthwise_max>, first_on_device, window_unsupported_reason,
       pool_fusions},
      {"AveragePoolChannelsLast", pool<depthwise_average>, first_on_device,
       window_unsupported_reason, pool_fusions},
  };
}

}  // namespace tenon::opencl
