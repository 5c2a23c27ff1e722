#include "conv/integer_depthwise.hpp"

#include <numeric>

#include "conv/window.hpp"

namespace tenon::cpu {
namespace {

struct DepthwiseWords {
  DepthwiseWords(const Request& request, const Filter& filter, QuantizedChannels quantized)
      : kernels(&dot_kernels_for(request, true, !quantized.zeros.empty())),
        channels(std::move(quantized)),
        height(filter.dims.size() == 4 ? filter.dims[2] : 1),
        width(filter.dims.back()) {
    const size_t lanes = request.machine.lanes();
    if (request.head().integers("strides").back() == 1 && filter.groups < 4 * lanes)
      pixels = lanes / std::gcd(lanes, filter.groups);
    if (pixels * filter.groups > 8 * lanes) pixels = 1;
  }

  // A filter of one row has its taps interleaved along that row instead.
  size_t planes() const { return divide_up(height, kernels->terms); }
  size_t plane_taps() const { return height == 1 ? divide_up(width, kernels->terms) : width; }

  const DotKernels* kernels;
  QuantizedChannels channels;
  size_t height;
  size_t width;
  size_t pixels = 1;  // Adjacent pixels that count as one, so that their channels fill the vectors.
  const int32_t* weights = nullptr;
};

void fill_words(const DepthwiseWords& layout, const Filter& filter, int32_t* words) {
  const MatrixStack stack = filter.by_channel();
  const StoredNumbers stored(filter.values);
  const size_t terms = layout.kernels->terms;
  const size_t columns = layout.pixels * stack.columns;
  const size_t bits = 32 / terms;
  for (size_t column = 0; column < columns; ++column) {
    const size_t start = stack.column_start(0, column % stack.columns);
    const int32_t zero = stored.zero(stored.parameter_of(start));
    for (size_t y = 0; y < layout.height; ++y) {
      for (size_t x = 0; x < layout.width; ++x) {
        const auto weight = static_cast<uint32_t>(
            stored.integer(start + stack.depth_offsets[y * layout.width + x]) - zero);
        const size_t term = (layout.height == 1 ? x : y) & (terms - 1);
        const size_t tap = layout.height == 1 ? x / terms : y / terms * layout.width + x;
        words[tap * columns + column] |=
            static_cast<int32_t>((weight & ((1U << bits) - 1)) << (term * bits));
      }
    }
  }
}

// The kernel does not subtract the input's zero point, so the bias must. That may wrap around.
void fold_into_bias(DepthwiseWords& layout, const Filter& filter, int32_t input_zero) {
  const MatrixStack stack = filter.by_channel();
  const StoredNumbers stored(filter.values);
  std::vector<int32_t>& bias = layout.channels.bias;
  for (size_t c = 0; c < stack.columns; ++c) {
    const size_t start = stack.column_start(0, c);
    int64_t sum = -stored.zero(stored.parameter_of(start)) * std::ssize(stack.depth_offsets);
    for (const size_t offset : stack.depth_offsets) sum += stored.integer(start + offset);
    bias[c] = static_cast<int32_t>(bias[c] - input_zero * sum);
  }
  bias.resize(layout.pixels * stack.columns + integer_slack);
  for (size_t c = stack.columns; c < bias.size(); ++c) bias[c] = bias[c - stack.columns];
}

class IntegerDepthwise {
 public:
  static Result<Executable> create(const Request& request,
                                   std::shared_ptr<const DepthwiseWords> words,
                                   IntegerFormats formats) {
    const size_t channels = request.head().output().dims().back();
    const size_t overrun = words->height == 1
                               ? words->kernels->terms * request.head().integers("dilations").back()
                               : 0;
    TENON_TRY_ASSIGN(PaddedImages images,
                     PaddedImages::create(request, overrun * channels + integer_slack));
    IntegerDepthwise layer(request, std::move(images), std::move(words), formats);
    TENON_TRY_ASSIGN(layer.scratch_,
                     request.args.add_scratch(request.machine.host.worker_count() *
                                              layer.worker_words_ * sizeof(int32_t)));
    return layer;
  }

  Status operator()(const RunArgs& args) const {
    const QuantizedChannels& channels = words_->channels;
    const IntegerOperands operands{
        .input = images_.prepare(args, args.input<void>(input_), zero_),
        .wide_bias = channels.wide_bias.empty() ? nullptr : channels.wide_bias.data(),
        .multipliers = channels.multipliers.data(),
        .out = args.output<void>()};
    const size_t across = divide_up(x_.output, block_pixels_);
    const size_t down = divide_up(y_.output, block_rows_);
    const size_t cycles = block_rows_ * block_pixels_ * channels_ * (tap_offsets_.size() + 4) / 16;
    machine_.for_ranges(images_.windows().dims[0] * down * across, cycles,
                        [&](size_t begin, size_t end, size_t worker) {
                          for (size_t i = begin; i < end; ++i)
                            run_block(operands, i / across / down, i / across % down * block_rows_,
                                      i % across * block_pixels_,
                                      args.scratch<int32_t>(scratch_) + worker * worker_words_);
                        });
    return {};
  }

