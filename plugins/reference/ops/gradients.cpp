// Gradients that scatter-add each element of dY to the inputs that it was computed from.
#include <tenon/cpp/resize.hpp>

#include "base/arithmetic.hpp"
#include "base/element_copy.hpp"
#include "base/operands.hpp"
#include "base/window.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

// A scratch buffer of doubles, for a gradient's operands or accumulators.
class Doubles {
 public:
  static Result<Doubles> add(const KernelArgs& args, int64_t count) {
    TENON_TRY_ASSIGN(const auto memory, Scratch<double>::add(args, count, TENON_LIFETIME_BACKWARD));
    return Doubles(memory, count, args.node().output());
  }

  double* zeroed(const RunArgs& run) const {
    std::fill_n(memory_.in(run), count_, 0.0);
    return memory_.in(run);
  }
  /// `load` and `store` treat the tensor as consecutive blocks of the buffer's size.
  const double* load(const RunArgs& run, size_t input, int64_t block) const {
    read_(run.input<void>(input), {block * count_, count_}, memory_.in(run));
    return memory_.in(run);
  }
  void store(const RunArgs& run, size_t output, int64_t block = 0) const {
    write_(run.output<void>(output), {block * count_, count_}, memory_.in(run));
  }

 private:
  Doubles(Scratch<double> memory, int64_t count, Value like)
      : memory_(memory),
        count_(count),
        read_(reader_of<double>(like)),
        write_(writer_of<double>(like)) {}

  Scratch<double> memory_;
  int64_t count_;
  Reader<double> read_;
  Writer<double> write_;
};

void add_scaled(double* sums, const double* items, int64_t count, double factor) {
  for (int64_t i = 0; i < count; ++i) sums[i] += factor * items[i];
}

// The forward operator's window, with buffers for one input image and one output pixel.
struct WindowGradient {
  static Result<WindowGradient> add(const KernelArgs& args, Value x, Value dy) {
    const Images input(x.dims(), true);
    const Images output(dy.dims(), true);
    TENON_TRY_ASSIGN(const Doubles image, Doubles::add(args, input.pixels * input.channels));
    TENON_TRY_ASSIGN(const Doubles pixel, Doubles::add(args, output.channels));
    return WindowGradient{input, output,
                          Window(args.node(), input, output, Window::Direction::forward), image,
                          pixel};
  }

  /// Calls `visit(output pixel, its channels)` over one image of dY, which is input number `dy`.
  template <class Visit>
  void for_each_output(const RunArgs& run, size_t dy, int64_t image, const Visit& visit) const {
    for (int64_t pixel = 0; pixel < output.pixels; ++pixel)
      visit(pixel, pixel_memory.load(run, dy, image * output.pixels + pixel));
  }

  Images input;
  Images output;
  Window window;
  Doubles image_memory;
  Doubles pixel_memory;
};

Result<Executable> conv_weight_gradient(const KernelArgs& args) {
  const Node node = args.node();
  TENON_TRY_ASSIGN(const WindowGradient conv,
                   WindowGradient::add(args, node.input(0), node.input(1)));
  TENON_TRY_ASSIGN(const Doubles weights, Doubles::add(args, node.output().type().count()));
  TENON_TRY_ASSIGN(const Doubles biases, Doubles::add(args, conv.output.channels));
  const int64_t groups = node.integer("group");
  const int64_t channels = conv.input.channels;
  const int64_t inputs = channels / groups;
  const int64_t outputs = conv.output.channels / groups;
  // The sums have the shape [taps..., group, input channel, output channel].
  const Dims stored = permuted(dense_strides(node.output().dims()), node.integers("weight_perm"));
  Dims dims = node.integers("kernel_shape").to_vector();
  Dims strides(stored.begin() + 2, stored.end());
  dims.insert(dims.end(), {groups, inputs, outputs});
  strides.insert(strides.end(), {outputs * stored[0], stored[1], stored[0]});
  return [=, loops = LoopNest(dims, {dense_strides(dims), strides}),
          write = writer_of<double>(node.output())](const RunArgs& run) {
    double* dw = weights.zeroed(run);
    double* db = biases.zeroed(run);
    for (int64_t image = 0; image < conv.input.count; ++image) {
      const double* x = conv.image_memory.load(run, 0, image);
      conv.for_each_output(run, 1, image, [&](int64_t pixel, const double* dy) {
        add_scaled(db, dy, conv.output.channels, 1);
        conv.window.for_each_tap(pixel, [&](int64_t source, int64_t tap) {
          for (int64_t c = 0; c < channels; ++c)
            add_scaled(dw + (tap * channels + c) * outputs, dy + c / inputs * outputs, outputs,
                       x[source * channels + c]);
        });
      });
    }
    loops.for_each_row(
        [&](const LoopNest::Row& row) { write(run.output<void>(), row[1], dw + row[0].start); });
    if (run.outputs()[1]) biases.store(run, 1);
    return Status();
  };
}

// The offset of a channel's first maximum or first NaN, or -1 if the window is all padding.
int64_t first_maximum(const WindowGradient& pool, const double* x, int64_t pixel, int64_t channel) {
  int64_t best = -1;
  pool.window.for_each_tap(pixel, [&](int64_t source, int64_t /*tap*/) {
    const int64_t at = source * pool.input.channels + channel;
    if (best < 0 || x[at] > x[best] || (is_nan(x[at]) && !is_nan(x[best]))) best = at;
  });
  return best;
}

