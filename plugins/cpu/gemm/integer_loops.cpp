#include "gemm/integer_loops.hpp"

#include <cmath>

#include "gemm/integer_weights.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t max_integer_tiles = 32;
constexpr size_t max_integer_rows = max_integer_tiles * gemm_tile_rows;

// Conservative budgets for the L1 and L2 caches.
constexpr size_t first_level_bytes = 16 * size_t{1024};
constexpr size_t second_level_bytes = 192 * size_t{1024};

struct OutputBlock {
  size_t row;
  size_t rows;
  size_t channel;  // The output channel of the first column.
  size_t columns;
  size_t corner;
  size_t out_stride;
};

// For each panel of a block, calls `sum(panel, first column, column count, sums)` to compute the
// int32 sums, and then requantises and stores them.
template <class Sum>
void compute_block(const Machine& machine, const IntegerFormats& formats,
                   const IntegerOperands& operands, const OutputBlock& block, const int8_t* weights,
                   size_t panel_size, const Sum& sum) {
  static constexpr int32_t no_bias[max_panel_width] = {};
  const auto from = [](const auto* list, size_t index) { return list ? list + index : nullptr; };
  const SimdKernels& simd = *machine.simd;
  alignas(64) int32_t sums[max_integer_rows * max_panel_width];
  for (size_t column = 0; column < block.columns; column += simd.panel_width) {
    const size_t channel = block.channel + column;
    const size_t columns = std::min(simd.panel_width, block.columns - column);
    const size_t at = block.corner + column;
    sum(IntegerPanel{weights, from(operands.weight_zeros, 2 * channel),
                     operands.bias ? operands.bias + channel : no_bias},
        column, columns, sums);
    weights = from(weights, panel_size);
    simd.integers->store_sums.of(formats.output.storage)(
        {sums, block.rows, columns, from(operands.wide_bias, channel),
         from(operands.multipliers, operands.multiplies_by_row ? block.row : channel),
         operands.multiplies_by_row, from(operands.shifts, channel), from(operands.residual, at),
         formats.output, advanced(operands.out, formats.output.storage, at), block.out_stride});
  }
  if (formats.output.storage != Storage::float32 || formats.activation.is_identity()) return;
  for (size_t row = 0; row < block.rows; ++row) {
    float* results = static_cast<float*>(operands.out) + block.corner + row * block.out_stride;
    formats.activation.apply(simd, results, results, block.columns);
  }
}

}  // namespace

// Quantisation is monotonic, so clamping real values is the same as clamping the stored integers.
Encoding output_encoding(const Pattern& pattern) {
  const auto plain = encoding_of(pattern.output);
  if (!plain) return *plain_encoding_of(pattern.output.element());
  Encoding narrowed = *plain;
  if (plain->storage == Storage::float32) return narrowed;
  const auto [low, high] = pattern.activation.clamp();
  if (!std::isnan(low)) narrowed.low = quantize(low, *plain);
  if (!std::isnan(high)) narrowed.high = quantize(high, *plain);
  return narrowed;
}

// Chooses the block sizes by the same rule as Gemm::choose_blocks.
IntegerGemm::IntegerGemm(const Machine& machine, GemmBatch batch, IntegerFormats formats)
    : machine_(machine),
      batch_(std::move(batch)),
      formats_(formats),
      rows_(batch_.layout.rows()),
      panel_count_(divide_up(batch_.columns, machine.simd->panel_width)) {
  const size_t depth = round_up(batch_.layout.depth(), 2);
  const size_t tiles = divide_up(rows_, gemm_tile_rows);
  const bool panels_fit = panel_count_ * integer_panel_size(machine, depth) <= second_level_bytes;
  const size_t tile_bytes = gemm_tile_rows * (depth + 1) * sizeof(int16_t);
  row_blocks_ = divide_up(
      tiles, std::clamp<size_t>((panels_fit ? first_level_bytes : second_level_bytes) / tile_bytes,
                                2, panels_fit ? 8 : max_integer_tiles));

  // Blocks that share rows each repeat the im2col copy, so split the columns as little as possible.
  const size_t count = batch_.offsets.size();
  const size_t cycles = rows_ * panel_count_ * (depth / 2 + 8);
  const size_t wanted = divide_up(
      std::min(machine.task_count(cycles * count), 3 * machine.host.worker_count()), count);
  if (batch_.columns > rows_)
    column_blocks_ = std::min(panel_count_, divide_up(wanted, row_blocks_));
  row_blocks_ = std::clamp(divide_up(wanted, column_blocks_), row_blocks_, tiles);
  block_cycles_ = divide_up(cycles, row_blocks_ * column_blocks_);
  widened_size_ = round_up(divide_up(tiles, row_blocks_) * gemm_tile_rows * depth, 32);
}

Result<IntegerGemm> IntegerGemm::create(const Request& request, GemmBatch batch,
                                        IntegerFormats formats) {
  IntegerGemm gemm(request.machine, std::move(batch), formats);
  TENON_TRY_ASSIGN(gemm.scratch_, request.args.add_scratch(request.machine.host.worker_count() *
                                                           gemm.widened_size_ * sizeof(int16_t)));
  return gemm;
}

