// LpPool of channels-first images. It sums in double precision, so that no power overflows early.
#include <cmath>

#include "conv/window.hpp"
#include "ops/pools.hpp"
#include "ukernels/conv/kernels.hpp"

namespace tenon::cpu {
namespace {

class LpPool {
 public:
  explicit LpPool(const Request& request)
      : machine_(request.machine), p_(static_cast<double>(request.head().integer("p"))) {
    const Node pool = request.head();
    const DimsView out = pool.output().dims();
    std::vector<WindowAxis> axes = window_axes(pool, &pool.input(0).dims()[2], &out[2]);
    axes.insert(axes.begin(), 3 - axes.size(), WindowAxis());
    std::tie(z_, y_, x_) = std::tie(axes[0], axes[1], axes[2]);
    rows_ = out[0] * out[1] * z_.output * y_.output;
  }

  Status operator()(const RunArgs& args) const {
    const size_t pieces = divide_up(x_.output, piece);
    const size_t cycles = std::min(x_.output, piece) * (z_.kernel * y_.kernel * x_.kernel + 8);
    machine_.for_each(rows_ * pieces, cycles, [&](size_t i) {
      const auto first = static_cast<int64_t>(i % pieces) * piece;
      pool_piece(args, static_cast<int64_t>(i / pieces), first, std::min(piece, x_.output - first));
    });
    return {};
  }

 private:
  static constexpr int64_t piece = 256;

  void pool_piece(const RunArgs& args, int64_t row, int64_t first, int64_t count) const {
    const WindowTaps z(z_, row / y_.output % z_.output);
    const WindowTaps y(y_, row % y_.output);
    double sums[piece] = {};
    for (int64_t i = z.begin; i < z.end; ++i) {
      const int64_t layer = row / y_.output / z_.output * z_.input + z.origin + i * z_.dilation;
      for (int64_t j = y.begin; j < y.end; ++j)
        add_row(args.input<float>(0) + (layer * y_.input + y.origin + j * y_.dilation) * x_.input,
                first, count, sums);
    }
    std::transform(sums, sums + count, args.output<float>() + row * x_.output + first,
                   [p = p_](double sum) {
                     return static_cast<float>(p == 2 ? std::sqrt(sum) : std::pow(sum, 1 / p));
                   });
  }

  void add_row(const float* in, int64_t first, int64_t count, double* sums) const {
    for (int64_t tap = 0; tap < x_.kernel; ++tap) {
      const int64_t origin = first * x_.stride + tap * x_.dilation - x_.pad_before;
      const auto before = [&](int64_t input) {
        return std::clamp<int64_t>((input - origin + x_.stride - 1) / x_.stride, 0, count);
      };
      for (int64_t i = before(0), end = before(x_.input); i < end; ++i) {
        const double x = std::abs(in[origin + i * x_.stride]);
        sums[i] += p_ == 2 ? x * x : std::pow(x, p_);
      }
    }
  }

  Machine machine_;
  double p_;
  WindowAxis z_;
  WindowAxis y_;
  WindowAxis x_;
  size_t rows_ = 0;
};

}  // namespace

Result<Executable> lp_pool(const Request& request) { return LpPool(request); }

}  // namespace tenon::cpu
