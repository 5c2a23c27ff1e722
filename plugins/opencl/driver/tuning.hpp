// Work group and tile sizes. Kernels get these as macros and get shapes as arguments, so each
// kernel is compiled only once per device.
#pragma once

#include "driver/discovery.hpp"

namespace tenon::opencl {

struct Tuning {
  std::string_view name;
  int group_size;      ///< Work items per group, for every kernel. A power of two.
  int lanes;           ///< Floats per vector: 4 or 8.
  int coarsening;      ///< Vectors per work item in elementwise and depthwise kernels.
  int item_rows;       ///< GEMM: rows per work item.
  int item_vectors;    ///< GEMM: vectors of columns per work item.
  int tile_columns;    ///< GEMM: columns per group, which is the width of a weight panel.
  int stage_depth;     ///< GEMM: panel rows staged in local memory at once. 0 disables staging.
  int strip;           ///< Pixels per work item in depthwise convolutions and pools.
  int transpose_tile;  ///< The side of the tile that a group transposes in local memory.

  /// `wanted` is "auto", "gpu" or "cpu".
  static Result<Tuning> choose(std::string_view wanted, const DeviceInfo& device);

  bool uses_local_memory() const { return stage_depth > 0; }
  int tile_rows() const { return group_size / (tile_columns / (item_vectors * lanes)) * item_rows; }
  std::string build_options() const;
};

}  // namespace tenon::opencl
