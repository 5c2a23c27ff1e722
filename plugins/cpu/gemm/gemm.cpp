#include "gemm/gemm.hpp"

#include <numeric>

namespace tenon::cpu {
namespace {

// An activation is applied after this many panels, while their results are in the cache.
constexpr size_t panels_per_pass = 12;

}  // namespace

Gemm::Gemm(const Machine& machine, GemmBatch batch, Panels panels, Activation activation)
    : machine_(machine),
      batch_(std::move(batch)),
      panels_(std::move(panels)),
      activation_(activation),
      rows_(batch_.layout.rows()),
      panel_size_((batch_.layout.depth() + 1) * machine.simd->panel_width),
      panel_count_(divide_up(batch_.columns, machine.simd->panel_width)) {
  choose_blocks();
}

Result<Gemm> Gemm::create(const Request& request, GemmBatch batch, Panels panels,
                          Activation activation, size_t layer_rows) {
  Gemm gemm(request.machine, std::move(batch), std::move(panels), activation);
  if (gemm.panels_.quantized &&
      (std::max(gemm.rows_, layer_rows) > 2 || gemm.batch_.layout.run_offsets.size() > 1)) {
    TENON_TRY_ASSIGN(gemm.scratch_, request.args.add_scratch(request.machine.host.worker_count() *
                                                             gemm.panel_size_ * sizeof(float)));
  }
  return gemm;
}

// Each panel is multiplied by all the rows of a block. If all the panels fit in L2, blocks have few
// rows, so that the rows and results stay in L1. Otherwise blocks have as many rows as fit in L2,
// so that each panel is fetched or dequantised as few times as possible.
void Gemm::choose_blocks() {
  const GemmKernels& kernels = *machine_.simd->products;
  const size_t width = machine_.simd->panel_width;
  const size_t first_level = machine_.caches.first / sizeof(float);
  const size_t second_level = machine_.caches.second / sizeof(float);
  const size_t weights = panel_count_ * panel_size_;
  const bool panels_fit = !panels_.quantized && weights <= second_level / 3;
  const size_t row_floats =
      std::min<size_t>(batch_.layout.depth(), batch_.layout.strides.back()) + 1;
  const size_t fitting = panels_fit ? first_level * 2 / 3 / (row_floats + batch_.columns)
                                    : second_level / 2 / row_floats;
  block_rows_ = std::clamp<size_t>(fitting, panels_fit ? 32 : 66, max_gemm_rows) /
                kernels.tile_rows * kernels.tile_rows;
  row_blocks_ = divide_up(rows_, block_rows_);
  most_depth_ = second_level / 6 / kernels.strip_columns;

  // Split the larger operand among the threads, so that no core has to read all of it. Rows are
  // better if both are small, since the layers before and after also split those.
  const size_t count = batch_.offsets.size();
  const size_t cycles = rows_ * weights / width;
  const size_t wanted = divide_up(machine_.task_count(cycles * count), count);
  if (rows_ == 1) {
    panel_unit_ = panels_for_one_row;
  } else if (!panels_.quantized && panel_count_ >= 6 * machine_.host.worker_count()) {
    panel_unit_ = std::lcm(kernels.strip_columns, width) / width;
  }
  const bool has_many_rows = rows_ >= rows_per_thread * machine_.host.worker_count();
  if (weights > rows_ * row_floats && (!has_many_rows || weights > second_level / 3)) {
    column_blocks_ = std::min(divide_up(panel_count_, panel_unit_),
                              panels_fit ? divide_up(wanted, row_blocks_) : wanted);
  }
  row_blocks_ = std::clamp(divide_up(wanted, column_blocks_), row_blocks_,
                           divide_up(rows_, kernels.tile_rows));
  block_cycles_ = divide_up(cycles, row_blocks_ * column_blocks_);
}

// If the rows do not fill a whole number of tiles, the shortfall is spread over all the blocks.
WorkRange Gemm::rows_of(size_t rows, size_t blocks, size_t index) const {
  const size_t tiles = divide_up(rows, machine_.simd->products->tile_rows);
  WorkRange share(tiles, blocks, index);
  share.begin = rows * share.begin / tiles;
  share.end = rows * share.end / tiles;
  return share;
}

void Gemm::multiply_quantized(GemmBlock block, size_t first_panel, float* widened) const {
  const QuantizedPanelKernels& kernels = panels_.quantized->kernels();
  const size_t width = machine_.simd->panel_width;
  block.panels = widened;
  for (size_t index = first_panel, left = block.columns; left > 0; ++index) {
    const QuantizedPanel panel = (*panels_.quantized)[index];
    block.columns = std::min(width, left);
    if (widened) {
      kernels.widen(panel, widened, width);
      block.ahead = (*panels_.quantized)[index + 1].bias;
      machine_.simd->products->gemm(block);
    } else {
      for (size_t row = 0; row < block.rows; ++row) {
        float sums[max_panel_width];
        kernels.multiply_row(panel, block.a + block.row_offsets[row], sums);
        for (size_t n = 0, at = row * block.out_stride; n < block.columns; ++n, ++at)
          block.out[at] = block.clamp(block.residual ? sums[n] + block.residual[at] : sums[n]);
      }
    }
    left -= block.columns;
    block.out += block.columns;
    if (block.residual) block.residual += block.columns;
  }
}

void Gemm::multiply(GemmBlock block, const GemmOffsets& offsets, size_t column, const float* panels,
                    float* widened) const {
  const SimdKernels& simd = *machine_.simd;
  const size_t matrix = offsets.matrix;
  const size_t first_panel = matrix * panel_count_ + column / simd.panel_width;
  if (panels_.quantized) {
    multiply_quantized(block, first_panel, widened);
  } else if (panels_.columns) {
    block.panels =
        panels_.columns + (matrix * batch_.columns + column) * (batch_.layout.depth() + 1);
    simd.products->dot_products(block);
  } else {
    block.panels = panels + first_panel * panel_size_;
    simd.products->gemm(block);
  }
  if (block.columns == block.out_stride) {
    activation_.finish(simd, block.out, block.rows * block.columns);
  } else {
    for (size_t i = 0; i < block.rows; ++i)
      activation_.finish(simd, block.out + i * block.out_stride, block.columns,
                         offsets.channel + column);
  }
}

void Gemm::run_block(const RunArgs& args, size_t worker, const Operands& operands,
                     const Block& block) const {
  const RowLayout& layout = batch_.layout;
  const GemmOffsets& offsets = batch_.offsets[block.entry];
  const size_t rows = block.rows.end - block.rows.begin;
  const size_t width = machine_.simd->panel_width;
  const size_t end = std::min(block.units.end * panel_unit_ * width, batch_.columns);
  size_t row_offsets[max_gemm_rows];
  layout.find_rows(block.rows.begin, {row_offsets, rows});
  for (size_t column = block.units.begin * panel_unit_ * width; column < end;
       column += panels_per_pass * width) {
    const size_t corner = offsets.out + block.rows.begin * batch_.out_stride + column;
    multiply({.a = operands.a + offsets.a,
              .row_offsets = row_offsets,
              .rows = rows,
              .run_offsets = layout.run_offsets.data(),
              .run_count = layout.run_offsets.size(),
              .run_length = layout.run_length,
              .columns = std::min(panels_per_pass * width, end - column),
              .residual = operands.residual ? operands.residual + corner : nullptr,
              .out = operands.out + corner,
              .out_stride = batch_.out_stride,
              .clamp = activation_.clamp(),
              .most_depth = most_depth_,
              .ahead = operands.ahead},
             offsets, column, operands.panels ? operands.panels : panels_.floats,
             scratch_ ? args.scratch<float>(*scratch_) + worker * panel_size_ : nullptr);
  }
}

void Gemm::run(const RunArgs& args, const Operands& operands) const {
  const size_t units = divide_up(panel_count_, panel_unit_);
  machine_.for_ranges(batch_size() * column_blocks_ * row_blocks_, block_cycles_,
                      [&](size_t begin, size_t end, size_t worker) {
                        for (size_t i = begin; i < end; ++i)
                          run_block(args, worker, operands,
                                    {i / row_blocks_ / column_blocks_,
                                     rows_of(rows_, row_blocks_, i % row_blocks_),
                                     {units, column_blocks_, i / row_blocks_ % column_blocks_}});
                      });
}

void Gemm::run_in_task(const RunArgs& args, size_t worker, const Operands& operands, size_t entry,
                       size_t rows) const {
  const size_t blocks = divide_up(rows, block_rows_);
  for (size_t i = 0; i < blocks; ++i)
    run_block(args, worker, operands,
              {entry, rows_of(rows, blocks, i), {divide_up(panel_count_, panel_unit_), 1, 0}});
}

}  // namespace tenon::cpu