Result<Executable> max_pool_gradient(const KernelArgs& args) {
  const Node node = args.node();
  TENON_TRY_ASSIGN(const WindowGradient pool,
                   WindowGradient::add(args, node.input(0), node.input(1)));
  TENON_TRY_ASSIGN(const Doubles sums, Doubles::add(args, pool.input.pixels * pool.input.channels));
  return [=](const RunArgs& run) {
    for (int64_t image = 0; image < pool.input.count; ++image) {
      const double* x = pool.image_memory.load(run, 0, image);
      double* dx = sums.zeroed(run);
      pool.for_each_output(run, 1, image, [&](int64_t pixel, const double* dy) {
        for (int64_t c = 0; c < pool.input.channels; ++c)
          if (const int64_t at = first_maximum(pool, x, pixel, c); at >= 0) dx[at] += dy[c];
      });
      sums.store(run, 0, image);
    }
    return Status();
  };
}

Result<Executable> average_pool_gradient(const KernelArgs& args) {
  const Node node = args.node();
  TENON_TRY_ASSIGN(const WindowGradient pool,
                   WindowGradient::add(args, node.output(), node.input(0)));
  const bool counts_padding = node.integer("count_include_pad") != 0;
  const int64_t channels = pool.input.channels;
  return [=](const RunArgs& run) {
    for (int64_t image = 0; image < pool.input.count; ++image) {
      double* dx = pool.image_memory.zeroed(run);
      pool.for_each_output(run, 0, image, [&](int64_t pixel, const double* dy) {
        double count = 0;
        pool.window.for_each_tap(pixel, [&](int64_t /*source*/, int64_t /*tap*/) { ++count; });
        if (counts_padding) count = pool.window.padded_tap_count(pixel);
        pool.window.for_each_tap(pixel, [&](int64_t source, int64_t /*tap*/) {
          add_scaled(dx + source * channels, dy, channels, 1 / count);
        });
      });
      pool.image_memory.store(run, 0, image);
    }
    return Status();
  };
}

Result<Executable> gather_gradient(const KernelArgs& args) {
  const Lines lines(args.node().output().dims(), args.node().integer("axis"));
  TENON_TRY_ASSIGN(const auto given, WholeInput<int64_t>::add(args, 0));
  TENON_TRY_ASSIGN(const Doubles sums, Doubles::add(args, lines.length * lines.inner));
  TENON_TRY_ASSIGN(const Doubles slice, Doubles::add(args, lines.inner));
  return [=, indices = Indices{given, {lines.length}}](const RunArgs& run) -> Status {
    TENON_TRY_ASSIGN(const int64_t* picks, indices.resolve(run));
    for (int64_t outer = 0; outer < lines.outer; ++outer) {
      double* dx = sums.zeroed(run);
      for (int64_t i = 0; i < indices.count(); ++i)
        add_scaled(dx + picks[i] * lines.inner, slice.load(run, 1, outer * indices.count() + i),
                   lines.inner, 1);
      sums.store(run, 0, outer);
    }
    return {};
  };
}

// The input indices and weights of each output index of a Resize, per axis.
class ResizeTaps {
 public:
  explicit ResizeTaps(Node node) : input_(node.output().dims().to_vector()) {
    const DimsView resized = node.input(0).dims();
    for (size_t axis = 0; axis < resized.size(); ++axis) {
      const ResizeAxis sampler(node, axis, input_[axis], resized[axis]);
      auto& taps = axes_.emplace_back(resized[axis]);
      for (int64_t i = 0; i < resized[axis]; ++i) taps[i] = sampler.taps(i);
    }
  }

  void backpropagate(const double* dy, double* dx, size_t axis = 0, int64_t from = 0,
                     int64_t to = 0, double weight = 1) const {
    if (axis == axes_.size()) {
      add_scaled(dx + to, dy + from, 1, weight);
      return;
    }
    const int64_t extent = std::ssize(axes_[axis]);
    for (int64_t i = 0; i < extent; ++i)
      for (const ResizeAxis::Tap& tap : axes_[axis][i])
        backpropagate(dy, dx, axis + 1, from * extent + i, to * input_[axis] + tap.index,
                      weight * tap.weight);
  }

 private:
  Dims input_;
  std::vector<std::vector<std::vector<ResizeAxis::Tap>>> axes_;
};

Result<Executable> resize_gradient(const KernelArgs& args) {
  const Node node = args.node();
  TENON_TRY(check_table_sizes(node.input(0).dims()));
  TENON_TRY_ASSIGN(const Doubles dy, Doubles::add(args, node.input(0).type().count()));
  TENON_TRY_ASSIGN(const Doubles dx, Doubles::add(args, node.output().type().count()));
  return [=, samples = ResizeTaps(node)](const RunArgs& run) {
    samples.backpropagate(dy.load(run, 0, 0), dx.zeroed(run));
    dx.store(run, 0);
    return Status();
  };
}

}  // namespace

KernelTable gradient_kernels() {
  return {
      {"AveragePoolGradient", average_pool_gradient},
      {"ConvWeightGradient", conv_weight_gradient},
      {"GatherGradient", gather_gradient},
      {"MaxPoolGradient", max_pool_gradient},
      {"ResizeGradient", resize_gradient},
  };
}

}  // namespace tenon::reference
