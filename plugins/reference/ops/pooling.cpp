#include <algorithm>
#include <limits>

#include "base/arithmetic.hpp"
#include "base/real_view.hpp"
#include "base/window.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

// Quantised operands are read and written unscaled: as the stored integer minus the zero point.
struct Pool {
  static Result<Pool> of(const KernelArgs& args) {
    const Node node = args.node();
    const Images input(node, node.input(0));
    const Images output(node, node.output());
    TENON_TRY_ASSIGN(const auto memory, Scratch<double>::add(args, 2 * input.channels));
    return Pool{input, output, Window(node, input, output, Window::Direction::forward), memory};
  }

  /// Calls `compute(image, pixel, results)` for each output pixel, and stores the results.
  template <class Compute>
  void for_each_output(const RunArgs& run, const Compute& compute) const {
    double* results = memory.in(run);
    const RealView target(run.outputs()[0]);
    const auto write = target.is_quantized() ? &RealView::write_unscaled : &RealView::write;
    for (int64_t image = 0; image < output.count; ++image) {
      for (int64_t pixel = 0; pixel < output.pixels; ++pixel) {
        compute(image, pixel, results);
        (target.*write)(output.pixel(image, pixel), results);
      }
    }
  }

  /// Calls `visit(input pixel, its channels)` for each input pixel in a window.
  template <class Visit>
  void for_each_input(const RunArgs& run, int64_t image, int64_t pixel, const Visit& visit) const {
    double* channels = memory.in(run) + input.channels;
    const RealView images(run.inputs()[0]);
    window.for_each_tap(pixel, [&](int64_t source, int64_t /*tap*/) {
      images.read_unscaled(input.pixel(image, source), channels);
      visit(source, channels);
    });
  }

  Images input;
  Images output;
  Window window;
  Scratch<double> memory;  // An output pixel, then an input pixel.
};

Result<Executable> average_pool(const KernelArgs& args) {
  TENON_TRY_ASSIGN(const Pool pool, Pool::of(args));
  const bool counts_padding = args.node().integer("count_include_pad") != 0;
  return [=](const RunArgs& run) {
    const int64_t channels = pool.input.channels;
    const RealView input(run.inputs()[0]);
    const RealView output(run.outputs()[0]);
    pool.for_each_output(run, [&](int64_t image, int64_t pixel, double* sums) {
      std::fill_n(sums, channels, 0.0);
      double count = 0;
      pool.for_each_input(run, image, pixel, [&](int64_t /*source*/, const double* items) {
        for (int64_t c = 0; c < channels; ++c) sums[c] += items[c];
        ++count;
      });
      if (counts_padding) count = pool.window.padded_tap_count(pixel);
      count = std::max(count, 1.0);
      for (int64_t c = 0; c < channels; ++c)
        sums[c] = input.is_quantized()
                      ? rescaled(sums[c], input.scale_at(0) / (output.scale_at(0) * count))
                      : sums[c] / count;
    });
    return Status();
  };
}

int64_t to_column_major(int64_t pixel, const Dims& space) {
  int64_t index = 0;
  for (size_t axis = space.size(); axis-- > 0; pixel /= space[axis])
    index = index * space[axis] + pixel % space[axis];
  return index;
}

// Writes MaxPool's Indices: the first position of each maximum, or -1 for a window of only padding.
void locate_maxima(const Pool& pool, const RunArgs& run, int64_t image, int64_t pixel,
                   const double* maxima, bool is_column_major) {
  auto* indices = run.output<int64_t>(1);
  const Range target = pool.output.pixel(image, pixel);
  for (int64_t c = 0; c < target.count; ++c) indices[target.at(c)] = -1;
  pool.for_each_input(run, image, pixel, [&](int64_t source, const double* items) {
    const Range position = pool.input.pixel(
        image, is_column_major ? to_column_major(source, pool.input.space) : source);
    for (int64_t c = 0; c < target.count; ++c)
      if (indices[target.at(c)] < 0 && (items[c] == maxima[c] || is_nan(items[c])))
        indices[target.at(c)] = position.at(c);
  });
}

Result<Executable> max_pool(const KernelArgs& args) {
  TENON_TRY_ASSIGN(const Pool pool, Pool::of(args));
  const bool is_column_major = args.node().integer("storage_order") != 0;
  return [=](const RunArgs& run) {
    const int64_t channels = pool.input.channels;
    pool.for_each_output(run, [&](int64_t image, int64_t pixel, double* maxima) {
      std::fill_n(maxima, channels, -std::numeric_limits<double>::infinity());
      pool.for_each_input(run, image, pixel, [&](int64_t /*source*/, const double* items) {
        std::transform(maxima, maxima + channels, items, maxima, larger);
      });
      if (run.outputs()[1]) locate_maxima(pool, run, image, pixel, maxima, is_column_major);
    });
    return Status();
  };
}

}  // namespace

KernelTable pooling_kernels() {
  return {
      {"AveragePool", average_pool},
      {"AveragePoolChannelsLast", average_pool},
      {"MaxPool", max_pool},
      {"MaxPoolChannelsLast", max_pool},
  };
}

}  // namespace tenon::reference
