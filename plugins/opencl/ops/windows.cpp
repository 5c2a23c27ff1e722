#include "ops/windows.hpp"

namespace tenon::opencl {
namespace {

// Small enough that the sum of a few such lengths fits in an int.
constexpr int64_t max_window_span = int64_t{1} << 28;

Result<WindowAxis> window_axis_of(const Pattern& pattern, size_t axis) {
  const Node node = pattern.head;
  const DimsView output = node.output().dims();
  const int64_t inputs = pattern.input().dims()[axis + 1];
  const int64_t outputs = output[axis + 1];
  const int64_t taps = node.integers("kernel_shape")[axis];
  const int64_t stride = node.integers("strides")[axis];
  const int64_t dilation = node.integers("dilations")[axis];
  const int64_t before =
      node.integers("pads")[axis] + (pattern.pad ? pattern.pad.integers("pads")[axis + 1] : 0);
  const int64_t after = node.integers("pads")[output.size() - 2 + axis];
  // In a ConvTranspose, the stride multiplies the input coordinate instead of the output's.
  const int64_t strided = node.is("ConvTransposeChannelsLast") ? inputs : outputs;
  if (std::max({inputs, outputs, std::abs(before), std::abs(after)}) > max_window_span ||
      stride > max_window_span / strided || dilation > max_window_span / taps)
    return unsupported("its window coordinates on spatial axis ", axis, " might overflow 32 bits");
  return WindowAxis{.inputs = narrow(inputs),
                    .outputs = narrow(outputs),
                    .taps = narrow(taps),
                    .origin = narrow(-before),
                    .stride = narrow(stride),
                    .dilation = narrow(dilation),
                    .output_step = narrow(dense_strides(output)[axis + 1])};
}

}  // namespace

const char* window_unsupported_reason(Node node) {
  return node.output().rank() > 4 ? "its kernel takes one or two spatial axes" : nullptr;
}

Result<Window> window_of(const Pattern& pattern) {
  const DimsView input = pattern.input().dims();
  Window window{.y = {.inputs = 1, .outputs = 1, .taps = 1, .stride = 1, .dilation = 1},
                .images = narrow(input[0]),
                .channels = narrow(input.back()),
                .output_image_step = narrow(dense_strides(pattern.head.output().dims())[0])};
  if (input.size() == 4) {
    TENON_TRY_ASSIGN(window.y, window_axis_of(pattern, 0));
  }
  TENON_TRY_ASSIGN(window.x, window_axis_of(pattern, input.size() - 3));
  return window;
}

Status launch_depthwise(Launches& launches, const DepthwiseParams& params,
                        std::vector<TensorRef> tensors) {
  const Tuning& tuning = launches.tuning();
  const Window& window = params.window;
  const int64_t items = divide_up(window.channels, int64_t{tuning.coarsening} * tuning.lanes) *
                        divide_up(window.x.outputs, tuning.strip) * window.y.outputs *
                        window.images;
  return launches.add("depthwise", params, items, std::move(tensors));
}

}  // namespace tenon::opencl
