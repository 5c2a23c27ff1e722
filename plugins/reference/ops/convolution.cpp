// Convolution and its transpose, one output pixel at a time.
#include <algorithm>
#include <numeric>

#include "ops/kernels.hpp"
#include "base/gemm_operands.hpp"
#include "base/window.hpp"

namespace tenon::reference {
namespace {

using Motion = Window::Motion;

// Which stored axis each of ONNX's is. ONNX has [group x output channel, input channel, taps...],
// and the channels the other way round for the transpose.
Dims weight_axes(Node node) {
  if (const DimsView perm = node.integers("weight_perm"); !perm.empty()) return perm.to_vector();
  Dims axes(node.input(1).rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// Where the weights lie. `inputs` and `outputs` are the channels of one group.
struct Filter {
  static Filter of(Node node, Motion motion) {
    const Dims axes = weight_axes(node);
    Dims dims = select(node.input(1).dims(), axes);
    const Dims strides = select(dense_strides(node.input(1).dims()), axes);
    const int64_t groups = node.integer("group");
    dims[0] /= groups;
    const size_t input = motion == Motion::slides ? 1 : 0;
    const DimsView taps = DimsView(dims).subspan(2);
    return {.groups = {0, groups, dims[0] * strides[0]},
            .inputs = {0, dims[input], strides[input]},
            .outputs = {0, dims[1 - input], strides[1 - input]},
            .taps = Walk(taps, {DimsView(strides).subspan(2).to_vector()}),
            .depth = element_count(taps) * dims[input]};
  }

  int64_t first_weight(int64_t channel) const {
    return groups.at(channel / outputs.count) + outputs.at(channel % outputs.count);
  }

  Run groups, inputs, outputs;
  Walk taps;
  int64_t depth;  // The weights of one output channel.
};

// The output channels whose weights are widened together: a part of one group, or whole groups.
struct Slab {
  static Slab largest(const Filter& filter) {
    constexpr int64_t max_weights = 1 << 18;
    const int64_t fit = std::max<int64_t>(max_weights / std::max<int64_t>(filter.depth, 1), 1);
    return {{0, std::clamp<int64_t>(fit / filter.outputs.count, 1, filter.groups.count)},
            {0, std::min(fit, filter.outputs.count)}};
  }
  int64_t channels() const { return groups.count * outputs.count; }

  Run groups;
  Run outputs;  // Within each group.
};

struct Convolution {
  Status operator()(const RunArgs& run) const {
    const Products products(arithmetic, run);
    const Run groups{0, filter.groups.count};
    const Run outputs{0, filter.outputs.count};
    for (int64_t group = 0; group < groups.count; group += largest.groups.count)
      for (int64_t first = 0; first < outputs.count; first += largest.outputs.count)
        compute_slab(
            run, products,
            {groups.part(group, largest.groups.count), outputs.part(first, largest.outputs.count)});
    return {};
  }

  void compute_slab(const RunArgs& run, const Products& products, const Slab& slab) const {
    const int64_t count = slab.channels();
    const int64_t first = slab.groups.start * filter.outputs.count + slab.outputs.start;
    const int64_t first_input = slab.groups.start * filter.inputs.count;
    const int64_t inputs = slab.groups.count * filter.inputs.count;
    double* weights = weight_memory.in(run);
    double* biases = pixel_memory.in(run);
    double* sums = biases + count;
    double* channels = sums + count;
    if (filter.depth > 0) widen(products, slab, weights);
    for (int64_t c = 0; c < count; ++c)
      biases[c] =
          products.has_bias() ? products.bias(first + c, filter.first_weight(first + c)) : 0;

    for (int64_t image = 0; image < output.count; ++image) {
      for (int64_t pixel = 0; pixel < output.pixels; ++pixel) {
        std::copy_n(biases, count, sums);
        if (filter.depth > 0)
          window.for_each_tap(pixel, [&](int64_t source, int64_t tap) {
            products.read_input(input.pixel(image, source).part(first_input, inputs), channels);
            add_tap(slab, channels, weights + tap * inputs * slab.outputs.count, sums);
          });
        if (arithmetic.kind != Arithmetic::Kind::reals)
          for (int64_t c = 0; c < count; ++c)
            sums[c] = products.result(sums[c], filter.first_weight(first + c));
        products.write(output.pixel(image, pixel).part(first, count), sums);
      }
    }
  }

  // Gives dense weights of shape [tap, group, input channel, output channel].
  void widen(const Products& products, const Slab& slab, double* weights) const {
    filter.taps.points([&](const Walk::Offsets& tap) {
      for (int64_t group = 0; group < slab.groups.count; ++group) {
        for (int64_t c = 0; c < filter.inputs.count; ++c, weights += slab.outputs.count) {
          Run row = filter.outputs.part(slab.outputs.start, slab.outputs.count);
          row.start += tap[0] + filter.groups.at(slab.groups.at(group)) + filter.inputs.at(c);
          products.read_weights(row, weights);
        }
      }
    });
  }

  void add_tap(const Slab& slab, const double* channels, const double* weights,
               double* sums) const {
    const int64_t outputs = slab.outputs.count;
    for (int64_t group = 0; group < slab.groups.count; ++group, sums += outputs) {
      for (int64_t c = 0; c < filter.inputs.count; ++c, weights += outputs) {
        const double x = *channels++;
        for (int64_t m = 0; m < outputs; ++m) sums[m] += x * weights[m];
      }
    }
  }

  Images input;
  Images output;
  Window window;
  Filter filter;
  Slab largest;
  Arithmetic arithmetic;
  Scratch<double> weight_memory;
  Scratch<double> pixel_memory;  // A slab's biases, its sums, then an input pixel.
};

Result<Executable> compute(const KernelArgs& args, Motion motion, const Arithmetic& arithmetic) {
  const Node node = args.node();
  const Images input(node, node.input(0));
  const Images output(node, node.output());
  const Filter filter = Filter::of(node, motion);
  const Slab slab = Slab::largest(filter);
  TENON_TRY_ASSIGN(const auto weights, Scratch<double>::add(args, slab.channels() * filter.depth));
  TENON_TRY_ASSIGN(const auto pixels,
                   Scratch<double>::add(args, 2 * slab.channels() + input.channels));
  return Convolution{input,   output, Window(node, input, output, motion), filter, slab, arithmetic,
                     weights, pixels};
}

Result<Executable> convolve(const KernelArgs& args) {
  return compute(args, Motion::slides,
                 Arithmetic::of(args.node(), Dims{weight_axes(args.node())[0]}));
}

Result<Executable> convolve_transposed(const KernelArgs& args) {
  const Node node = args.node();
  const Dims axes = weight_axes(node);
  const bool is_depthwise = node.input(1).dims()[axes[0]] == node.integer("group");
  return compute(args, Motion::spreads,
                 Arithmetic::of(node, is_depthwise ? Dims{axes[0], axes[1]} : Dims{axes[1]}));
}

Result<Executable> convolve_integers(const KernelArgs& args) {
  const Value zero_points = args.node().input(3);
  Arithmetic arithmetic{Arithmetic::Kind::integers};
  if (zero_points && zero_points.type().count() > 1)
    arithmetic.weight_zero_points = Spread(args.node().input(1).dims(), 0);
  return compute(args, Motion::slides, arithmetic);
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
