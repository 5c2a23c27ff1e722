#include "conv/separable_pool.hpp"

#include "base/tile_builder.hpp"
#include "conv/window.hpp"
#include "ukernels/conv/kernels.hpp"
#include "ukernels/indexing/kernels.hpp"

namespace tenon::cpu {
namespace {

// Requantisation is monotonic, so it can follow the maximum.
std::shared_ptr<const TileProgram> conversion_of(const Request& request, const Encoding& output) {
  const Value from = request.pattern.input();
  if (same_representation(from, request.pattern.output)) return nullptr;
  TileBuilder builder(*request.machine.simd);
  const Slot real = builder.dequantize(builder.input(from.element()), *encoding_of(from));
  const Slot result = builder.quantize(real, output, request.pattern.output.element());
  return std::make_shared<const TileProgram>(std::move(builder).finish(result));
}

class SeparablePool {
 public:
  SeparablePool(const Request& request, const Encoding& output, bool is_planar)
      : machine_(request.machine),
        is_average_(request.head().is("AveragePoolChannelsLast")),
        counts_padding_(request.head().integer("count_include_pad") != 0),
        conversion_(conversion_of(request, output)),
        images_(request.head().output().dims()[0]),
        channels_(request.head().output().dims().back()) {
    std::vector<WindowAxis> axes = window_axes(request.pattern);
    axes.insert(axes.begin(), 3 - axes.size(), WindowAxis());
    std::tie(z_, y_, x_) = std::tie(axes[0], axes[1], axes[2]);
    if (is_planar) images_ *= std::exchange(channels_, 1);
    const Encoding pooled = conversion_ ? *encoding_of(request.pattern.input()) : output;
    pixel_size_ = channels_ * size_of(pooled.storage);
    out_pixel_size_ = channels_ * size_of(output.storage);
    const ConvKernels& kernels = *machine_.simd->conv;
    fold_ = is_average_ ? kernels.sums : kernels.maxima[static_cast<size_t>(pooled.storage)];
    if (pooled.storage == Storage::float32) {
      activation_ = request.pattern.activation;
    } else {
      clamp_ = {static_cast<float>(pooled.low), static_cast<float>(pooled.high)};
    }
    const auto fitting = static_cast<int64_t>(machine_.caches.first / 4 / pixel_size_);
    pixels_ = std::min(x_.output, std::max(fitting / x_.stride, 4 * x_.kernel));
  }

  Status reserve_scratch(const Request& request) {
    if (static_cast<double>(x_.reach(pixels_)) * static_cast<double>(pixel_size_) > 0x1p44)
      return unsupported("its padded input is too large");
    line_size_ = round_up(x_.reach(pixels_) * pixel_size_, 64);
    TENON_TRY_ASSIGN(scratch_,
                     request.args.add_scratch(machine_.host.worker_count() * 3 * line_size_));
    return {};
  }

  Status operator()(const RunArgs& args) const {
    const size_t cycles = divide_up(x_.output, pixels_) *
                          (40 + line_size_ * (z_.kernel * y_.kernel + x_.kernel) / 32);
    const size_t image_size = z_.input * y_.input * x_.input * pixel_size_;
    machine_.for_ranges(
        images_ * z_.output * y_.output, cycles, [&](size_t begin, size_t end, size_t worker) {
          for (size_t i = begin; i < end; ++i)
            pool_row({args.input<std::byte>(0) + i / y_.output / z_.output * image_size,
                      {z_, static_cast<int64_t>(i / y_.output % z_.output)},
                      {y_, static_cast<int64_t>(i % y_.output)}},
                     args.scratch<std::byte>(scratch_) + worker * 3 * line_size_,
                     args.output<std::byte>() + i * x_.output * out_pixel_size_);
        });
    return {};
  }

 private:
  // The input rows that the windows of one output row reach.
  struct Rows {
    const std::byte* image;
    WindowTaps z;
    WindowTaps y;
  };

