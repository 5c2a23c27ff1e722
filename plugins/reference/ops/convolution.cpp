// Conv and ConvTranspose by direct summation, one output pixel at a time.
#include <algorithm>
#include <numeric>

#include "base/gemm_operands.hpp"
#include "base/window.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

using Direction = Window::Direction;

// For each ONNX weight axis, the axis along which it is stored. ONNX's order is [outputs, inputs /
// group, taps...] for Conv, and [inputs, outputs / group, taps...] for ConvTranspose.
Dims weight_axes(Node node) {
  if (const DimsView perm = node.integers("weight_perm"); !perm.empty()) return perm.to_vector();
  Dims axes(node.input(1).rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// The sizes and strides of the weights. `inputs` and `outputs` are the channels of one group.
struct WeightLayout {
  static WeightLayout of(Node node, Direction direction) {
    const Dims axes = weight_axes(node);
    Dims dims = permuted(node.input(1).dims(), axes);
    const Dims strides = permuted(dense_strides(node.input(1).dims()), axes);
    const int64_t groups = node.integer("group");
    dims[0] /= groups;
    const size_t input = direction == Direction::forward ? 1 : 0;
    const DimsView taps = DimsView(dims).subspan(2);
    return {.groups = {0, groups, dims[0] * strides[0]},
            .inputs = {0, dims[input], strides[input]},
            .outputs = {0, dims[1 - input], strides[1 - input]},
            .taps = LoopNest(taps, {DimsView(strides).subspan(2).to_vector()}),
            .depth = element_count(taps) * dims[input]};
  }

  int64_t first_weight(int64_t channel) const {
    return groups.at(channel / outputs.count) + outputs.at(channel % outputs.count);
  }

  Range groups, inputs, outputs;
  LoopNest taps;
  int64_t depth;  // The number of weights per output channel.
};

// Output channels whose weights are converted to double together: whole groups, or part of one.
struct ChannelBlock {
  static ChannelBlock largest(const WeightLayout& filter) {
    constexpr int64_t max_weights = 1 << 18;
    const int64_t fit = std::max<int64_t>(max_weights / std::max<int64_t>(filter.depth, 1), 1);
    return {{0, std::clamp<int64_t>(fit / filter.outputs.count, 1, filter.groups.count)},
            {0, std::min(fit, filter.outputs.count)}};
  }
  int64_t channels() const { return groups.count * outputs.count; }

  Range groups;
  Range outputs;  // Within each group.
};

struct Convolution {
  Status operator()(const RunArgs& run) const {
    const GemmOperands operands(arithmetic, run);
    const Range groups{0, filter.groups.count};
    const Range outputs{0, filter.outputs.count};
    for (int64_t group = 0; group < groups.count; group += largest.groups.count)
      for (int64_t first = 0; first < outputs.count; first += largest.outputs.count)
        compute_block(
            run, operands,
            {groups.part(group, largest.groups.count), outputs.part(first, largest.outputs.count)});
    return {};
  }

  void compute_block(const RunArgs& run, const GemmOperands& operands,
                     const ChannelBlock& block) const {
    const int64_t count = block.channels();
    const int64_t first = block.groups.start * filter.outputs.count + block.outputs.start;
    const int64_t first_input = block.groups.start * filter.inputs.count;
    const int64_t inputs = block.groups.count * filter.inputs.count;
    double* weights = weight_memory.in(run);
    double* biases = pixel_memory.in(run);
    double* sums = biases + count;
    double* channels = sums + count;
    if (filter.depth > 0) load_weights(operands, block, weights);
    for (int64_t c = 0; c < count; ++c)
      biases[c] =
          operands.has_bias() ? operands.bias(first + c, filter.first_weight(first + c)) : 0;

    for (int64_t image = 0; image < output.count; ++image) {
      for (int64_t pixel = 0; pixel < output.pixels; ++pixel) {
        std::copy_n(biases, count, sums);
        if (filter.depth > 0)
          window.for_each_tap(pixel, [&](int64_t source, int64_t tap) {
            operands.read_input(input.pixel(image, source).part(first_input, inputs), channels);
            add_tap(block, channels, weights + tap * inputs * block.outputs.count, sums);
          });
        if (arithmetic.kind != Arithmetic::Kind::reals)
          for (int64_t c = 0; c < count; ++c)
            sums[c] = operands.result(sums[c], filter.first_weight(first + c));
        operands.write(output.pixel(image, pixel).part(first, count), sums);
      }
    }
  }

  // Writes the block's weights densely, as [tap, group, input channel, output channel].
  void load_weights(const GemmOperands& operands, const ChannelBlock& block,
                    double* weights) const {
    filter.taps.for_each_index([&](const LoopNest::Offsets& tap) {
      for (int64_t group = 0; group < block.groups.count; ++group) {
        for (int64_t c = 0; c < filter.inputs.count; ++c, weights += block.outputs.count) {
          Range row = filter.outputs.part(block.outputs.start, block.outputs.count);
          row.start += tap[0] + filter.groups.at(block.groups.at(group)) + filter.inputs.at(c);
          operands.read_weights(row, weights);
        }
      }
    });
  }

  void add_tap(const ChannelBlock& block, const double* channels, const double* weights,
               double* sums) const {
    const int64_t outputs = block.outputs.count;
    for (int64_t group = 0; group < block.groups.count; ++group, sums += outputs) {
      for (int64_t c = 0; c < filter.inputs.count; ++c, weights += outputs) {
        const double x = *channels++;
        for (int64_t m = 0; m < outputs; ++m) sums[m] += x * weights[m];
      }
    }
  }

  Images input;
  Images output;
  Window window;
  WeightLayout filter;
  ChannelBlock largest;
  Arithmetic arithmetic;
  Scratch<double> weight_memory;
  Scratch<double> pixel_memory;  // A block's biases, then its sums, then an input pixel.
};

Result<Executable> specialize_convolution(const KernelArgs& args, Direction direction,
                                          const Arithmetic& arithmetic) {
  const Node node = args.node();
  const Images input(node, node.input(0));
  const Images output(node, node.output());
  const WeightLayout filter = WeightLayout::of(node, direction);
  const ChannelBlock block = ChannelBlock::largest(filter);
  TENON_TRY_ASSIGN(const auto weights, Scratch<double>::add(args, block.channels() * filter.depth));
  TENON_TRY_ASSIGN(const auto pixels,
                   Scratch<double>::add(args, 2 * block.channels() + input.channels));
  return Convolution{input,   output, Window(node, input, output, direction),
                     filter,  block,  arithmetic,
                     weights, pixels};
}

Result<Executable> convolve(const KernelArgs& args) {
  return specialize_convolution(args, Direction::forward,
                                Arithmetic::of(args.node(), Dims{weight_axes(args.node())[0]}));
}

Result<Executable> convolve_transposed(const KernelArgs& args) {
  const Node node = args.node();
  const Dims axes = weight_axes(node);
  const bool is_depthwise = node.input(1).dims()[axes[0]] == node.integer("group");
  return specialize_convolution(
      args, Direction::transposed,
      Arithmetic::of(node, is_depthwise ? Dims{axes[0], axes[1]} : Dims{axes[1]}));
}

Result<Executable> convolve_integers(const KernelArgs& args) {
  const Value zero_points = args.node().input(3);
  Arithmetic arithmetic{Arithmetic::Kind::integers};
  if (zero_points && zero_points.type().count() > 1)
    arithmetic.weight_zero_points = Granularity(args.node().input(1).dims(), 0);
  return specialize_convolution(args, Direction::forward, arithmetic);
}

}  // namespace

KernelTable convolution_kernels() {
  return {
      {"Conv", convolve},
      {"ConvChannelsLast", convolve},
      {"ConvInteger", convolve_integers},
      {"ConvTranspose", convolve_transposed},
      {"ConvTransposeChannelsLast", convolve_transposed},
  };
}

}  // namespace tenon::reference
