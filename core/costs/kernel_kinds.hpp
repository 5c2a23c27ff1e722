// Maps a group of nodes to its key and size in a cost table.
#pragma once

#include "costs/costs.hpp"
#include "ir/graph.hpp"

namespace tenon::core {

struct SizedKind {
  KernelKind kind;
  /// The work of the main operator: multiply-adds for a convolution, GEMM or recurrent layer,
  /// elements visited for a pool, and otherwise the non-constant bytes read and written.
  double size = 1;
};

/// Each dynamic dimension counts as `dynamic_size`.
SizedKind classify(const Graph& graph, std::span<const NodeId> nodes, double dynamic_size = 1);
double bytes_of(const TensorType& type, double dynamic_size = 1);

}  // namespace tenon::core
