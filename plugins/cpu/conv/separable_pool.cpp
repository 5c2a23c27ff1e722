#include "conv/separable_pool.hpp"

#include <memory>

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

// Calls `body(taps, first, count)` for the windows [begin, end). Those that lie wholly inside the
// image come together, and the others one by one.
template <class Body>
void for_each_span(const WindowAxis& axis, int64_t begin, int64_t end, const Body& body) {
  for (int64_t first = begin, next = 0; first < end; first = next) {
    const WindowTaps taps(axis, first);
    next = taps.end - taps.begin == axis.kernel
               ? std::min((axis.input + axis.pad_before - axis.reach(1)) / axis.stride + 1, end)
               : first + 1;
    body(taps, first, static_cast<size_t>(next - first));
  }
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
    if (pooled.storage == Storage::float32 && x_.stride > 1) choose_picks();
  }

  Status reserve_scratch(const Request& request) {
    if (static_cast<double>(x_.reach(pixels_)) * static_cast<double>(pixel_size_) > 0x1p44)
      return unsupported("its padded input is too large");
    line_size_ = round_up(x_.reach(pixels_) * pixel_size_, machine_.lanes() * sizeof(float));
    // A band is part of a long row, or as many short rows as stay in the L1 cache. With a row at a
    // time, the second pass would wait for the stores of the first.
    if (pixels_ == x_.output)
      band_rows_ = std::clamp<size_t>(machine_.caches.first / 4 / line_size_, 1, y_.output);
    buffer_size_ = round_up(band_rows_ * line_size_ + max_panel_width * sizeof(float), 64);
    TENON_TRY_ASSIGN(scratch_,
                     request.args.add_scratch(machine_.host.worker_count() * 3 * buffer_size_));
    return {};
  }

  Status operator()(const RunArgs& args) const {
    const size_t bands = divide_up(y_.output, band_rows_);
    const size_t down = images_ * z_.output * bands;
    const size_t cycles = 100 + band_rows_ * line_size_ * (z_.kernel * y_.kernel + x_.kernel) / 32;
    const size_t image_size = z_.input * y_.input * x_.input * pixel_size_;
    machine_.for_ranges(
        divide_up(x_.output, pixels_) * down, cycles, [&](size_t begin, size_t end, size_t worker) {
          Piece piece{.lines = args.scratch<std::byte>(scratch_) + worker * 3 * buffer_size_};
          for (size_t i = begin; i < end; ++i) {
            if (i == begin || i % down == 0) start_piece(piece, i / down * pixels_);
            const size_t plane = i % down / bands;
            const size_t row = i % bands * band_rows_;
            pool_band(piece,
                      {args.input<std::byte>(0) + plane / z_.output * image_size,
                       {z_, static_cast<int64_t>(plane % z_.output)},
                       static_cast<int64_t>(row),
                       std::min(static_cast<int64_t>(row + band_rows_), y_.output)},
                      args.output<std::byte>() +
                          ((plane * y_.output + row) * x_.output + piece.first) * out_pixel_size_);
          }
        });
    return {};
  }

 private:
  // Some columns of the output. Each line has the input columns that their windows reach, of which
  // [begin, end) are inside the image.
  struct Piece {
    std::byte* lines;
    int64_t first = 0;
    int64_t count = 0;
    int64_t begin = 0;
    int64_t end = 0;
  };

  // Some rows of the output.
  struct Band {
    const std::byte* image;
    WindowTaps z;
    int64_t begin;
    int64_t end;
  };

  // With a stride and narrow pixels, it is faster to pool at every position and then pick.
  void choose_picks() {
    for (size_t start = 0; start + channels_ <= machine_.lanes(); start += x_.stride * channels_)
      for (size_t channel = 0; channel < channels_; ++channel)
        picks_[picked_++] = static_cast<int32_t>(start + channel);
  }

  // Integers use the second buffer for every position, and averages use it for their divisors.
  std::byte* spare_of(const Piece& piece) const { return piece.lines + buffer_size_; }
  size_t line_length() const { return line_size_ / (pixel_size_ / channels_); }

  // Fills in what all the bands of a piece share. Padding is a fold of no terms.
  void start_piece(Piece& piece, size_t first) const {
    piece.first = static_cast<int64_t>(first);
    piece.count = std::min(pixels_, x_.output - piece.first);
    const int64_t left = piece.first * x_.stride - x_.pad_before;
    const int64_t size = x_.reach(piece.count);
    piece.begin = std::clamp<int64_t>(-left, 0, size);
    piece.end = std::clamp(x_.input - left, piece.begin, size);
    for (const auto& [from, to] : {std::pair<int64_t, int64_t>(0, piece.begin), {piece.end, size}})
      if (from < to)
        fold_({.in = piece.lines,
               .rows = band_rows_,
               .size = (to - from) * channels_,
               .out = piece.lines + from * pixel_size_,
               .out_stride = line_length(),
               .clamp = clamp_});
    auto* divisors = reinterpret_cast<float*>(spare_of(piece));
    if (is_average_)
      for_each_span(x_, piece.first, piece.first + piece.count,
                    [&](const WindowTaps& taps, int64_t x, size_t count) {
                      std::fill_n(divisors + (x - piece.first) * channels_, count * channels_,
                                  static_cast<float>(taps.divisor(counts_padding_)));
                    });
  }

  void pool_band(const Piece& piece, const Band& band, std::byte* out) const {
    void* pooled = conversion_ ? piece.lines + 2 * buffer_size_ : out;
    const size_t rows = band.end - band.begin;
    for_each_span(y_, band.begin, band.end, [&](const WindowTaps& y, int64_t row, size_t count) {
      fold_columns(piece, band, y, count, piece.lines + (row - band.begin) * line_size_);
    });
    const auto fold_from = [&](size_t row, size_t count, int64_t divisor) {
      fold_rows(piece, piece.lines + row * line_size_, count, static_cast<float>(divisor),
                static_cast<std::byte*>(pooled) + row * piece.count * pixel_size_);
    };
    if (is_average_) {
      for_each_span(y_, band.begin, band.end, [&](const WindowTaps& y, int64_t row, size_t count) {
        fold_from(row - band.begin, count,
                  band.z.divisor(counts_padding_) * y.divisor(counts_padding_));
      });
    } else {
      fold_from(0, rows, 1);
    }
    auto* reals = static_cast<float*>(pooled);
    const size_t size = rows * piece.count * channels_;
    if (!activation_.is_identity()) activation_.apply(*machine_.simd, reals, reals, size);
    if (conversion_) conversion_->run_on(&pooled, out, size);
  }

  // Fills `rows` lines, whose windows have the taps of `y`.
  void fold_columns(const Piece& piece, const Band& band, const WindowTaps& y, size_t rows,
                    std::byte* lines) const {
    if (piece.begin == piece.end) return;
    const WindowTaps& z = band.z;
    const int64_t row =
        (z.origin + z.begin * z_.dilation) * y_.input + y.origin + y.begin * y_.dilation;
    const int64_t corner = row * x_.input + piece.first * x_.stride - x_.pad_before + piece.begin;
    const size_t pitch = x_.input * channels_;
    fold_({.in = y.begin < y.end && z.begin < z.end ? band.image + corner * pixel_size_ : lines,
           .in_stride = y_.stride * pitch,
           .term_stride = y_.dilation * pitch,
           .terms = static_cast<size_t>(y.end - y.begin),
           .layers = static_cast<size_t>(z.end - z.begin),
           .layer_stride = z_.dilation * y_.input * pitch,
           .rows = rows,
           .size = (piece.end - piece.begin) * channels_,
           .out = lines + piece.begin * pixel_size_,
           .out_stride = line_length(),
           .clamp = clamp_});
  }

  void fold_rows(const Piece& piece, const std::byte* lines, size_t rows, float divisor,
                 std::byte* out) const {
    const size_t count = piece.count;
    FoldBlock block{.in = lines,
                    .in_stride = line_length(),
                    .term_stride = x_.dilation * channels_,
                    .terms = static_cast<size_t>(x_.kernel),
                    .rows = rows,
                    .size = count * channels_,
                    .out = out,
                    .out_stride = count * channels_,
                    .clamp = clamp_,
                    .divisors = is_average_ ? reinterpret_cast<float*>(spare_of(piece)) : nullptr,
                    .divisor = divisor,
                    .picks = picked_ > 0 ? picks_.data() : nullptr,
                    .picked = picked_,
                    .pick_step = picked_ * x_.stride};
    if (x_.stride == 1 || picked_ > 0) {
      fold_(block);
    } else if (pixel_size_ < machine_.lanes() * sizeof(float)) {
      block.size = ((count - 1) * x_.stride + 1) * channels_;
      block.out = spare_of(piece);
      block.out_stride = line_length();
      fold_(block);
      for (size_t row = 0; row < rows; ++row)
        machine_.simd->indexing->copy_slices({spare_of(piece) + row * line_size_,
                                              out + row * count * pixel_size_, pixel_size_, count,
                                              x_.stride * pixel_size_, pixel_size_});
    } else {
      // Each pixel is a row of the block.
      block.rows = count;
      block.in_stride = x_.stride * channels_;
      block.size = block.out_stride = block.divisor_stride = channels_;
      for (size_t row = 0; row < rows; ++row) {
        block.in = lines + row * line_size_;
        block.out = out + row * count * pixel_size_;
        fold_(block);
      }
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
  int64_t pixels_ = 1;  // The most columns in a piece.
  size_t band_rows_ = 1;
  std::array<int32_t, max_panel_width / 2> picks_{};
  size_t picked_ = 0;
  size_t line_size_ = 0;
  size_t buffer_size_ = 0;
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
