// Quantised MaxPool and AveragePool.
#include <cmath>

#include "conv/separable_pool.hpp"
#include "conv/window.hpp"
#include "gemm/integer_loops.hpp"
#include "ops/pools.hpp"

namespace tenon::cpu {
namespace {

bool is_quantized_average(Node node) {
  const auto input = integer_encoding_of(node.input(0));
  const auto output = integer_encoding_of(node.output());
  return input && output && std::isfinite(input->scale / output->scale);
}

// A window that holds only padding has no maximum to requantise.
bool always_reaches_input(Node pool) {
  const DimsView pads = pool.integers("pads");
  const DimsView window = pool.integers("kernel_shape");
  for (size_t i = 0; i < pads.size(); ++i)
    if (pads[i] >= window[i % window.size()]) return false;
  return std::ranges::all_of(pool.integers("dilations"), [](int64_t step) { return step == 1; });
}

bool is_integer_max(Node node) {
  const bool copies = same_representation(node.input(0), node.output());
  if (!node.input(0).type().quantization()) return copies && element_size(node.output()) == 1;
  return is_quantized_average(node) && (copies || always_reaches_input(node));
}

Fusions quantized_pool_fusions(Node /*node*/) { return {.activation = true}; }

Status check_taps(double taps, const Encoding& input) {
  if (taps * (input.high - input.low) > INT32_MAX)
    return unsupported("its sums might overflow 32 bits");
  return {};
}

float mean_multiplier(const Pattern& pattern, int64_t count) {
  return static_cast<float>(
      double{encoding_of(pattern.input())->scale} /
      (double{encoding_of(pattern.output)->scale} * static_cast<double>(count)));
}

// How many elements past the input's end must be readable.
size_t pool_slack(const Machine& machine, size_t channels) {
  return round_up(channels, machine.simd->panel_width) - channels;
}

// Each result is round((its window's sum + bias) * its row's multiplier) + zero.
Executable quantized_pool(const Request& request, const PaddedImages& images, RowLayout layout,
                          int32_t fill, int64_t bias, std::vector<float> multipliers) {
  constexpr size_t block_rows = 32;
  return [=, machine = request.machine, input = encoding_of(request.pattern.input())->storage,
          output = output_encoding(request.pattern), windows = std::move(layout),
          multipliers = std::move(multipliers)](const RunArgs& args) {
    const IntegerKernels& kernels = *machine.simd->integers;
    const void* image = images.prepare(args, args.input<void>(0), fill);
    const size_t width = machine.simd->panel_width;
    const size_t channels = windows.run_length;
    const size_t taps = windows.run_offsets.size();
    const size_t cycles = std::min(windows.rows(), block_rows) * channels * (taps + 4) / 12;
    machine.for_each(divide_up(windows.rows(), block_rows), cycles, [&](size_t block) {
      const size_t row = block * block_rows;
      const size_t rows = std::min(block_rows, windows.rows() - row);
      size_t row_offsets[block_rows];
      windows.find_rows(row, {row_offsets, rows});
      for (size_t channel = 0; channel < channels; channel += width) {
        int32_t sums[block_rows * max_panel_width];
        kernels.readers.of(input).sums(
            {advanced(image, input, channel), row_offsets, rows, windows.run_offsets.data(), taps},
            static_cast<int32_t>(bias), sums);
        kernels.store_sums.of(output.storage)(
            {.sums = sums,
             .sums_stride = width,
             .rows = rows,
             .columns = std::min(width, channels - channel),
             .multipliers = &multipliers[row],
             .multiplies_by_row = true,
             .encoding = output,
             .out = advanced(args.output<void>(), output.storage, row * channels + channel),
             .out_stride = channels});
      }
    });
    return Status();
  };
}

Result<PaddedImages> images_for(const Request& request) {
  const Node node = request.head();
  double taps = 1;
  for (const int64_t dim : node.integers("kernel_shape")) taps *= static_cast<double>(dim);
  TENON_TRY(check_taps(taps, *encoding_of(node.input(0))));
  return PaddedImages::create(request, pool_slack(request.machine, node.output().dims().back()));
}

Result<Executable> integer_max_pool(const Request& request) {
  return specialize_separable_pool(request, output_encoding(request.pattern), false);
}

// The divisor of each window of one image.
Dims tap_counts(const Pattern& pattern) {
  const bool counts_padding = pattern.head.integer("count_include_pad") != 0;
  Dims counts{1};
  for (const WindowAxis& axis : window_axes(pattern)) {
    const int64_t begin = counts_padding ? 0 : axis.pad_before;
    const int64_t end = axis.pad_before + axis.input + (counts_padding ? axis.pad_after : 0);
    const auto taps_before = [&](int64_t limit, int64_t window) {
      return std::clamp<int64_t>((limit - window * axis.stride + axis.dilation - 1) / axis.dilation,
                                 0, axis.kernel);
    };
    Dims longer;
    for (const int64_t outer : counts)
      for (int64_t i = 0; i < axis.output; ++i)
        longer.push_back(outer * (taps_before(end, i) - taps_before(begin, i)));
    counts = std::move(longer);
  }
  return counts;
}

// The padding is filled with the zero point, so it adds nothing to the sum.
Result<Executable> quantized_average_pool(const Request& request) {
  const int32_t zero = encoding_of(request.pattern.input())->zero;
  TENON_TRY_ASSIGN(const PaddedImages images, images_for(request));
  const RowLayout layout = images.windows().layout();
  const Dims counts = tap_counts(request.pattern);
  std::vector<float> multipliers(layout.rows());
  for (size_t row = 0; row < multipliers.size(); ++row)
    multipliers[row] =
        mean_multiplier(request.pattern, std::max<int64_t>(counts[row % counts.size()], 1));
  return quantized_pool(request, images, layout, zero, -zero * std::ssize(layout.run_offsets),
                        std::move(multipliers));
}

constexpr Operators integer_pools_table() {
  return {
      {.name = "MaxPoolChannelsLast",
       .unsupported_reason = pool_unsupported_reason,
       .fusions = quantized_pool_fusions,
       .specialize = integer_max_pool,
       .takes = {"quantised, int8, uint8", is_integer_max}},
      {.name = "AveragePoolChannelsLast",
       .fusions = quantized_pool_fusions,
       .specialize = quantized_average_pool,
       .takes = {types::quantized, is_quantized_average}},
  };
}

}  // namespace

Operators integer_pools() { return kept<integer_pools_table>(); }

}  // namespace tenon::cpu
