// Convolution and its transpose, one output pixel at a time.
#include <algorithm>

#include "elements.hpp"
#include "kernels.hpp"
#include "window.hpp"

namespace tenon::reference {
namespace {

using Motion = Window::Motion;

// From the stored weights to dense ones of shape [tap, group, input channel, output channel].
Walk reordering(Node node, Motion motion) {
  Dims dims = node.input(1).dims().to_vector();
  Dims strides = dense_strides(dims);
  if (const DimsView perm = node.integers("weight_perm"); !perm.empty()) {
    dims = select(dims, perm);
    strides = select(strides, perm);
  }
  // ONNX has [group x output channel, input channel, taps...], and the channels the other way
  // round for the transpose.
  const int64_t groups = node.integer("group");
  dims[0] /= groups;
  if (motion == Motion::slides) {
    std::swap(dims[0], dims[1]);
    std::swap(strides[0], strides[1]);
  }
  const size_t grouped = motion == Motion::slides ? 1 : 0;
  const int64_t group_stride = dims[grouped] * strides[grouped];
  dims.insert(dims.begin(), groups);
  strides.insert(strides.begin(), group_stride);
  std::ranges::rotate(dims, dims.begin() + 3);
  std::ranges::rotate(strides, strides.begin() + 3);
  return {dims, {dense_strides(dims), strides}};
}

struct Convolution {
  Status operator()(const RunArgs& run) const {
    double* weights = weight_memory.in(run);
    weight_walk.rows(
        [&](const Walk::Row& row) { read(run.input<void>(1), row[1], weights + row[0].start); });
    for (int64_t image = 0; image < output.count; ++image)
      for (int64_t pixel = 0; pixel < output.pixels; ++pixel) compute_pixel(run, image, pixel);
    return {};
  }

  void compute_pixel(const RunArgs& run, int64_t image, int64_t pixel) const {
    double* sums = pixel_memory.in(run);
    double* channels = sums + output.channels;
    std::fill_n(sums, output.channels, 0.0);
    if (run.inputs()[2]) read(run.input<void>(2), {0, output.channels}, sums);
    const int64_t tap_size = input.channels * (output.channels / groups);
    if (tap_size > 0)
      window.for_each_tap(pixel, [&](int64_t source, int64_t tap) {
        read(run.input<void>(0), input.pixel(image, source), channels);
        add_tap(channels, weight_memory.in(run) + tap * tap_size, sums);
      });
    write(run.output<void>(), output.pixel(image, pixel), sums);
  }

  void add_tap(const double* channels, const double* weights, double* sums) const {
    const int64_t group_inputs = input.channels / groups;
    const int64_t group_outputs = output.channels / groups;
    for (int64_t group = 0; group < groups; ++group, sums += group_outputs) {
      for (int64_t c = 0; c < group_inputs; ++c, weights += group_outputs) {
        const double x = *channels++;
        for (int64_t m = 0; m < group_outputs; ++m) sums[m] += x * weights[m];
      }
    }
  }

  Images input;
  Images output;
  Window window;
  int64_t groups;
  Walk weight_walk;
  Reader<double> read;
  Writer<double> write;
  Scratch<double> weight_memory;
  Scratch<double> pixel_memory;  // An output pixel, then an input pixel.
};

template <Motion Kind>
Result<Executable> convolve(const KernelArgs& args) {
  const Node node = args.node();
  const Images input(node, node.input(0));
  const Images output(node, node.output());
  TENON_TRY_ASSIGN(const auto weights, Scratch<double>::add(args, node.input(1).type().count()));
  TENON_TRY_ASSIGN(const auto pixels, Scratch<double>::add(args, output.channels + input.channels));
  return Convolution{.input = input,
                     .output = output,
                     .window = Window(node, input, output, Kind),
                     .groups = node.integer("group"),
                     .weight_walk = reordering(node, Kind),
                     .read = reader_of<double>(node.input(0)),
                     .write = writer_of<double>(node.output()),
                     .weight_memory = weights,
                     .pixel_memory = pixels};
}

}  // namespace

KernelTable convolution_kernels() {
  return {
      {"Conv", convolve<Motion::slides>},
      {"ConvChannelsLast", convolve<Motion::slides>},
      {"ConvTranspose", convolve<Motion::spreads>},
      {"ConvTransposeChannelsLast", convolve<Motion::spreads>},
  };
}

}  // namespace tenon::reference
