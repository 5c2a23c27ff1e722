#include "gemm/panels.hpp"

#include "base/stored_numbers.hpp"
#include "gemm/panel_copier.hpp"

namespace tenon::cpu {
namespace {

const QuantizedPanelKernels& kernels_for(const GemmKernels& kernels, tenon_element weights) {
  if (weights == TENON_FLOAT16) return kernels.float16;
  if (weights == TENON_BFLOAT16) return kernels.bfloat16;
  return tenon_element_bits(weights) == 4 ? kernels.four_bit : kernels.eight_bit;
}

// Copies `used` columns of weights, from offset `first` on, to one row of a panel.
void pack_narrow_row(const StoredNumbers weights, const std::byte* bytes, size_t first,
                     size_t stride, size_t used, size_t row_bytes, uint8_t* row) {
  if (weights.bits() == 16) {
    for (size_t n = 0; n < used; ++n) std::memcpy(row + 2 * n, bytes + 2 * (first + n * stride), 2);
    return;
  }
  for (size_t n = 0; n < std::min(used, row_bytes); ++n)
    row[n] = weights.offset_binary(first + n * stride);
  for (size_t n = row_bytes; n < used; ++n)
    row[n - row_bytes] |= weights.offset_binary(first + n * stride) << 4U;
}

// Whether each column is consecutive weights that fill whole bytes, as a transposed Gemm's are.
bool has_contiguous_columns(const MatrixStack& stack, size_t bits) {
  const auto is_whole = [bits](size_t count) { return count * bits % 8 == 0; };
  for (size_t k = 0; k < stack.depth(); ++k)
    if (stack.depth_offsets[k] != k) return false;
  return is_whole(stack.depth()) && is_whole(stack.column_stride) &&
         std::ranges::all_of(stack.starts, is_whole);
}

// Turns rows of transposed bytes, each with two weights of a column, into two rows of a panel.
void regroup_nibbles(uint8_t* rows, size_t count, size_t width) {
  const size_t half = width / 2;
  for (uint8_t* row = rows; row < rows + count * width; row += width) {
    uint8_t* __restrict later = row + half;
    for (size_t n = 0; n < half; ++n) {
      const uint8_t first = row[n];
      row[n] = (first & 0x0FU) | later[n] << 4U;
      later[n] = first >> 4U | (later[n] & 0xF0U);
    }
  }
}

// Does the work of `pack_narrow_row` for all rows of a panel whose columns are contiguous.
void pack_narrow_columns(const SimdKernels& simd, const StoredNumbers& weights,
                         const std::byte* first, const MatrixStack& stack, size_t used,
                         uint8_t* rows) {
  const size_t width = simd.panel_width;
  const size_t per_item = weights.bits() == 4 ? 2 : 1;
  const size_t count = stack.depth() / per_item;
  simd.transpose({first, stack.column_stride / per_item, rows, width, count, used,
                  divide_up(weights.bits(), 8)});
  if (weights.bits() == 4) regroup_nibbles(rows, count, width);
  if (const auto flip = static_cast<uint8_t>(weights.offset() * (per_item == 2 ? 0x11 : 1));
      flip != 0 && weights.bits() < 16)
    for (size_t i = 0; i < count * width; ++i) rows[i] ^= flip;
}

// Splits the depth into groups of consecutive rows that share their scales.
std::vector<size_t> group_lengths_of(const StoredNumbers& weights, const MatrixStack& stack) {
  std::vector<size_t> lengths;
  size_t last = SIZE_MAX;
  for (const size_t offset : stack.depth_offsets) {
    const size_t parameter = weights.parameter_of(offset);
    if (std::exchange(last, parameter) != parameter) lengths.push_back(0);
    ++lengths.back();
  }
  return lengths;
}

// Packs possibly unaligned weights as floats, in the layout of GemmBlock::panels. Each column is
// multiplied by its entry in `map.scale`, and `map.shift` becomes the bias.
void pack_floats(const Machine& machine, const MatrixStack& stack, Value weights,
                 const ChannelMap& map, float* panels) {
  const size_t width = machine.simd->panel_width;
  const PanelCopier copier(machine, stack);
  for_each_panel(machine, stack, [&](size_t index, size_t matrix, size_t column, size_t used) {
    const size_t channel = stack.first_channel(matrix) + column;
    float* panel = panels + index * copier.panel_size();
    std::fill(std::copy_n(&map.shift[channel], used, panel), panel + width, 0.F);
    if (stack.column_offsets.empty()) {
      copier.pack_scaled(index, reinterpret_cast<const float*>(weights.bytes().data()),
                         &map.scale[channel], panel);
      return;
    }
    const StoredNumbers stored(weights);
    for (size_t k = 0; k < stack.depth(); ++k)
      for (size_t n = 0; n < used; ++n)
        panel[(k + 1) * width + n] =
            stored.real(stack.column_start(matrix, column + n) + stack.depth_offsets[k]) *
            map.scale[channel + n];
  });
}

Result<const float*> pack_columns(const Request& request, Value weights, const MatrixStack& stack,
                                  const ChannelMap& map) {
  const auto fill = [&, stored = StoredNumbers(weights)](float* packed) {
    for (size_t matrix = 0; matrix < stack.starts.size(); ++matrix) {
      for (size_t column = 0; column < stack.columns; ++column) {
        const size_t channel = stack.first_channel(matrix) + column;
        *packed++ = map.shift[channel];
        for (const size_t offset : stack.depth_offsets)
          *packed++ = stored.real(stack.column_start(matrix, column) + offset) * map.scale[channel];
      }
    }
  };
  return request.args.share_packed<float>(
      map.sources, concat("columns ", key_of(stack), " ", map.key),
      stack.starts.size() * stack.columns * (stack.depth() + 1), fill);
}

}  // namespace

// Unaligned loads take longer, unless several columns share them. Summing the lanes is a fixed
// cost.
size_t dot_product_cost(const Machine& machine, const MatrixStack& stack, size_t run_length) {
  const size_t vectors = stack.depth() / run_length * divide_up(run_length, machine.lanes());
  return (stack.columns + 1 + stack.columns / 4) * vectors + 8 * stack.columns;
}

// The offsets mostly have a constant step, so the key records only where the step changes.
std::string key_of(const MatrixStack& stack) {
  std::string key = concat(stack.columns, "/", stack.column_stride, stack.splits_channels);
  for (const std::vector<size_t>* offsets :
       {&stack.starts, &stack.depth_offsets, &stack.column_offsets}) {
    key += concat(" ", offsets->size());
    for (size_t i = 0, last = 0, step = 0; i < offsets->size(); last = (*offsets)[i++])
      if (const size_t next = (*offsets)[i] - last; std::exchange(step, next) != next)
        key += concat(",", i, ":", (*offsets)[i]);
  }
  return key;
}

size_t packed_float_count(const Machine& machine, const MatrixStack& stack) {
  return stack.starts.size() * round_up(stack.columns, machine.simd->panel_width) *
         (stack.depth() + 1);
}

const char* QuantizedPanels::unsupported_reason(Value weights, const MatrixStack& stack) {
  if (!weights.type().quantization()) return nullptr;
  if (weights.type().count() == 0) return "its weights are empty";
  // With groups of fewer than about 8 rows, the scales would take more memory than the weights.
  return group_lengths_of(StoredNumbers(weights), stack).size() <= stack.depth() / 8 + 16
             ? nullptr
             : "its kernel needs at least 8 consecutive weights along K to share a scale";
}

QuantizedPanels::QuantizedPanels(const Machine& machine, Value weights, const MatrixStack& stack)
    : kernels_(&kernels_for(*machine.simd->products, weights.element())),
      width_(machine.simd->panel_width),
      row_bytes_(width_ * tenon_element_bits(weights.element()) / 8),
      group_lengths_(group_lengths_of(StoredNumbers(weights), stack)),
      scales_(width_ * sizeof(float)),
      zeros_(scales_ + group_lengths_.size() * width_ * sizeof(float)),
      rows_(zeros_ + group_lengths_.size() * width_),
      panel_bytes_(round_up(rows_ + stack.depth() * row_bytes_, width_ * sizeof(float))) {}

QuantizedPanel QuantizedPanels::operator[](size_t index) const {
  const uint8_t* panel = memory_ + index * panel_bytes_;
  return {reinterpret_cast<const float*>(panel),
          reinterpret_cast<const float*>(panel + scales_),
          panel + zeros_,
          panel + rows_,
          group_lengths_.data(),
          group_lengths_.size()};
}

void QuantizedPanels::fill(const Machine& machine, Value constant, const MatrixStack& stack,
                           const ChannelMap& map, uint8_t* memory) const {
  const StoredNumbers weights(constant);
  const bool is_contiguous = has_contiguous_columns(stack, weights.bits());
  const auto fill_panel = [&](size_t index, size_t matrix, size_t column, size_t used) {
    uint8_t* panel = memory + index * panel_bytes_;
    const size_t channel = stack.first_channel(matrix) + column;
    std::copy_n(&map.shift[channel], used, reinterpret_cast<float*>(panel));
    for (size_t group = 0, k = 0; group < group_lengths_.size(); k += group_lengths_[group++]) {
      for (size_t n = 0; n < used; ++n) {
        const size_t parameter =
            weights.parameter_of(stack.column_start(matrix, column + n) + stack.depth_offsets[k]);
        reinterpret_cast<float*>(panel + scales_)[group * width_ + n] =
            weights.scale(parameter) * map.scale[channel + n];
        panel[zeros_ + group * width_ + n] = weights.zero(parameter) + weights.offset();
      }
    }
    uint8_t* row = panel + rows_;
    if (is_contiguous) {
      const size_t first = stack.column_start(matrix, column) * weights.bits() / 8;
      pack_narrow_columns(*machine.simd, weights, constant.bytes().data() + first, stack, used,
                          row);
      return;
    }
    for (const size_t offset : stack.depth_offsets) {
      pack_narrow_row(weights, constant.bytes().data(), stack.column_start(matrix, column) + offset,
                      stack.column_stride, used, row_bytes_, row);
      row += row_bytes_;
    }
  };
  for_each_panel(machine, stack, fill_panel);
}

Result<std::shared_ptr<const QuantizedPanels>> QuantizedPanels::pack(const Request& request,
                                                                     Value weights,
                                                                     const MatrixStack& stack,
                                                                     const ChannelMap& map) {
  auto panels = std::make_shared<QuantizedPanels>(request.machine, weights, stack);
  const size_t count = stack.starts.size() * divide_up(stack.columns, panels->width_);
  TENON_TRY_ASSIGN(panels->memory_,
                   request.args.share_packed<uint8_t>(
                       map.sources, concat("quantized ", key_of(stack), " ", map.key),
                       count * panels->panel_bytes_, [&](uint8_t* memory) {
                         panels->fill(request.machine, weights, stack, map, memory);
                       }));
  return panels;
}

const float* Panels::as_floats(size_t index, size_t panel_size, size_t width, float* buffer) const {
  if (!quantized) return floats + index * panel_size;
  quantized->kernels().widen((*quantized)[index], buffer, width);
  return buffer;
}

Result<Panels> Panels::pack(const Request& request, Value weights, const MatrixStack& stack,
                            const ChannelMap& map, size_t run_length) {
  Panels panels;
  if (run_length > 0 && dot_product_cost(request.machine, stack, run_length) < stack.depth()) {
    TENON_TRY_ASSIGN(panels.columns, pack_columns(request, weights, stack, map));
    return panels;
  }
  if (!is_plain_float(weights) && stack.column_offsets.empty()) {
    TENON_TRY_ASSIGN(panels.quantized, QuantizedPanels::pack(request, weights, stack, map));
    return panels;
  }
  const auto fill = [&](float* packed) {
    pack_floats(request.machine, stack, weights, map, packed);
  };
  TENON_TRY_ASSIGN(panels.floats, request.args.share_packed<float>(
                                      map.sources, concat("panels ", key_of(stack), " ", map.key),
                                      packed_float_count(request.machine, stack), fill));
  return panels;
}

}  // namespace tenon::cpu