 private:
  // A block is part of a row, or several short rows. Its words and sums should fit in L1.
  IntegerDepthwise(const Request& request, PaddedImages images,
                   std::shared_ptr<const DepthwiseWords> words, IntegerFormats formats)
      : machine_(request.machine),
        images_(std::move(images)),
        words_(std::move(words)),
        formats_(formats),
        input_(request.index_of(request.pattern.input())),
        zero_(encoding_of(request.pattern.input())->zero),
        x_(images_.windows().axes.back()),
        channels_(images_.windows().dims.back()),
        line_(x_.padded_size() * channels_) {
    if (images_.windows().axes.size() == 2) y_ = images_.windows().axes[0];
    const size_t fitting = machine_.caches.first * 2 / 3 / sizeof(int32_t) /
                           (channels_ * (words_->planes() * x_.stride + 1));
    const size_t unit = 7 * words_->pixels;
    const size_t pieces = divide_up(x_.output, std::max(fitting, unit));
    block_pixels_ = std::min<size_t>(round_up(divide_up(x_.output, pieces), unit), x_.output);
    if (y_.stride == 1 && pieces == 1)
      block_rows_ = std::clamp<size_t>(fitting / x_.padded_size(), 1, y_.output);
    plane_size_ = round_up(
        (block_rows_ - 1) * line_ +
            x_.reach(static_cast<int64_t>(round_up(block_pixels_, words_->pixels))) * channels_ +
            integer_slack,
        max_panel_width);
    const size_t tap_step =
        x_.dilation * channels_ * (words_->height == 1 ? words_->kernels->terms : 1);
    for (size_t plane = 0; plane < words_->planes(); ++plane)
      for (size_t tap = 0; tap < words_->plane_taps(); ++tap)
        tap_offsets_.push_back(plane * plane_size_ + tap * tap_step);
    worker_words_ =
        round_up(words_->planes() * plane_size_ +
                     (block_rows_ * block_pixels_ + words_->pixels) * channels_ + integer_slack,
                 max_panel_width);
  }

  void run_block(const IntegerOperands& operands, size_t image, size_t row, size_t pixel,
                 int32_t* words) const {
    const DotKernels& kernels = *words_->kernels;
    const size_t rows = std::min<size_t>(block_rows_, y_.output - row);
    const auto pixels =
        std::min(static_cast<int64_t>(block_pixels_), x_.output - static_cast<int64_t>(pixel));
    const size_t corner =
        (image * y_.padded_size() + row * y_.stride) * line_ + pixel * x_.stride * channels_;
    const bool is_flat = words_->height == 1;
    const size_t term_stride = is_flat ? x_.dilation * channels_ : y_.dilation * line_;
    for (size_t plane = 0, first = 0; plane < words_->planes(); ++plane, first += kernels.terms)
      kernels.interleave(
          {advanced(operands.input, formats_.input, corner + first * term_stride), term_stride,
           is_flat ? kernels.terms : words_->height - first,
           (rows - 1) * line_ + x_.reach(pixels) * channels_, words + plane * plane_size_},
          formats_.input);
    int32_t* sums = words + words_->planes() * plane_size_;
    // A row that ends within a set of merged pixels spills into the next.
    const size_t together = pixels % words_->pixels == 0 ? rows : 1;
    for (size_t r = 0; r < rows; r += together)
      kernels.depthwise({.words = words + r * line_,
                         .pixels = divide_up(pixels, words_->pixels),
                         .pixel_stride = words_->pixels * x_.stride * channels_,
                         .tap_offsets = tap_offsets_.data(),
                         .taps = tap_offsets_.size(),
                         .channels = words_->pixels * channels_,
                         .weights = words_->weights,
                         .bias = words_->channels.bias.data(),
                         .sums = sums + r * pixels * channels_,
                         .rows = together,
                         .row_stride = line_,
                         .sums_stride = pixels * channels_});
    formats_.store(*machine_.simd, operands,
                   {.sums = sums,
                    .sums_stride = channels_,
                    .rows = rows * pixels,
                    .columns = channels_,
                    .out_stride = channels_},
                   0, ((image * y_.output + row) * x_.output + pixel) * channels_);
  }

  Machine machine_;
  PaddedImages images_;
  std::shared_ptr<const DepthwiseWords> words_;
  IntegerFormats formats_;
  size_t input_;
  int32_t zero_;
  WindowAxis y_;
  WindowAxis x_;
  size_t channels_;
  size_t line_;  // The elements in a row of the padded input.
  size_t block_rows_ = 1;
  size_t block_pixels_ = 1;
  size_t plane_size_ = 0;
  std::vector<size_t> tap_offsets_;
  size_t worker_words_ = 0;
  size_t scratch_ = 0;
};

}  // namespace

Result<Specializer> pack_integer_depthwise(const Request& request, const Filter& filter,
                                           QuantizedChannels channels, IntegerFormats formats) {
  const auto words = std::make_shared<DepthwiseWords>(request, filter, std::move(channels));
  fold_into_bias(
      *words, filter,
      encoding_of(request.pattern.input())->zero + words->kernels->shift_of(formats.input));
  TENON_TRY_ASSIGN(
      words->weights,
      request.args.share_packed<int32_t>(
          {filter.values},
          concat("words ", words->kernels->terms, " ", words->pixels, " ",
                 key_of(filter.by_channel())),
          words->planes() * words->plane_taps() * words->pixels * filter.groups + max_panel_width,
          [&](int32_t* packed) { fill_words(*words, filter, packed); }));
  request.args.report_memory(words->channels.byte_size());
  return [=](const Request& shaped) { return IntegerDepthwise::create(shaped, words, formats); };
}

}  // namespace tenon::cpu
