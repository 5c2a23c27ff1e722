// How work is cut up. Kernels see these numbers as macros, and shapes only as arguments, so each
// is compiled once for a device.
#pragma once

#include "driver/discovery.hpp"

namespace tenon::opencl {

struct Tuning {
  std::string_view name;
  int group_size;      ///< Work items in a group, for every kernel. A power of two.
  int lanes;           ///< Floats in a vector: 4 or 8.
  int coarsening;      ///< Vectors that an item takes in turn, where each is little work.
  int item_rows;       ///< An item's part of a product: so many rows...
  int item_vectors;    ///< ...of so many vectors.
  int tile_columns;    ///< A group's columns of a product, and so the width of a panel.
  int stage_depth;     ///< Rows of a panel in local memory at a time. Zero uses none.
  int strip;           ///< An item's pixels of a depthwise convolution or a pool.
  int transpose_tile;  ///< The side of what a group transposes in local memory.

  /// `wanted` is "auto", "gpu" or "cpu".
  static Result<Tuning> choose(std::string_view wanted, const DeviceInfo& device);

  bool uses_local_memory() const { return stage_depth > 0; }
  int tile_rows() const { return group_size / (tile_columns / (item_vectors * lanes)) * item_rows; }
  std::string build_options() const;
};

}  // namespace tenon::opencl
