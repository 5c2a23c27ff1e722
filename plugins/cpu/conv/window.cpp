#include "conv/window.hpp"

namespace tenon::cpu {

std::vector<WindowAxis> window_axes(Node node, const int64_t* input, const int64_t* output) {
  std::vector<WindowAxis> axes(node.integers("kernel_shape").size());
  for (size_t i = 0; i < axes.size(); ++i)
    axes[i] = {input[i],
               output[i],
               node.integers("kernel_shape")[i],
               node.integers("strides")[i],
               node.integers("dilations")[i],
               node.integers("pads")[i],
               node.integers("pads")[axes.size() + i]};
  return axes;
}

std::vector<WindowAxis> window_axes(const Pattern& pattern) {
  const Node head = pattern.head;
  const size_t rank = head.output().rank();
  const size_t first = head.is("ConvInteger") ? 2 : 1;  // It is always channels-first.
  const DimsView out = (head.is("ConvWeightGradient") ? head.input(1) : head.output()).dims();
  std::vector<WindowAxis> axes = window_axes(head, &pattern.input().dims()[first], &out[first]);
  for (size_t i = 0; pattern.pad && i < axes.size(); ++i) {
    axes[i].pad_before += pattern.pad.integers("pads")[i + 1];
    axes[i].pad_after += pattern.pad.integers("pads")[rank + i + 1];
  }
  return axes;
}

Result<PaddedImages> PaddedImages::create(const Request& request, Dims dims, size_t element_size,
                                          std::vector<WindowAxis> axes, size_t slack) {
  PaddedImages images(request.machine, dims, std::move(axes));
  Dims pads(2 * dims.size());
  for (size_t i = 0; i < images.axes_.size(); ++i) {
    const WindowAxis& axis = images.axes_[i];
    // Under `ceil_mode` the last window may reach past the padding.
    const int64_t reach = (axis.output - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1;
    images.dims_[i + 1] = std::max(reach, axis.pad_before + axis.input);
    pads[i + 1] = axis.pad_before;
    pads[dims.size() + i + 1] = images.dims_[i + 1] - axis.pad_before - axis.input;
  }
  if (images.dims_ == dims && slack == 0) return images;
  double size = 1;
  for (const int64_t dim : images.dims_) size *= static_cast<double>(dim);
  if (size > 0x1p44) return unsupported("its padded input is too large: ", images.dims_);
  images.padder_.emplace(dims, pads, element_size);
  TENON_TRY_ASSIGN(images.scratch_,
                   request.args.add_scratch((element_count(images.dims_) + slack) * element_size));
  return images;
}

Result<PaddedImages> PaddedImages::create(const Request& request, size_t slack) {
  const Value input = request.pattern.input();
  return create(request, input.dims().to_vector(), element_size(input),
                window_axes(request.pattern), slack);
}

RowLayout PaddedImages::windows(size_t run_length, bool joins_taps) const {
  const Dims strides = dense_strides(dims_);
  RowLayout layout{{dims_[0]}, {strides[0]}, {}, run_length};
  Dims taps;
  Dims tap_strides;
  for (size_t i = 0; i < axes_.size(); ++i) {
    layout.dims.push_back(axes_[i].output);
    layout.strides.push_back(axes_[i].stride * strides[i + 1]);
    taps.push_back(axes_[i].kernel);
    tap_strides.push_back(axes_[i].dilation * strides[i + 1]);
  }
  if (joins_taps && std::cmp_equal(tap_strides.back(), run_length))
    layout.run_length *= std::exchange(taps.back(), 1);
  layout.run_offsets = offsets_of(taps, tap_strides);
  return layout;
}

RowLayout PaddedImages::windows() const { return windows(dims_.back(), false); }

GemmBatch PaddedImages::convolution(size_t groups, size_t outputs) const {
  const size_t inputs = dims_.back() / groups;
  const size_t columns = outputs / groups;
  GemmBatch batch{windows(inputs, true), columns, outputs};
  for (size_t group = 0; group < groups; ++group)
    batch.offsets.push_back({group * inputs, group, group * columns, group * columns});
  return batch;
}

const void* PaddedImages::prepare(const RunArgs& args, const void* input, uint64_t fill) const {
  if (!padder_) return input;
  padder_->run(machine_, static_cast<const std::byte*>(input), fill,
               args.scratch<std::byte>(scratch_));
  return args.scratch<void>(scratch_);
}

Channelwise::Channelwise(const Request& request, void (*kernel)(const WindowRow&))
    : machine_(request.machine),
      kernel_(kernel),
      activation_(request.pattern.activation),
      input_(request.index_of(request.pattern.input())),
      images_(request.head().output().dims()[0]) {
  const std::vector<WindowAxis> axes = window_axes(request.pattern);
  job_ = {.y = axes.size() == 2 ? axes[0] : WindowAxis(),
          .x = axes.back(),
          .channels = static_cast<size_t>(request.head().output().dims().back()),
          .counts_padding = request.head().integer("count_include_pad") != 0,
          .clamp = activation_.clamp()};
}

Status Channelwise::operator()(const RunArgs& args, const float* weights,
                               size_t weight_stride) const {
  const size_t row_size = job_.x.output * job_.channels;
  const size_t image_size = job_.y.input * job_.x.input * job_.channels;
  const size_t row_cycles = row_size * job_.y.kernel * job_.x.kernel / 6;
  machine_.for_ranges(images_ * job_.y.output, row_cycles, [&](size_t begin, size_t end) {
    WindowRow next = job_;
    next.weights = weights;
    next.weight_stride = weight_stride;
    for (size_t row = begin; row < end; ++row) {
      next.image = args.input<float>(input_) + row / job_.y.output * image_size;
      next.row = static_cast<int64_t>(row) % job_.y.output;
      next.out = args.output<float>() + row * row_size;
      kernel_(next);
      activation_.finish(*machine_.simd, next.out, row_size);
    }
  });
  return {};
}

}  // namespace tenon::cpu
