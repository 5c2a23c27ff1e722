// Prepacked weights for the GEMM on quantised blocks. BlockLayout describes a panel.
#pragma once

#include "fusion/operators.hpp"
#include "gemm/block_weights.hpp"

namespace tenon::cpu {

struct BlockPanels {
  /// Packs the weights and the bias of the head, which is a MatMulNBits.
  static Result<BlockPanels> pack(const Request& request);

  BlockLayout layout;
  size_t row_blocks;
  size_t columns;
  size_t panel_bytes;
  const uint8_t* memory = nullptr;
};

}  // namespace tenon::cpu
