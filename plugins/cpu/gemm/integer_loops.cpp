#include "gemm/integer_loops.hpp"

#include <cmath>

#include "gemm/integer_weights.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t max_pass_columns = 256;
constexpr int32_t no_bias[max_pass_columns] = {};

template <class T>
T* offset_or_null(T* list, size_t offset) {
  return list ? list + offset : nullptr;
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

void IntegerFormats::store(const SimdKernels& simd, const IntegerOperands& operands, SumBlock block,
                           size_t channel, size_t at) const {
  block.wide_bias = offset_or_null(operands.wide_bias, channel);
  block.multipliers = offset_or_null(operands.multipliers, channel);
  block.shifts = offset_or_null(operands.shifts, channel);
  block.residual = offset_or_null(operands.residual, at);
  block.encoding = output;
  block.out = advanced(operands.out, output.storage, at);
  simd.integers->store_sums.of(output.storage)(block);
  if (output.storage != Storage::float32 || activation.is_identity()) return;
  for (size_t row = 0; row < block.rows; ++row) {
    float* results = static_cast<float*>(block.out) + row * block.out_stride;
    activation.apply(simd, results, results, block.columns);
  }
}

IntegerGemm::IntegerGemm(const Machine& machine, const DotKernels& kernels, GemmBatch batch,
                         IntegerFormats formats)
    : machine_(machine),
      kernels_(&kernels),
      batch_(std::move(batch)),
      formats_(formats),
      rows_(batch_.layout.rows()),
      words_(round_up(batch_.layout.depth(), kernels.depth_unit) / kernels.terms),
      panel_count_(divide_up(batch_.columns, machine.simd->panel_width)),
      panel_size_(integer_panel_size(machine, kernels, batch_.layout.depth())) {
  choose_blocks();
}

// Chooses the block sizes by the same rule as Gemm::choose_blocks.
void IntegerGemm::choose_blocks() {
  const size_t width = machine_.simd->panel_width;
  const size_t tiles = divide_up(rows_, kernels_->tile_rows);
  const bool panels_fit = panel_count_ * panel_size_ <= machine_.caches.second / 3;
  pass_columns_ = batch_.columns <= max_pass_columns ? round_up(batch_.columns, width) : 192;
  const size_t fitting = panels_fit ? machine_.caches.first / 2 / (words_ + pass_columns_)
                                    : machine_.caches.second / 3 / (words_ + pass_columns_);
  row_blocks_ = divide_up(
      tiles, std::clamp<size_t>(fitting / sizeof(int32_t), panels_fit ? 16 : 56, max_gemm_rows) /
                 kernels_->tile_rows);

  // Blocks that share rows each repeat the im2col copy, so split the columns as little as possible.
  const size_t count = batch_.offsets.size();
  const size_t cycles = rows_ * panel_count_ * (words_ + 6);
  const size_t wanted = divide_up(
      std::min(machine_.task_count(cycles * count), 2 * machine_.host.worker_count()), count);
  if (batch_.columns > 2 * rows_ && rows_ < rows_per_thread * machine_.host.worker_count())
    column_blocks_ = std::min(panel_count_, divide_up(wanted, row_blocks_));
  row_blocks_ = std::clamp(divide_up(wanted, column_blocks_), row_blocks_, tiles);
  block_cycles_ = divide_up(cycles, row_blocks_ * column_blocks_);

  const size_t most_rows = std::min(rows_, divide_up(tiles, row_blocks_) * kernels_->tile_rows);
  const size_t gathered = most_rows * words_;
  row_sums_ = round_up(gathered + (kernels_->keeps_excess ? excess_words(gathered) : integer_slack),
                       max_panel_width);
  sums_ = row_sums_ + round_up(most_rows * machine_.lanes(), max_panel_width);
  worker_words_ = sums_ + round_up(most_rows * pass_columns_ + integer_slack, max_panel_width);
}

Result<IntegerGemm> IntegerGemm::create(const Request& request, const DotKernels& kernels,
                                        GemmBatch batch, IntegerFormats formats) {
  IntegerGemm gemm(request.machine, kernels, std::move(batch), formats);
  TENON_TRY_ASSIGN(gemm.scratch_, request.args.add_scratch(request.machine.host.worker_count() *
                                                           gemm.worker_words_ * sizeof(int32_t)));
  return gemm;
}

void IntegerGemm::gather(const IntegerOperands& operands, size_t start, size_t row, int32_t* buffer,
                         IntegerBlock& block) const {
  const RowLayout& layout = batch_.layout;
  size_t row_offsets[max_gemm_rows];
  RowRuns rows{advanced(operands.input, formats_.input, start),
               row_offsets,
               block.rows,
               layout.run_offsets.data(),
               layout.run_offsets.size(),
               layout.run_length};
  // Dense rows without padding are copied as one, or else used where they are.
  if (layout.is_dense() && block.depth == words_ * kernels_->terms) {
    block.a = advanced(rows.data, formats_.input, row * block.depth);
    block.input_zero = operands.input_zero;
    if (kernels_->terms == 4 && !kernels_->keeps_excess && kernels_->shift_of(formats_.input) == 0)
      return;
    row_offsets[0] = row * block.depth;
    rows.run_length *= std::exchange(rows.rows, 1);
  } else {
    layout.find_rows(row, {row_offsets, block.rows});
    rows.readable = layout.extent();
  }
  block.a = buffer;
  block.input_zero =
      kernels_->gather(rows, formats_.input, operands.input_zero, kernels_->depth_unit, buffer);
}

// For pairs only. The sum of 256 products of 16 by 9 bits fits in int32, and doubles add those
// exactly.
void IntegerGemm::multiply_in_parts(IntegerOperands operands, IntegerBlock block, size_t channel,
                                    size_t at) const {
  constexpr size_t part_words = 128;
  constexpr size_t most_rows = 8;
  const IntegerBlock whole = block;
  const double* bias = operands.wide_bias + channel;
  operands.multipliers += channel;
  for (size_t row = 0; row < whole.rows; row += most_rows) {
    double totals[most_rows][max_pass_columns] = {};
    block.rows = std::min(most_rows, whole.rows - row);
    for (size_t word = 0; word < words_; word += part_words) {
      block.a = static_cast<const int32_t*>(whole.a) + row * words_ + word;
      block.words = std::min(part_words, words_ - word);
      block.panels = whole.panels + word * kernels_->terms * machine_.simd->panel_width;
      kernels_->multiply(block);
      for (size_t r = 0; r < block.rows; ++r)
        for (size_t c = 0; c < block.columns; ++c)
          totals[r][c] += block.sums[r * block.sums_stride + c];
    }
    for (size_t r = 0; r < block.rows; ++r) {
      std::transform(bias, bias + block.columns, totals[r], totals[r], std::plus());
      operands.wide_bias = totals[r];
      formats_.store(
          *machine_.simd, operands,
          {.sums = no_bias, .rows = 1, .columns = block.columns, .out_stride = batch_.out_stride},
          0, at + (row + r) * batch_.out_stride);
    }
  }
}

void IntegerGemm::run_block(size_t index, const IntegerOperands& operands, int32_t* scratch) const {
  const size_t width = machine_.simd->panel_width;
  const size_t lanes = machine_.lanes();
  const WorkRange tiles(divide_up(rows_, kernels_->tile_rows), row_blocks_, index % row_blocks_);
  const WorkRange panels(panel_count_, column_blocks_, index / row_blocks_ % column_blocks_);
  const GemmOffsets& offsets = batch_.offsets[index / row_blocks_ / column_blocks_];
  const size_t row = tiles.begin * kernels_->tile_rows;
  const size_t end = std::min(panels.end * width, batch_.columns);
  IntegerBlock block{.rows = std::min(tiles.end * kernels_->tile_rows, rows_) - row,
                     .depth = batch_.layout.depth(),
                     .words = words_,
                     .row_words = words_,
                     .panel_size = panel_size_,
                     .row_sums = scratch + row_sums_,
                     .sums = scratch + sums_};
  gather(operands, offsets.a, row, scratch, block);
  for (size_t column = panels.begin * width; column < end; column += pass_columns_) {
    const size_t channel = offsets.channel + column;
    block.panels = operands.panels + (offsets.matrix * panel_count_ + column / width) * panel_size_;
    block.columns = std::min(pass_columns_, end - column);
    block.bias = operands.bias ? operands.bias + channel : no_bias;
    block.weight_zeros = offset_or_null(operands.weight_zeros, channel);
    block.sums_stride = block.columns <= 3 * lanes ? block.columns : round_up(block.columns, lanes);
    const size_t at = offsets.out + row * batch_.out_stride + column;
    if (operands.may_overflow) {
      multiply_in_parts(operands, block, channel, at);
      continue;
    }
    kernels_->multiply(block);
    formats_.store(*machine_.simd, operands,
                   {.sums = block.sums,
                    .sums_stride = block.sums_stride,
                    .rows = block.rows,
                    .columns = block.columns,
                    .out_stride = batch_.out_stride},
                   channel, at);
  }
}

void IntegerGemm::run(const RunArgs& args, const IntegerOperands& operands) const {
  machine_.for_ranges(batch_.offsets.size() * column_blocks_ * row_blocks_, block_cycles_,
                      [&](size_t begin, size_t end, size_t worker) {
                        int32_t* scratch = args.scratch<int32_t>(scratch_) + worker * worker_words_;
                        for (size_t i = begin; i < end; ++i) run_block(i, operands, scratch);
                      });
}

}  // namespace tenon::cpu