void IntegerGemm::run_block(size_t index, const IntegerOperands& operands, int16_t* widened) const {
  const IntegerKernels& kernels = *machine_.simd->integers;
  const RowLayout& layout = batch_.layout;
  const size_t width = machine_.simd->panel_width;
  const WorkRange tiles(divide_up(rows_, gemm_tile_rows), row_blocks_, index % row_blocks_);
  const WorkRange panels(panel_count_, column_blocks_, index / row_blocks_ % column_blocks_);
  const GemmOffsets& offsets = batch_.offsets[index / row_blocks_ / column_blocks_];
  const size_t row = tiles.begin * gemm_tile_rows;
  const size_t column = panels.begin * width;
  const OutputBlock block{.row = row,
                          .rows = std::min(tiles.end * gemm_tile_rows, rows_) - row,
                          .channel = offsets.channel + column,
                          .columns = std::min(panels.end * width, batch_.columns) - column,
                          .corner = offsets.out + row * batch_.out_stride + column,
                          .out_stride = batch_.out_stride};

  size_t row_offsets[max_integer_rows];
  layout.find_rows(row, {row_offsets, block.rows});
  const RowRuns rows{advanced(operands.input, formats_.input, offsets.a),
                     row_offsets,
                     block.rows,
                     layout.run_offsets.data(),
                     layout.run_offsets.size(),
                     layout.run_length};
  const ByteGemm multiply_bytes = operands.byte_gemm;
  auto* bytes = reinterpret_cast<uint8_t*>(widened);
  const uint8_t flip = formats_.input == Storage::int8 ? 128 : 0;  // XOR 128 turns int8 into uint8.
  if (multiply_bytes) {
    kernels.gather_bytes(rows, flip, bytes);
  } else {
    kernels.readers.of(formats_.input).widen_rows(rows, operands.input_zero, widened);
  }
  const size_t depth = layout.depth();
  const size_t panel_size = integer_panel_size(machine_, depth, multiply_bytes != nullptr);
  compute_block(machine_, formats_, operands, block,
                operands.panels + (offsets.matrix * panel_count_ + panels.begin) * panel_size,
                panel_size, [&](const IntegerPanel& panel, size_t, size_t columns, int32_t* sums) {
                  if (multiply_bytes) {
                    multiply_bytes(bytes, block.rows, round_up(depth, 4),
                                   operands.input_zero + flip, panel, sums);
                  } else {
                    kernels.multiply(widened, block.rows, divide_up(depth, 2), panel, columns,
                                     sums);
                  }
                });
}

void IntegerGemm::run(const RunArgs& args, const IntegerOperands& operands) const {
  machine_.for_ranges(batch_.offsets.size() * column_blocks_ * row_blocks_, block_cycles_,
                      [&](size_t begin, size_t end, size_t worker) {
                        int16_t* widened = args.scratch<int16_t>(scratch_) + worker * widened_size_;
                        for (size_t i = begin; i < end; ++i) run_block(i, operands, widened);
                      });
}

IntegerWindows::IntegerWindows(const Machine& machine, RowLayout windows,
                               WindowKernel IntegerReaders::* kernel, IntegerFormats formats)
    : machine_(machine),
      windows_(std::move(windows)),
      kernel_(machine.simd->integers->readers.of(formats.input).*kernel),
      formats_(formats) {}

void IntegerWindows::run(const IntegerOperands& operands) const {
  constexpr size_t block_rows = 32;
  constexpr size_t block_channels = 256;
  const size_t rows = windows_.rows();
  const size_t channels = windows_.run_length;
  const size_t taps = windows_.run_offsets.size();
  const size_t across = divide_up(channels, block_channels);
  const size_t panel_size = integer_panel_size(machine_, taps);
  const auto run_block = [&](size_t row, size_t channel) {
    const OutputBlock block{.row = row,
                            .rows = std::min(block_rows, rows - row),
                            .channel = channel,
                            .columns = std::min(block_channels, channels - channel),
                            .corner = row * channels + channel,
                            .out_stride = channels};
    size_t row_offsets[block_rows];
    windows_.find_rows(row, {row_offsets, block.rows});
    const int8_t* weights = operands.panels;
    if (weights) weights += channel / machine_.simd->panel_width * panel_size;
    compute_block(machine_, formats_, operands, block, weights, panel_size,
                  [&](const IntegerPanel& panel, size_t column, size_t columns, int32_t* sums) {
                    kernel_({advanced(operands.input, formats_.input, channel + column),
                             row_offsets, block.rows, windows_.run_offsets.data(), taps, columns},
                            panel, sums);
                  });
  };
  const size_t cycles =
      std::min(rows, block_rows) * std::min(channels, block_channels) * (taps + 4) / 12;
  machine_.for_each(divide_up(rows, block_rows) * across, cycles, [&](size_t i) {
    run_block(i / across * block_rows, i % across * block_channels);
  });
}

}  // namespace tenon::cpu
