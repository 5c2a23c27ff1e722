#include "window.hpp"

namespace tenon::cpu {

std::vector<WindowAxis> window_axes(const Pattern& pattern) {
  const Node head = pattern.head;
  const size_t rank = head.output().rank();
  std::vector<WindowAxis> axes(rank - 2);
  for (size_t i = 0; i < axes.size(); ++i) {
    axes[i] = {pattern.input().dims()[i + 1],         head.output().dims()[i + 1],
               head.integers("kernel_shape")[i],      head.integers("strides")[i],
               head.integers("dilations")[i],         head.integers("pads")[i],
               head.integers("pads")[axes.size() + i]};
    if (!pattern.pad) continue;
    axes[i].pad_before += pattern.pad.integers("pads")[i + 1];
    axes[i].pad_after += pattern.pad.integers("pads")[rank + i + 1];
  }
  return axes;
}

Executable channelwise(const Request& request, void (*kernel)(const WindowRow&),
                       const float* weights) {
  const std::vector<WindowAxis> axes = window_axes(request.pattern);
  const DimsView dims = request.head().output().dims();
  const Activation activation = request.pattern.activation;
  const WindowRow job{.y = axes.size() == 2 ? axes[0] : WindowAxis(),
                      .x = axes.back(),
                      .channels = static_cast<size_t>(dims.back()),
                      .weights = weights,
                      .counts_padding = request.head().integer("count_include_pad") != 0,
                      .clamp = activation.clamp()};
  const size_t rows = dims[0] * job.y.output;
  const size_t row_size = job.x.output * job.channels;
  const size_t image_size = job.y.input * job.x.input * job.channels;
  const size_t row_cycles = row_size * job.y.kernel * job.x.kernel / 6;

  return [=, machine = request.machine,
          input = request.index_of(request.pattern.input())](const RunArgs& args) {
    machine.for_ranges(rows, row_cycles, [&](size_t begin, size_t end) {
      WindowRow next = job;
      for (size_t row = begin; row < end; ++row) {
        next.image = args.input<float>(input) + row / job.y.output * image_size;
        next.row = static_cast<int64_t>(row) % job.y.output;
        next.out = args.output<float>() + row * row_size;
        kernel(next);
        activation.finish(*machine.simd, next.out, row_size);
      }
    });
    return Status();
  };
}

}  // namespace tenon::cpu
