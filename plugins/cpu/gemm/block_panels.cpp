#include "gemm/block_panels.hpp"

#include <bit>

namespace tenon::cpu {
namespace {

using CodeWords = std::array<uint32_t, block_length / 4>;

template <size_t Bits>
CodeWords code_words(const WeightBlock& block) {
  const auto quads = std::bit_cast<CodeWords>(block.codes);
  if constexpr (Bits == 8) return quads;
  constexpr uint32_t nibbles = 0x0F0F0F0F;
  CodeWords words{};
  for (size_t i = 0; i < 4; ++i) words[i] = (quads[i] & nibbles) | (quads[4 + i] & nibbles) << 4U;
  for (size_t i = 0; Bits > 4 && i < quads.size(); ++i) {
    const size_t position = i * (Bits - 4);
    words[4 + position / 8] |= (quads[i] >> 4U & nibbles) << position % 8;
  }
  return words;
}

// Writes one column of a panel, row after row.
class PanelColumn {
 public:
  PanelColumn(uint8_t* panel, size_t width, size_t column)
      : row_(panel), width_(width), column_(column) {}

  template <class T>
  void add(T item) {
    std::memcpy(row_ + column_ * sizeof item, &item, sizeof item);
    row_ += width_ * sizeof item;
  }

  template <size_t Bits>
  void add_block(const BlockLayout& layout, size_t index, const WeightBlock& block) {
    if (layout.factors == FactorType::int8 && index % super_block_blocks == 0)
      for (const uint16_t factor : block.super_factors) add(factor);
    for (size_t i = 0; i < layout.factor_count(); ++i) {
      if (layout.factors == FactorType::float32) add(block.factors[i]);
      if (layout.factors == FactorType::float16) add(static_cast<uint16_t>(block.factors[i]));
      if (layout.factors == FactorType::int8) add(static_cast<uint8_t>(block.factors[i]));
    }
    const CodeWords words = code_words<Bits>(block);
    for (size_t i = 0; i < Bits; ++i) add(words[i]);
  }

 private:
  uint8_t* row_;
  size_t width_;
  size_t column_;
};

template <size_t Bits>
void pack_block_column(BlockLayout layout, Span<const WeightBlock> blocks, PanelColumn column) {
  for (size_t i = 0; i < blocks.size(); ++i) column.add_block<Bits>(layout, i, blocks[i]);
}

size_t block_column_bytes(const BlockLayout& layout, size_t blocks) {
  const size_t super_blocks = layout.factors == FactorType::int8 ? blocks / super_block_blocks : 0;
  return sizeof(float) + super_blocks * 2 * sizeof(uint16_t) +
         blocks * (layout.factor_count() * layout.factor_size() + layout.bits * sizeof(uint32_t));
}

}  // namespace

Result<BlockPanels> BlockPanels::pack(const Request& request) {
  const Node node = request.head();
  const BlockWeights weights(node);
  const BlockLayout& layout = weights.layout();
  const size_t width = request.machine.simd->panel_width;
  BlockPanels panels{layout, weights.row_blocks(), static_cast<size_t>(node.input(1).dims()[0]),
                     width * block_column_bytes(layout, weights.row_blocks())};
  const size_t count = divide_up(panels.columns, width);
  const Value bias = node.input(2);
  const auto pack_column = layout.bits == 4   ? pack_block_column<4>
                           : layout.bits == 5 ? pack_block_column<5>
                           : layout.bits == 6 ? pack_block_column<6>
                                              : pack_block_column<8>;
  const auto fill = [&](uint8_t* memory) {
    request.machine.for_each(count, panels.panel_bytes, [&](size_t panel) {
      std::vector<WeightBlock> blocks(panels.row_blocks);
      for (size_t row = panel * width; row < std::min((panel + 1) * width, panels.columns); ++row) {
        PanelColumn column(memory + panel * panels.panel_bytes, width, row - panel * width);
        column.add(bias ? bias.at<float>(row) : 0.F);
        weights.read(row, blocks);
        pack_column(layout, blocks, column);
      }
    });
  };
  std::vector<Value> sources{node.input(1)};
  if (bias) sources.push_back(bias);
  TENON_TRY_ASSIGN(panels.memory, request.args.share_packed<uint8_t>(
                                      sources, concat("blocks ", width, " ", node.text("format")),
                                      count * panels.panel_bytes, fill));
  return panels;
}

}  // namespace tenon::cpu
