#include "conv/lane_conv.hpp"

namespace tenon::cpu {

// The inputs of all the lanes of a vector must lie within one vector's length.
LaneConv::LaneConv(const Machine& machine, Node conv, const Filter& filter)
    : kernels_(machine.simd->products), lanes_(machine.lanes()), outputs_(filter.dims[0]) {
  const auto input_of = [&](size_t channel) {
    return channel / (outputs_ / filter.groups) * filter.dims[1];
  };
  const size_t pixel_step = filter.groups * filter.dims[1] * conv.integers("strides").back();
  while ((pixels_ + 1) * outputs_ <= lanes_ &&
         pixels_ * pixel_step + input_of(outputs_ - 1) < lanes_)
    ++pixels_;
  for (size_t channel = 0; channel < outputs_; ++channel) {
    if (segments_.empty() || segments_.back().channels == lanes_ ||
        input_of(channel) - segments_.back().first_input >= lanes_)
      segments_.push_back({channel, 0, input_of(channel)});
    Segment& segment = segments_.back();
    for (size_t pixel = 0; pixel < pixels_; ++pixel)
      segment.picks[pixel * outputs_ + segment.channels] =
          static_cast<int32_t>(pixel * pixel_step + input_of(channel) - segment.first_input);
    ++segment.channels;
  }
}

// Costs are in half cycles for each pixel. An unaligned load and a permutation take two.
bool LaneConv::is_best(const Machine& machine, const Filter& filter, size_t run_length) const {
  if (filter.is_depthwise()) return outputs_ < lanes_;
  const MatrixStack stack = filter.by_group();
  const size_t by_gemm = std::min((stack.depth() + 4) * divide_up(stack.columns, lanes_),
                                  dot_product_cost(machine, stack, run_length));
  return segments_.size() * (2 * stack.depth() + 3) < filter.groups * by_gemm * pixels_;
}

Status LaneConv::pack(const Request& request, const Filter& filter, const ChannelMap& map) {
  const MatrixStack stack = filter.by_group();
  const size_t size = (stack.depth() + 1) * lanes_;
  const auto fill = [&, stored = StoredNumbers(filter.values)](float* packed) {
    for (const Segment& segment : segments_) {
      for (size_t lane = 0; lane < pixels_ * segment.channels; ++lane) {
        const size_t channel = segment.channel + lane % segment.channels;
        const size_t start = stack.column_start(channel / stack.columns, channel % stack.columns);
        packed[lane] = map.shift[channel];
        for (size_t k = 0; k < stack.depth(); ++k)
          packed[(k + 1) * lanes_ + lane] =
              stored.real(start + stack.depth_offsets[k]) * map.scale[channel];
      }
      packed += size;
    }
  };
  TENON_TRY_ASSIGN(weights_,
                   request.args.share_packed<float>(
                       map.sources, concat("lanes ", pixels_, " ", key_of(stack), " ", map.key),
                       segments_.size() * size, fill));
  return {};
}

// `block` comes with its `a` and `out` at the start of the row.
void LaneConv::convolve_row(LaneBlock block, size_t pixels, const float* residual) const {
  const float* in = block.a;
  float* out = block.out;
  block.weights = weights_;
  for (const Segment& segment : segments_) {
    const auto multiply = [&](size_t first, size_t rows, size_t pixels_each) {
      const size_t at = first * block.out_stride + segment.channel;
      block.a = in + first * block.a_stride + segment.first_input;
      block.rows = rows;
      block.picks = segment.picks.data();
      block.residual = residual ? residual + at : nullptr;
      block.out = out + at;
      block.used = pixels_each * segment.channels;
      kernels_->lane_gemm(block);
    };
    multiply(0, pixels / pixels_, pixels_);
    if (pixels % pixels_ != 0) multiply(pixels / pixels_, 1, pixels % pixels_);
    block.weights += (block.depth + 1) * lanes_;
  }
}

LineStep LaneConv::step(const LineLayer& layer, Activation activation) const {
  const auto channels = static_cast<int64_t>(layer.inputs);
  const int64_t line = layer.x.input * channels;
  const std::vector<size_t> offsets = offsets_of(
      Dims{layer.y.kernel, layer.x.kernel, channels / layer.request.head().integer("group")},
      Dims{layer.y.dilation * line, layer.x.dilation * channels, 1});
  // The lanes were laid out for the stride of the last axis.
  const int64_t stride = layer.request.head().integers("strides").back();
  const bool is_one_row = layer.is_1d() && layer.y.stride == stride;
  LineStep step = layer.step(divide_up(segments_.size() * offsets.size(), pixels_));
  if (is_one_row) step.least_lines = static_cast<int64_t>(8 * pixels_);
  step.make = [=, *this, simd = layer.request.machine.simd, width = layer.x.output,
               row_step = layer.y.stride * line](int64_t /*most_lines*/) {
    return LineStep::Function([=, *this](const LineJob& job) {
      const size_t pixels = is_one_row ? job.outputs.count() : width;
      const size_t size = pixels * outputs_;
      for (int64_t row = 0; row < (is_one_row ? 1 : job.outputs.count()); ++row) {
        convolve_row({.a = job.in + row * row_step,
                      .a_stride = pixels_ * stride * channels,
                      .depth_offsets = offsets.data(),
                      .depth = offsets.size(),
                      .out = job.out + row * size,
                      .out_stride = pixels_ * outputs_,
                      .clamp = activation.clamp()},
                     pixels, job.residual ? job.residual + row * size : nullptr);
        activation.finish(*simd, job.out + row * size, size);
      }
    });
  };
  return step;
}

}  // namespace tenon::cpu
