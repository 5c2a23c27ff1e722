#include "conv/separable_pool.hpp"

#include "conv/window.hpp"
#include "ukernels/conv/kernels.hpp"
#include "ukernels/indexing/kernels.hpp"

namespace tenon::cpu {
namespace {

class SeparablePool {
 public:
  SeparablePool(const Request& request, Encoding output, bool is_planar)
      : machine_(request.machine),
        is_average_(request.head().is("AveragePoolChannelsLast")),
        counts_padding_(request.head().integer("count_include_pad") != 0),
        element_size_(size_of(output.storage)),
        images_(request.head().output().dims()[0]),
        channels_(request.head().output().dims().back()) {
    const std::vector<WindowAxis> axes = window_axes(request.pattern);
    if (axes.size() == 2) y_ = axes[0];
    x_ = axes.back();
    if (is_planar) images_ *= std::exchange(channels_, 1);
    const ConvKernels& kernels = *machine_.simd->conv;
    fold_ = is_average_ ? kernels.sums : kernels.maxima[static_cast<size_t>(output.storage)];
    if (output.storage == Storage::float32) {
      activation_ = request.pattern.activation;
    } else {
      clamp_ = {static_cast<float>(output.low), static_cast<float>(output.high)};
    }
    const auto fitting = static_cast<int64_t>(machine_.caches.first / 4 / pixel_size());
    pixels_ = std::min(x_.output, std::max(fitting / x_.stride, 4 * x_.kernel));
  }

  Status reserve_scratch(const Request& request) {
    if (static_cast<double>(x_.reach(pixels_)) * static_cast<double>(pixel_size()) > 0x1p44)
      return unsupported("its padded input is too large");
    line_size_ = round_up(x_.reach(pixels_) * pixel_size(), 64);
    TENON_TRY_ASSIGN(scratch_,
                     request.args.add_scratch(machine_.host.worker_count() * 2 * line_size_));
    return {};
  }

  Status operator()(const RunArgs& args) const {
    const size_t across = divide_up(x_.output, pixels_);
    const size_t cycles = 40 + line_size_ * (y_.kernel + x_.kernel) / 32;
    machine_.for_ranges(
        images_ * y_.output, across * cycles, [&](size_t begin, size_t end, size_t worker) {
          std::byte* line = args.scratch<std::byte>(scratch_) + worker * 2 * line_size_;
          for (size_t i = begin; i < end; ++i) {
            const std::byte* image =
                args.input<std::byte>(0) + i / y_.output * y_.input * x_.input * pixel_size();
            const WindowTaps rows(y_, static_cast<int64_t>(i % y_.output));
            for (int64_t first = 0; first < x_.output; first += pixels_) {
              const int64_t count = std::min(pixels_, x_.output - first);
              std::byte* out = args.output<std::byte>() + (i * x_.output + first) * pixel_size();
              fold_columns(image, rows, first, count, line);
              fold_row(line, count, out);
              if (is_average_) divide(rows, first, count, reinterpret_cast<float*>(out));
              if (!activation_.is_identity())
                activation_.apply(*machine_.simd, reinterpret_cast<float*>(out),
                                  reinterpret_cast<float*>(out), count * channels_);
            }
          }
        });
    return {};
  }

 private:
  size_t pixel_size() const { return channels_ * element_size_; }

  // Fills `line` with the columns that `count` windows reach. Padding is a fold of no terms.
  void fold_columns(const std::byte* image, const WindowTaps& rows, int64_t first, int64_t count,
                    std::byte* line) const {
    const int64_t left = first * x_.stride - x_.pad_before;
    const int64_t size = x_.reach(count);
    const int64_t begin = std::clamp<int64_t>(-left, 0, size);
    const int64_t end = rows.begin < rows.end ? std::clamp(x_.input - left, begin, size) : begin;
    const auto fold = [&](int64_t from, int64_t to, const std::byte* in, int64_t terms) {
      if (from < to)
        fold_({in, y_.dilation * x_.input * channels_, static_cast<size_t>(terms), 1, 0,
               (to - from) * channels_, line + from * pixel_size(), clamp_});
    };
    fold(0, begin, line, 0);
    if (begin < end)
      fold(begin, end,
           image +
               ((rows.origin + rows.begin * y_.dilation) * x_.input + left + begin) * pixel_size(),
           rows.end - rows.begin);
    fold(end, size, line, 0);
  }

  // With a stride and narrow pixels, it is faster to pool at every position and then pick.
  void fold_row(std::byte* line, size_t count, std::byte* out) const {
    FoldBlock block{line,
                    x_.dilation * channels_,
                    static_cast<size_t>(x_.kernel),
                    1,
                    0,
                    count * channels_,
                    out,
                    clamp_};
    const bool picks = x_.stride > 1 && pixel_size() < machine_.lanes() * sizeof(float);
    if (picks) {
      block.size = ((count - 1) * x_.stride + 1) * channels_;
      block.out = line + line_size_;
    } else if (x_.stride > 1) {
      block.rows = count;
      block.in_stride = x_.stride * channels_;
      block.size = channels_;
    }
    fold_(block);
    if (picks)
      machine_.simd->indexing->copy_slices(
          {line + line_size_, out, pixel_size(), count, x_.stride * pixel_size(), pixel_size()});
  }

  // Windows that lie wholly inside the image are scaled together.
  void divide(const WindowTaps& rows, int64_t first, int64_t count, float* out) const {
    const int64_t last_whole = (x_.input + x_.pad_before - x_.reach(1)) / x_.stride;
    for (int64_t x = first, end = 0; x < first + count; x = end) {
      const WindowTaps columns(x_, x);
      end = columns.end - columns.begin == x_.kernel ? std::min(last_whole + 1, first + count)
                                                     : x + 1;
      const float scale =
          1 / static_cast<float>(rows.divisor(counts_padding_) * columns.divisor(counts_padding_));
      float* sums = out + (x - first) * channels_;
      machine_.simd->binary.of(Binary::multiply)(
          {{sums, 0, false}, {&scale, 0, true}, sums, 0, 1, (end - x) * channels_});
    }
  }

  Machine machine_;
  bool is_average_;
  bool counts_padding_;
  size_t element_size_;
  size_t images_;
  size_t channels_;
  WindowAxis y_;
  WindowAxis x_;
  void (*fold_)(const FoldBlock&) = nullptr;
  Activation activation_;
  Clamp clamp_;
  int64_t pixels_ = 1;  // How many outputs of a row are computed at once.
  size_t line_size_ = 0;
  size_t scratch_ = 0;
};

}  // namespace

Result<Executable> specialize_separable_pool(const Request& request, Encoding output,
                                             bool is_planar) {
  SeparablePool pool(request, output, is_planar);
  TENON_TRY(pool.reserve_scratch(request));
  return pool;
}

}  // namespace tenon::cpu