  void pool_row(const Rows& rows, std::byte* lines, std::byte* out) const {
    for (int64_t first = 0; first < x_.output; first += pixels_, out += pixels_ * out_pixel_size_) {
      const int64_t count = std::min(pixels_, x_.output - first);
      void* pooled = conversion_ ? lines + 2 * line_size_ : out;
      fold_columns(rows, first, count, lines);
      fold_row(lines, count, static_cast<std::byte*>(pooled));
      auto* reals = static_cast<float*>(pooled);
      if (is_average_) divide(rows, first, count, reals);
      if (!activation_.is_identity())
        activation_.apply(*machine_.simd, reals, reals, count * channels_);
      if (conversion_) conversion_->run_on(&pooled, out, count * channels_);
    }
  }

  // Fills `line` with the columns that `count` windows reach. Padding is a fold of no terms.
  void fold_columns(const Rows& rows, int64_t first, int64_t count, std::byte* line) const {
    const auto [image, z, y] = rows;
    const int64_t left = first * x_.stride - x_.pad_before;
    const int64_t size = x_.reach(count);
    const int64_t begin = std::clamp<int64_t>(-left, 0, size);
    const int64_t end =
        y.begin < y.end && z.begin < z.end ? std::clamp(x_.input - left, begin, size) : begin;
    for (const auto& [from, to] : {std::pair<int64_t, int64_t>(0, begin), {end, size}})
      if (from < to)
        fold_({.in = line,
               .rows = 1,
               .size = (to - from) * channels_,
               .out = line + from * pixel_size_,
               .clamp = clamp_});
    if (begin == end) return;
    const int64_t row =
        (z.origin + z.begin * z_.dilation) * y_.input + y.origin + y.begin * y_.dilation;
    fold_({.in = image + (row * x_.input + left + begin) * pixel_size_,
           .term_stride = y_.dilation * x_.input * channels_,
           .terms = static_cast<size_t>(y.end - y.begin),
           .rows = 1,
           .size = (end - begin) * channels_,
           .out = line + begin * pixel_size_,
           .clamp = clamp_,
           .layers = static_cast<size_t>(z.end - z.begin),
           .layer_stride = z_.dilation * y_.input * x_.input * channels_});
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
    const bool picks = x_.stride > 1 && pixel_size_ < machine_.lanes() * sizeof(float);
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
          {line + line_size_, out, pixel_size_, count, x_.stride * pixel_size_, pixel_size_});
  }

  // Windows that lie wholly inside the image are scaled together.
  void divide(const Rows& rows, int64_t first, int64_t count, float* out) const {
    const int64_t last_whole = (x_.input + x_.pad_before - x_.reach(1)) / x_.stride;
    for (int64_t x = first, end = 0; x < first + count; x = end) {
      const WindowTaps columns(x_, x);
      end = columns.end - columns.begin == x_.kernel ? std::min(last_whole + 1, first + count)
                                                     : x + 1;
      const float scale =
          1 / static_cast<float>(rows.z.divisor(counts_padding_) * rows.y.divisor(counts_padding_) *
                                 columns.divisor(counts_padding_));
      float* sums = out + (x - first) * channels_;
      machine_.simd->binary.of(Binary::multiply)(
          {{sums, 0, false}, {&scale, 0, true}, sums, 0, 1, (end - x) * channels_});
    }
  }

  Machine machine_;
  bool is_average_;
  bool counts_padding_;
  std::shared_ptr<const TileProgram> conversion_;
  size_t images_;
  size_t channels_;
  size_t pixel_size_ = 0;
  size_t out_pixel_size_ = 0;
  WindowAxis z_;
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

Result<Executable> specialize_separable_pool(const Request& request, const Encoding& output,
                                             bool is_planar) {
  SeparablePool pool(request, output, is_planar);
  TENON_TRY(pool.reserve_scratch(request));
  return pool;
}

}  // namespace tenon::cpu
