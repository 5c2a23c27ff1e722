#include "gemm.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t max_block_tiles = 64;

// What a block may keep in the caches of a modest core, in floats.
constexpr size_t first_level_floats = 4 * size_t{1024};
constexpr size_t second_level_floats = 48 * size_t{1024};

}  // namespace

void PanelPacker::pack(size_t panel, const std::byte* matrix, const float* scale,
                       const float* shift, float* panels) const {
  const size_t first = panel * width;
  const size_t used = std::min(width, columns - first);
  float* row = panels + panel * panel_size();
  if (used < width) std::fill_n(row, panel_size(), 0.F);
  std::copy_n(shift + first, used, row);
  for (const size_t offset : depth_offsets) {
    row += width;
    const std::byte* from = matrix + (offset + first * column_stride) * sizeof(float);
    for (size_t n = 0; n < used; ++n) {
      float weight = 0;
      std::memcpy(&weight, from + n * column_stride * sizeof(float), sizeof weight);
      row[n] = weight * scale[first + n];
    }
  }
}

Gemm::Gemm(const Machine& machine, RowLayout layout, size_t columns, size_t out_stride,
           std::vector<ProductOffsets> products, Activation activation)
    : machine_(machine),
      layout_(std::move(layout)),
      rows_(element_count(layout_.dims)),
      columns_(columns),
      out_stride_(out_stride),
      panel_size_((layout_.run_offsets.size() * layout_.run_length + 1) *
                  machine.simd->panel_width),
      panel_count_(divide_up(columns, machine.simd->panel_width)),
      products_(std::move(products)),
      activation_(activation) {
  choose_blocks();
}

// Each panel passes over all the rows of a block. When all the panels fit in the second-level
// cache, blocks are short, so that rows and results stay in the first. Otherwise they are as tall
// as the second allows, so that the panels are fetched few times.
void Gemm::choose_blocks() {
  const size_t tiles = divide_up(rows_, gemm_tile_rows);
  const bool panels_fit = panel_count_ * panel_size_ <= second_level_floats;
  const size_t row_floats =
      std::min<size_t>(layout_.run_offsets.size() * layout_.run_length, layout_.strides.back()) + 1;
  const size_t block_rows = (panels_fit ? first_level_floats : second_level_floats) / row_floats;
  row_blocks_ = divide_up(
      tiles, std::clamp<size_t>(block_rows / gemm_tile_rows, 4, panels_fit ? 8 : max_block_tiles));

  // Threads share out the larger operand, so that neither core reads all of it.
  const size_t cycles = rows_ * panel_count_ * panel_size_ / machine_.simd->panel_width;
  const size_t wanted = divide_up(machine_.task_count(cycles * products_.size()), products_.size());
  if (panel_count_ * panel_size_ > rows_ * row_floats) {
    column_blocks_ = std::min(panel_count_, panels_fit ? divide_up(wanted, row_blocks_) : wanted);
  }
  row_blocks_ = std::clamp(divide_up(wanted, column_blocks_), row_blocks_, tiles);
  block_cycles_ = divide_up(cycles, row_blocks_ * column_blocks_);
}

void Gemm::find_rows(size_t first, Span<size_t> offsets) const {
  const auto line_length = static_cast<size_t>(layout_.dims.back());
  for (size_t i = 0; i < offsets.size();) {
    size_t start = 0;
    size_t rest = first + i;
    const size_t count = std::min(offsets.size() - i, line_length - rest % line_length);
    for (size_t axis = layout_.dims.size(); axis-- > 0; rest /= layout_.dims[axis])
      start += rest % layout_.dims[axis] * layout_.strides[axis];
    for (size_t j = 0; j < count; ++j) offsets[i++] = start + j * layout_.strides.back();
  }
}

void Gemm::run(const float* a, const float* panels, const float* residual, float* out) const {
  const SimdKernels& simd = *machine_.simd;
  const size_t tiles = divide_up(rows_, gemm_tile_rows);
  const auto run_block = [&](size_t index) {
    const Share tile_share(tiles, row_blocks_, index % row_blocks_);
    const Share panel_share(panel_count_, column_blocks_, index / row_blocks_ % column_blocks_);
    const ProductOffsets& product = products_[index / row_blocks_ / column_blocks_];
    // Rows that are missing from whole tiles are spread over all the blocks.
    const size_t row = rows_ * tile_share.begin / tiles;
    const size_t rows = rows_ * tile_share.end / tiles - row;
    const size_t column = panel_share.begin * simd.panel_width;
    const size_t columns = std::min(panel_share.end * simd.panel_width, columns_) - column;
    const size_t corner = product.out + row * out_stride_ + column;

    size_t row_offsets[max_block_tiles * gemm_tile_rows];
    find_rows(row, {row_offsets, rows});
    simd.gemm(
        {a + product.a, row_offsets, rows, layout_.run_offsets.data(), layout_.run_offsets.size(),
         layout_.run_length, panels + product.panels + panel_share.begin * panel_size_, columns,
         residual ? residual + corner : nullptr, out + corner, out_stride_, activation_.clamp()});
    if (columns == out_stride_) {
      activation_.finish(simd, out + corner, rows * columns);
    } else {
      for (size_t i = 0; i < rows; ++i)
        activation_.finish(simd, out + corner + i * out_stride_, columns);
    }
  };
  machine_.for_ranges(products_.size() * column_blocks_ * row_blocks_, block_cycles_,
                      [&](size_t begin, size_t end) {
                        for (size_t index = begin; index < end; ++index) run_block(index);
                      });
}

}  // namespace tenon::cpu
