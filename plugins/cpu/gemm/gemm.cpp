#include "gemm/gemm.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t max_gemm_block_tiles = 64;

// Conservative budgets for the L1 and L2 caches, in floats.
constexpr size_t first_level_floats = 4 * size_t{1024};
constexpr size_t second_level_floats = 48 * size_t{1024};

}  // namespace

Gemm::Gemm(const Machine& machine, GemmBatch batch, Panels panels, Activation activation)
    : machine_(machine),
      batch_(std::move(batch)),
      panels_(std::move(panels)),
      activation_(activation),
      rows_(batch_.layout.rows()),
      panel_size_((batch_.layout.depth() + 1) * machine.simd->panel_width),
      panel_count_(divide_up(batch_.columns, machine.simd->panel_width)),
      panel_unit_(rows_ == 1 ? panels_for_one_row : 1) {
  choose_blocks();
}

Result<Gemm> Gemm::create(const Request& request, GemmBatch batch, Panels panels,
                          Activation activation) {
  Gemm gemm(request.machine, std::move(batch), std::move(panels), activation);
  if (gemm.panels_.quantized && (gemm.rows_ > 2 || gemm.batch_.layout.run_offsets.size() > 1)) {
    TENON_TRY_ASSIGN(gemm.scratch_, request.args.add_scratch(request.machine.host.worker_count() *
                                                             gemm.panel_size_ * sizeof(float)));
  }
  return gemm;
}

// Each panel is multiplied by all the rows of a block. If all the panels fit in L2, blocks have few
// rows, so that the rows and results stay in L1. Otherwise blocks have as many rows as fit in L2,
// so that each panel is fetched or dequantised as few times as possible.
void Gemm::choose_blocks() {
  const size_t tiles = divide_up(rows_, gemm_tile_rows);
  const bool panels_fit = !panels_.quantized && panel_count_ * panel_size_ <= second_level_floats;
  const size_t row_floats =
      std::min<size_t>(batch_.layout.depth(), batch_.layout.strides.back()) + 1;
  const size_t block_rows = (panels_fit ? first_level_floats : second_level_floats) / row_floats;
  row_blocks_ =
      divide_up(tiles, std::clamp<size_t>(block_rows / gemm_tile_rows, panels_.quantized ? 11 : 4,
                                          panels_fit ? 8 : max_gemm_block_tiles));

  // Split the larger operand among the threads, so that no core has to read all of it.
  const size_t count = batch_.offsets.size();
  const size_t cycles = rows_ * panel_count_ * panel_size_ / machine_.simd->panel_width;
  const size_t wanted = divide_up(machine_.task_count(cycles * count), count);
  if (panels_.quantized || panel_count_ * panel_size_ > rows_ * row_floats) {
    column_blocks_ = std::min(divide_up(panel_count_, panel_unit_),
                              panels_fit ? divide_up(wanted, row_blocks_) : wanted);
  }
  row_blocks_ = std::clamp(divide_up(wanted, column_blocks_), row_blocks_, tiles);
  block_cycles_ = divide_up(cycles, row_blocks_ * column_blocks_);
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

void Gemm::run_block(size_t index, const Operands& operands, float* widened) const {
  const SimdKernels& simd = *machine_.simd;
  const RowLayout& layout = batch_.layout;
  const size_t stride = batch_.out_stride;
  const size_t tiles = divide_up(rows_, gemm_tile_rows);
  const WorkRange tile_share(tiles, row_blocks_, index % row_blocks_);
  const WorkRange units(divide_up(panel_count_, panel_unit_), column_blocks_,
                        index / row_blocks_ % column_blocks_);
  const GemmOffsets& offsets = batch_.offsets[index / row_blocks_ / column_blocks_];
  // If the rows do not fill a whole number of tiles, spread the shortfall over all the blocks.
  const size_t row = rows_ * tile_share.begin / tiles;
  const size_t rows = rows_ * tile_share.end / tiles - row;
  const size_t column = units.begin * panel_unit_ * simd.panel_width;
  const size_t columns =
      std::min(units.end * panel_unit_ * simd.panel_width, batch_.columns) - column;
  const size_t corner = offsets.out + row * stride + column;
  const size_t first_panel = offsets.matrix * panel_count_ + units.begin * panel_unit_;

  size_t row_offsets[max_gemm_block_tiles * gemm_tile_rows];
  layout.find_rows(row, {row_offsets, rows});
  GemmBlock block{.a = operands.a + offsets.a,
                  .row_offsets = row_offsets,
                  .rows = rows,
                  .run_offsets = layout.run_offsets.data(),
                  .run_count = layout.run_offsets.size(),
                  .run_length = layout.run_length,
                  .columns = columns,
                  .residual = operands.residual ? operands.residual + corner : nullptr,
                  .out = operands.out + corner,
                  .out_stride = stride,
                  .clamp = activation_.clamp()};
  if (panels_.quantized) {
    multiply_quantized(block, first_panel, widened);
  } else {
    block.panels = (operands.panels ? operands.panels : panels_.floats) + first_panel * panel_size_;
    simd.products->gemm(block);
  }
  if (columns == stride) {
    activation_.finish(simd, block.out, rows * columns);
  } else {
    for (size_t i = 0; i < rows; ++i) activation_.finish(simd, block.out + i * stride, columns);
  }
}

void Gemm::run(const RunArgs& args, const Operands& operands) const {
  machine_.for_ranges(
      batch_.offsets.size() * column_blocks_ * row_blocks_, block_cycles_,
      [&](size_t begin, size_t end, size_t worker) {
        float* widened = scratch_ ? args.scratch<float>(*scratch_) + worker * panel_size_ : nullptr;
        for (size_t i = begin; i < end; ++i) run_block(i, operands, widened);
      });
}

}  // namespace tenon::cpu
