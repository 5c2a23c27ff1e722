#include <algorithm>

#include "base/interpolation.hpp"
#include "base/operands.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

Filter filter_of(Node node) {
  if (node.text("mode") == "nearest") return Filter::nearest;
  return node.text("mode") == "linear" ? Filter::linear : Filter::cubic;
}

BorderMode border_mode_of(Node node) {
  if (node.text("padding_mode") == "zeros") return BorderMode::zeros;
  if (node.text("padding_mode") == "border") return BorderMode::edge;
  return node.integer("align_corners") != 0 ? BorderMode::mirror_at_centre
                                            : BorderMode::mirror_at_edge;
}

// Grid coordinates list the last axis first, and run from -1 to 1 across the image.
Result<Executable> grid_sample(const KernelArgs& args) {
  const Node node = args.node();
  const Images output(node, node.output());
  const Rounding rounded(node.input(1));
  const bool aligns_corners = node.integer("align_corners") != 0;
  const auto in_pixels = [=](double x, double extent) {
    if (aligns_corners) return rounded(rounded(x + 1) / 2 * (extent - 1));
    return rounded(rounded(rounded(x + 1) * extent) - 1) / 2;
  };
  TENON_TRY_ASSIGN(const auto input,
                   Interpolator::add(args, filter_of(node), border_mode_of(node)));
  TENON_TRY_ASSIGN(const auto grid, WholeInput<double>::add(args, 1));
  TENON_TRY_ASSIGN(const auto memory, Scratch<double>::add(args, output.channels));
  return [=, write = writer_of<double>(node.output())](const RunArgs& run) {
    const Dims& space = input.images().space;
    double* position = grid.in(run);
    for (int64_t image = 0; image < output.count; ++image) {
      for (int64_t pixel = 0; pixel < output.pixels; ++pixel, position += space.size()) {
        std::reverse(position, position + space.size());
        for (size_t axis = 0; axis < space.size(); ++axis)
          position[axis] = in_pixels(position[axis], static_cast<double>(space[axis]));
        input.sample(run, image, {0, output.channels}, position, memory.in(run));
        write(run.output<void>(), output.pixel(image, pixel), memory.in(run));
      }
    }
    return Status();
  };
}

// A pixel's homogeneous coordinates before the transform: (x, y, 1) or (x, y, z, 1).
std::array<double, 4> grid_point(int64_t pixel, const Dims& space, bool aligns_corners) {
  std::array<double, 4> point{1, 1, 1, 1};
  for (size_t back = 0; back < space.size(); ++back) {
    const int64_t extent = space[space.size() - 1 - back];
    const auto index = static_cast<double>(pixel % extent);
    point[back] = aligns_corners
                      ? 2 * index / static_cast<double>(std::max<int64_t>(extent - 1, 1)) - 1
                      : (2 * index + 1) / static_cast<double>(extent) - 1;
    pixel /= extent;
  }
  return point;
}

Result<Executable> affine_grid(const KernelArgs& args) {
  const Value grid = args.node().output();
  const int64_t rank = grid.dims().back();
  const Dims space = grid.dims().subspan(1, rank).to_vector();
  const int64_t pixels = element_count(space);
  const int64_t positions = pixels * grid.dims()[0];
  const bool aligns_corners = args.node().integer("align_corners") != 0;
  TENON_TRY_ASSIGN(const auto theta, WholeInput<double>::add(args, 0));
  return [=, write = writer_of<double>(grid)](const RunArgs& run) {
    const double* matrices = theta.in(run);
    for (int64_t position = 0; position < positions; ++position) {
      const auto point = grid_point(position % pixels, space, aligns_corners);
      const double* entry = matrices + position / pixels * rank * (rank + 1);
      std::array<double, 3> moved{};
      for (int64_t row = 0; row < rank; ++row)
        for (int64_t column = 0; column <= rank; ++column) moved[row] += *entry++ * point[column];
      write(run.output<void>(), {position * rank, rank}, moved.data());
    }
    return Status();
  };
}

