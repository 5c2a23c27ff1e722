#pragma once

#include <tenon/cpp/graph.hpp>
#include <tenon/cpp/strides.hpp>

#include "base/machine.hpp"

namespace tenon::cpu {

/// A parallel loop over an N-dimensional index space with several strided operands, in 2-D tiles.
template <size_t Operands>
class LoopNest {
 public:
  /// The default for the maximum number of elements in a tile.
  static constexpr size_t tile_size = 2048;

  using Offsets = std::array<int64_t, Operands>;
  using Axis = LoopAxis<Operands>;

  LoopNest(DimsView dims, const std::array<Dims, Operands>& strides, size_t most = tile_size)
      : outer_(merge_axes<Operands>(dims, strides)) {
    for (Axis* inner : {&columns_, &rows_}) {
      if (outer_.empty()) break;
      *inner = outer_.back();
      outer_.pop_back();
    }
    // A tile fits in the L1 cache. If any operand has strided columns, as in a transpose, the tile
    // is nearly square, so that it uses all of each cache line that it touches.
    const auto is_gathered = [](int64_t stride) { return stride != 0 && stride != 1; };
    const size_t square = std::max<size_t>(most / std::max<int64_t>(rows_.extent, 1) / 64 * 64, 64);
    tile_columns_ = std::clamp<size_t>(
        columns_.extent, 1, std::ranges::any_of(columns_.strides, is_gathered) ? square : most);
    tile_rows_ = std::clamp<size_t>(rows_.extent, 1, most / tile_columns_);
  }

  /// For an elementwise node. The operands are its inputs, which may be broadcast, and its output.
  static LoopNest of(Node node) {
    std::array<Dims, Operands> strides;
    for (size_t i = 0; i + 1 < Operands; ++i)
      strides[i] = broadcast_strides(node.input(i).dims(), node.output().rank());
    strides.back() = dense_strides(node.output().dims());
    return {node.output().dims(), strides};
  }

  const Axis& rows() const { return rows_; }
  const Axis& columns() const { return columns_; }

  /// Calls `body(offsets, rows, columns)` for each tile.
  template <class Body>
  void run(const Machine& machine, const Body& body) const {
    const size_t across = divide_up(columns_.extent, tile_columns_);
    const size_t down = divide_up(rows_.extent, tile_rows_);
    size_t tiles = across * down;
    for (const Axis& axis : outer_) tiles *= axis.extent;
    machine.for_each(tiles, divide_up(tile_rows_ * tile_columns_, 2), [&](size_t tile) {
      const size_t column = tile % across * tile_columns_;
      const size_t row = tile / across % down * tile_rows_;
      Offsets offsets{};
      advance(offsets, columns_, column);
      advance(offsets, rows_, row);
      for (size_t axis = outer_.size(), rest = tile / across / down; axis-- > 0;
           rest /= outer_[axis].extent)
        advance(offsets, outer_[axis], rest % outer_[axis].extent);
      body(offsets, std::min(tile_rows_, rows_.extent - row),
           std::min(tile_columns_, columns_.extent - column));
    });
  }

 private:
  static void advance(Offsets& offsets, const Axis& axis, size_t steps) {
    for (size_t operand = 0; operand < Operands; ++operand)
      offsets[operand] += static_cast<int64_t>(steps) * axis.strides[operand];
  }

  std::vector<Axis> outer_;
  Axis rows_;
  Axis columns_;
  size_t tile_rows_ = 1;
  size_t tile_columns_ = 1;
};

}  // namespace tenon::cpu
