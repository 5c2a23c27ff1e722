// Float ConvTranspose, as GEMM + col2im on one patch of the output at a time. For each row of the
// filter, a GEMM computes what each input pixel contributes through each of the row's taps.
#include <algorithm>

#include "conv/filter.hpp"
#include "conv/indirect_conv.hpp"
#include "conv/line_pipeline.hpp"
#include "conv/window.hpp"
#include "gemm/gemm.hpp"
#include "ukernels/indexing/kernels.hpp"

namespace tenon::cpu {
namespace {

bool uses_indirect_conv(Node node) {
  return is_float32(node) && Filter::by_tap_unsupported_reason(node);
}

const char* conv_transpose_unsupported_reason(Node node) {
  if (uses_indirect_conv(node)) return indirect_conv_unsupported_reason(node);
  if (const char* reason = Filter::by_tap_unsupported_reason(node)) return reason;
  return QuantizedPanels::unsupported_reason(node.input(1), Filter(node).by_tap());
}

Fusions conv_transpose_fusions(Node node) {
  if (uses_indirect_conv(node)) return indirect_conv_fusions(node);
  return {.channel_steps = true, .activation = true};
}

int64_t divide_down(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

// The inputs i for which i * stride + offset is among `outputs`.
Lines inputs_landing_on(Lines outputs, const WindowAxis& axis, int64_t offset) {
  const auto before = [&](int64_t output) {
    return std::clamp<int64_t>(divide_down(output - offset - 1, axis.stride) + 1, 0, axis.input);
  };
  return {before(outputs.begin), before(outputs.end)};
}

// How many axes of taps one GEMM takes. With few channels, several taps share its vectors.
size_t joined_axes(const Machine& machine, Node conv, const Filter& filter) {
  if (filter.outputs() >= machine.simd->panel_width) return 0;
  // Neighbouring patches then both multiply the input rows that they share, so those must be few.
  const bool joins_rows = filter.dims.size() == 4 && conv.integers("dilations")[0] == 1 &&
                          filter.dims[2] <= 2 * conv.integers("strides")[0] &&
                          filter.dims[2] * filter.dims[3] * filter.outputs() <= 3 * machine.lanes();
  return joins_rows ? 2 : 1;
}

class TransposedConv {
 public:
  TransposedConv(const Request& request, std::vector<float> bias, size_t joined_axes)
      : machine_(request.machine),
        activation_(request.pattern.activation),
        images_(request.head().output().dims()[0]),
        inputs_(request.head().input(0).dims().back()),
        channels_(std::ssize(bias)),
        bias_(std::move(bias)) {
    const std::vector<WindowAxis> axes = window_axes(request.pattern);
    if (axes.size() == 2) y_ = axes[0];
    x_ = axes.back();
    if (joined_axes == 0) gemms_per_row_ = x_.kernel;
    if (joined_axes == 2) joined_rows_ = y_.kernel;
    // A patch is some whole rows, or part of the rows that one input row reaches.
    const auto fitting = static_cast<int64_t>(machine_.caches.second / 8 / sizeof(float));
    const auto workers = static_cast<int64_t>(machine_.host.worker_count());
    const int64_t pixels = std::min(std::clamp<int64_t>(fitting / contributions(), 96, 1024),
                                    images_ * y_.input * x_.input / workers + 1);
    patch_rows_ = std::max<int64_t>(pixels / std::max<int64_t>(x_.input, 1), 1) * y_.stride;
    takes_whole_rows_ = pixels >= x_.input;
    patch_columns_ = takes_whole_rows_ ? x_.output : pixels * x_.stride;
    most_pixels_ = (patch_rows_ + joined_rows_ + y_.stride - 2) / y_.stride *
                   (takes_whole_rows_ ? x_.input : std::min(x_.input, pixels + x_.reach(1)));
  }

  Status prepare(const Request& request, const Panels& panels) {
    const size_t columns = contributions() / gemms_per_row_;
    GemmBatch batch{RowLayout::dense(std::max<int64_t>(most_pixels_, 1), inputs_), columns,
                    static_cast<size_t>(contributions())};
    for (size_t matrix = 0; matrix < y_.kernel / joined_rows_ * gemms_per_row_; ++matrix)
      batch.offsets.push_back({.matrix = matrix, .out = matrix % gemms_per_row_ * columns});
    TENON_TRY_ASSIGN(Gemm gemm,
                     Gemm::create(request, std::move(batch), panels, {}, y_.input * x_.input));
    gemm_ = std::make_shared<const Gemm>(std::move(gemm));
    TENON_TRY_ASSIGN(scratch_, request.args.add_scratch(machine_.host.worker_count() *
                                                        worker_floats() * sizeof(float)));
    return {};
  }

  Status operator()(const RunArgs& args) const {
    const size_t across = divide_up(x_.output, patch_columns_);
    const size_t down = divide_up(y_.output, patch_rows_);
    const size_t cycles =
        most_pixels_ * y_.kernel / joined_rows_ * contributions() * (inputs_ + 8) / 16;
    machine_.for_ranges(images_ * down * across, cycles,
                        [&](size_t begin, size_t end, size_t worker) {
                          for (size_t i = begin; i < end; ++i) {
                            const auto row = static_cast<int64_t>(i / across % down) * patch_rows_;
                            const auto column = static_cast<int64_t>(i % across) * patch_columns_;
                            compute_patch(args, worker, i / across / down,
                                          {row, std::min(row + patch_rows_, y_.output)},
                                          {column, std::min(column + patch_columns_, x_.output)});
                          }
                        });
    return {};
  }

 private:
  int64_t contributions() const { return joined_rows_ * x_.kernel * channels_; }
  size_t worker_floats() const { return round_up(most_pixels_ * contributions(), max_panel_width); }

  void compute_patch(const RunArgs& args, size_t worker, size_t image, Lines rows,
                     Lines columns) const {
    const float* in = args.input<float>(0) + image * y_.input * x_.input * inputs_;
    float* out = args.output<float>() + image * y_.output * x_.output * channels_;
    float* products = args.scratch<float>(scratch_) + worker * worker_floats();
    const auto start_of = [&](int64_t row) {
      return out + (row * x_.output + columns.begin) * channels_;
    };
    const int64_t size = columns.count() * channels_;
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      std::ranges::copy(bias_, start_of(row));
      for (int64_t done = channels_; done < size; done *= 2)
        std::copy_n(start_of(row), std::min(done, size - done), start_of(row) + done);
    }
    const Lines pixels =
        takes_whole_rows_
            ? Lines{0, x_.input}
            : inputs_landing_on({columns.begin - x_.reach(1) + 1, columns.end}, x_, -x_.pad_before);
    const auto offset_of = [&](int64_t tap) { return tap * y_.dilation - y_.pad_before; };
    const auto lines_of = [&](int64_t tap) { return inputs_landing_on(rows, y_, offset_of(tap)); };
    for (int64_t first = 0; first < y_.kernel && pixels.count() > 0; first += joined_rows_) {
      const Lines all{lines_of(first + joined_rows_ - 1).begin, lines_of(first).end};
      multiply(args, worker, in, first / joined_rows_, all, pixels);
      for (int64_t tap = first; tap < first + joined_rows_; ++tap)
        for (int64_t line = lines_of(tap).begin, end = lines_of(tap).end; line < end; ++line)
          add_row(products + (line - all.begin) * pixels.count() * contributions() +
                      (tap - first) * x_.kernel * channels_,
                  pixels.begin, columns,
                  out + (line * y_.stride + offset_of(tap)) * x_.output * channels_);
    }
    for (int64_t row = rows.begin; row < rows.end && !activation_.is_identity(); ++row)
      activation_.apply(*machine_.simd, start_of(row), start_of(row), size);
  }

  // Computes what some pixels of some input rows contribute through one set of joined rows of taps.
  void multiply(const RunArgs& args, size_t worker, const float* in, size_t set, Lines lines,
                Lines pixels) const {
    float* products = args.scratch<float>(scratch_) + worker * worker_floats();
    const int64_t together = takes_whole_rows_ ? lines.count() : 1;
    for (int64_t line = lines.begin; line < lines.end; line += together)
      for (size_t i = 0; i < gemms_per_row_; ++i)
        gemm_->run_in_task(args, worker,
                           {in + (line * x_.input + pixels.begin) * inputs_, nullptr,
                            products + (line - lines.begin) * pixels.count() * contributions()},
                           set * gemms_per_row_ + i, together * pixels.count());
  }

  // Vectors of narrow pixels would overlap, and each would wait for the store before it. So those
  // are first laid out as the output is.
  void add_pixels(const float* from, size_t pixels, size_t size, float* to) const {
    constexpr size_t piece = 64;
    const auto add = machine_.simd->binary.of(Binary::add);
    const int64_t step = x_.stride * channels_;
    if (std::cmp_greater_equal(step, machine_.lanes())) {
      add({{to, step, false}, {from, contributions(), false}, to, step, pixels, size});
      return;
    }
    if (size <= 3) {
      for (size_t c = 0, stride = contributions(); c < size; ++c)
        for (size_t i = 0; i < pixels; ++i) to[i * step + c] += from[i * stride + c];
      return;
    }
    float spread[piece * max_panel_width / 2];
    std::fill_n(spread, std::min(piece, pixels) * step, 0.F);
    for (size_t first = 0; first < pixels; first += piece, to += piece * step) {
      const size_t count = std::min(piece, pixels - first);
      machine_.simd->indexing->copy_slices(
          {reinterpret_cast<const std::byte*>(from + first * contributions()),
           reinterpret_cast<std::byte*>(spread), size * sizeof(float), count,
           contributions() * sizeof(float), step * sizeof(float)});
      add({{to, 0, false}, {spread, 0, false}, to, 0, 1, (count - 1) * step + size});
    }
  }

  // Adds the contributions of one input row, from pixel `first` on, to some columns of `row`. Taps
  // that land side by side are added together, but for pixels at the ends of the range.
  void add_row(const float* products, int64_t first, Lines columns, float* row) const {
    const auto add = [&](int64_t tap, int64_t taps, Lines pixels) {
      if (pixels.count() <= 0) return;
      float* to = row + (pixels.begin * x_.stride + tap * x_.dilation - x_.pad_before) * channels_;
      const float* from = products + (pixels.begin - first) * contributions() + tap * channels_;
      add_pixels(from, pixels.count(), taps * channels_, to);
    };
    const auto pixels_of = [&](int64_t tap) {
      return inputs_landing_on(columns, x_, tap * x_.dilation - x_.pad_before);
    };
    const int64_t together = x_.dilation == 1 ? x_.stride : 1;
    for (int64_t tap = 0; tap < x_.kernel; tap += together) {
      const int64_t end = std::min(tap + together, x_.kernel);
      const int64_t begin = pixels_of(tap).begin;
      const Lines shared{begin, std::max(begin, pixels_of(end - 1).end)};
      add(tap, end - tap, shared);
      for (int64_t each = tap; each < end; ++each) {
        const Lines own = pixels_of(each);
        add(each, 1, {own.begin, std::min(own.end, shared.begin)});
        add(each, 1, {shared.end, own.end});
      }
    }
  }

  Machine machine_;
  Activation activation_;
  WindowAxis y_;
  WindowAxis x_;
  int64_t images_;
  int64_t inputs_;
  int64_t channels_;
  std::vector<float> bias_;
  int64_t patch_rows_ = 1;
  int64_t patch_columns_ = 1;
  int64_t most_pixels_ = 0;  ///< The inputs of one GEMM.
  bool takes_whole_rows_ = true;
  size_t gemms_per_row_ = 1;
  int64_t joined_rows_ = 1;  ///< The rows of the filter that one GEMM takes.
  std::shared_ptr<const Gemm> gemm_;
  size_t scratch_ = 0;
};

Result<Specializer> pack_conv_transpose(const Request& request) {
  if (uses_indirect_conv(request.head())) return pack_indirect_conv(request);
  const Filter filter(request.head());
  const size_t joined = joined_axes(request.machine, request.head(), filter);
  const MatrixStack stack = joined == 0 ? filter.by_tap() : filter.by_joined_taps(joined);
  ChannelMap map(request.pattern, filter.outputs(), request.head().input(2));
  // Keep the bias out of the panels, where it would be added once per tap.
  const auto bias = std::exchange(map.shift, std::vector<float>(stack.columns));
  while (map.scale.size() < stack.columns) map.scale.push_back(map.scale.end()[-std::ssize(bias)]);
  map.key += " unshifted";
  TENON_TRY_ASSIGN(const Panels panels, Panels::pack(request, filter.values, stack, map));
  return [=](const Request& shaped) -> Result<Executable> {
    TransposedConv convolution(shaped, bias, joined);
    TENON_TRY(convolution.prepare(shaped, panels));
    return convolution;
  };
}

constexpr Operators transposed_convolutions_table() {
  return {{.name = "ConvTransposeChannelsLast",
           .unsupported_reason = conv_transpose_unsupported_reason,
           .fusions = conv_transpose_fusions,
           .pack = pack_conv_transpose,
           .flushes_subnormals = true,
           .takes = {types::float_gemm, is_float_gemm}}};
}

}  // namespace

Operators transposed_convolutions() { return kept<transposed_convolutions_table>(); }

}  // namespace tenon::cpu