struct DeformableConvolution {
  Status operator()(const RunArgs& run) const {
    const double* all_weights = weights.in(run);
    const double* all_biases = biases.in(run);
    const int64_t patch_size = input.images().channels / groups * taps;
    for (int64_t image = 0; image < output.count; ++image) {
      for (int64_t pixel = 0; pixel < output.pixels; ++pixel) {
        const double* patches = sample_patches(run, image, pixel);
        for (int64_t m = 0; m < output.channels; ++m) {
          const double* patch = patches + m / (output.channels / groups) * patch_size;
          double sum = all_biases ? all_biases[m] : 0;
          for (int64_t i = 0; i < patch_size; ++i)
            sum += patch[i] * all_weights[m * patch_size + i];
          write(run.output<void>(), {output.pixel(image, pixel).at(m)}, &sum);
        }
      }
    }
    return {};
  }

  /// Deformable im2col for one output pixel: a sample per input channel and tap, in weight order.
  const double* sample_patches(const RunArgs& run, int64_t image, int64_t pixel) const {
    const int64_t rank = std::ssize(output.space);
    const int64_t channels = input.images().channels / offset_groups;
    double* patches = patch_memory.in(run);
    double* position = sample_memory.in(run);
    double* samples = position + rank;
    for (int64_t group = 0; group < offset_groups; ++group) {
      for (int64_t tap = 0; tap < taps; ++tap) {
        const int64_t plane = (image * offset_groups + group) * taps + tap;
        double mask = 1;
        if (run.inputs()[4]) read(run.input<void>(4), {plane * output.pixels + pixel}, &mask);
        read(run.input<void>(2), {plane * rank * output.pixels + pixel, rank, output.pixels},
             position);
        window.add_tap_position(pixel, tap, position);
        input.sample(run, image, {group * channels, channels}, position, samples);
        for (int64_t c = 0; c < channels; ++c)
          patches[(group * channels + c) * taps + tap] = mask * samples[c];
      }
    }
    return patches;
  }

  Interpolator input;
  Images output;
  Window window;
  int64_t groups;
  int64_t offset_groups;
  int64_t taps;
  WholeInput<double> weights;
  WholeInput<double> biases;
  Reader<double> read;
  Writer<double> write;
  Scratch<double> patch_memory;
  Scratch<double> sample_memory;  // A position, followed by the channels sampled there.
};

Result<Executable> deformable_convolution(const KernelArgs& args) {
  const Node node = args.node();
  const Images output(node, node.output());
  const int64_t channels = node.input(0).dims()[1];
  const int64_t taps = element_count(node.integers("kernel_shape"));
  TENON_TRY_ASSIGN(const auto input, Interpolator::add(args, Filter::linear, BorderMode::zeros));
  TENON_TRY_ASSIGN(const auto weights, WholeInput<double>::add(args, 1));
  TENON_TRY_ASSIGN(const auto biases, WholeInput<double>::add(args, 3));
  TENON_TRY_ASSIGN(const auto patches, Scratch<double>::add(args, channels * taps));
  TENON_TRY_ASSIGN(const auto samples,
                   Scratch<double>::add(args, std::ssize(output.space) + channels));
  return DeformableConvolution{
      .input = input,
      .output = output,
      .window = Window(node, input.images(), output, Window::Direction::forward),
      .groups = node.integer("group"),
      .offset_groups = node.integer("offset_group"),
      .taps = taps,
      .weights = weights,
      .biases = biases,
      .read = reader_of<double>(node.input(2)),
      .write = writer_of<double>(node.output()),
      .patch_memory = patches,
      .sample_memory = samples};
}

}  // namespace

KernelTable image_sampling_kernels() {
  return {{"AffineGrid", affine_grid},
          {"DeformConv", deformable_convolution},
          {"GridSample", grid_sample}};
}

}  // namespace tenon::reference
