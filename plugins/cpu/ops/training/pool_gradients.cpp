#include "conv/window.hpp"
#include "ops/pools.hpp"
#include "ops/training/common.hpp"

namespace tenon::cpu {
namespace {

// The geometry of a pool from shape `input` to shape `output`. A 1-D pool is treated as one row.
struct Pooling {
  Pooling(const Request& request, DimsView input, DimsView output)
      : machine(request.machine),
        images(input[0]),
        channels(input.back()),
        counts_padding(request.head().integer("count_include_pad") != 0) {
    const std::vector<WindowAxis> axes = window_axes(request.head(), &input[1], &output[1]);
    if (axes.size() == 2) y = axes[0];
    x = axes.back();
  }

  const TrainingKernels& kernels() const { return *machine.simd->training; }
  const MaxPoolKernels& maxima() const {
    return y.kernel * x.kernel <= 256 ? kernels().small_max_pool : kernels().large_max_pool;
  }
  size_t argmax_row_size() const {
    return x.output * round_up(channels, kernels().lanes) * maxima().argmax_size;
  }

  Result<size_t> add_argmax_scratch(const Request& request, tenon_lifetime lifetime) const {
    if (y.kernel * x.kernel > INT32_MAX) return unsupported("its window has 2^31 taps or more");
    return request.args.add_scratch(images * y.output * argmax_row_size(), TENON_SPACE_HOST,
                                    lifetime);
  }

  // `out` may be null.
  void find_argmax(const float* in, const Activation& activation, float* out,
                   std::byte* argmaxes) const {
    const size_t row_size = x.output * channels;
    machine.for_ranges(images * y.output, row_size * y.kernel * x.kernel / 3,
                       [&](size_t begin, size_t end) {
                         WindowRow job{};
                         job.y = y;
                         job.x = x;
                         job.channels = channels;
                         job.clamp = activation.clamp();
                         for (size_t row = begin; row < end; ++row) {
                           job.image = in + row / y.output * y.input * x.input * channels;
                           job.row = static_cast<int64_t>(row) % y.output;
                           if (out) job.out = out + row * row_size;
                           maxima().find_argmax(job, argmaxes + row * argmax_row_size());
                           if (out) activation.finish(*machine.simd, job.out, row_size);
                         }
                       });
  }

  void scatter(void (*kernel)(const PoolGradientRow&), const float* dy, const std::byte* argmaxes,
               float* dx) const {
    const size_t row_size = x.input * channels;
    const size_t overlap = divide_up(y.kernel, y.stride) * divide_up(x.kernel, x.stride);
    machine.for_each(images * y.input, row_size * overlap / 3, [&](size_t row) {
      const size_t rows_before = row / y.input * y.output;
      kernel({y, x, channels, counts_padding, dy + rows_before * x.output * channels,
              argmaxes ? argmaxes + rows_before * argmax_row_size() : nullptr,
              static_cast<int64_t>(row) % y.input, dx + row * row_size});
    });
  }

  Machine machine;
  size_t images;
  size_t channels;
  bool counts_padding;
  WindowAxis y;
  WindowAxis x;
};

bool is_given_argmaxes(Group group) {
  return group.partner() && group.partner().is("MaxPoolChannelsLast");
}

bool ignores_image(Group group, size_t index) { return index == 0 && is_given_argmaxes(group); }

Result<Executable> max_pool_gradient(const Request& request) {
  const Pooling pool(request, request.head().output().dims(), request.head().input(1).dims());
  const bool is_given = is_given_argmaxes(request.args.group());
  TENON_TRY_ASSIGN(const size_t scratch,
                   pool.add_argmax_scratch(request, is_given ? TENON_LIFETIME_FORWARD_TO_BACKWARD
                                                             : TENON_LIFETIME_BACKWARD));
  return [=](const RunArgs& args) {
    auto* argmaxes = args.scratch<std::byte>(scratch);
    if (!is_given) pool.find_argmax(args.input<float>(0), {}, nullptr, argmaxes);
    pool.scatter(pool.maxima().gradient, args.input<float>(1), argmaxes, args.output<float>());
    return Status();
  };
}

Result<Executable> average_pool_gradient(const Request& request) {
  const Pooling pool(request, request.head().output().dims(), request.head().input(0).dims());
  return [=](const RunArgs& args) {
    pool.scatter(pool.kernels().average_pool_gradient, args.input<float>(0), nullptr,
                 args.output<float>());
    return Status();
  };
}

constexpr Operators pool_gradients_table() {
  return {{.name = "MaxPoolGradient",
           .unsupported_reason = pool_gradient_unsupported_reason,
           .specialize = max_pool_gradient,
           .ignores_input = ignores_image},
          {.name = "AveragePoolGradient",
           .unsupported_reason = pool_gradient_unsupported_reason,
           .specialize = average_pool_gradient}};
}

}  // namespace

Result<Executable> max_pool_with_argmax(const Request& request) {
  const Pooling pool(request, request.head().input(0).dims(), request.head().output().dims());
  TENON_TRY_ASSIGN(const size_t scratch,
                   pool.add_argmax_scratch(request, TENON_LIFETIME_FORWARD_TO_BACKWARD));
  return [=, activation = request.pattern.activation](const RunArgs& args) {
    pool.find_argmax(args.input<float>(0), activation, args.output<float>(),
                     args.scratch<std::byte>(scratch));
    return Status();
  };
}

Operators pool_gradients() { return kept<pool_gradients_table>(); }

}  // namespace tenon::cpu
