// What a group of nodes goes by in a cost table.
#pragma once

#include "costs/costs.hpp"
#include "ir/graph.hpp"

namespace tenon::core {

struct SizedKind {
  KernelKind kind;
  /// Of its main operator: the multiply-adds of a convolution, product or recurrent layer, the
  /// elements that a pool visits, and for any other the bytes written and read, less constants.
  double size = 1;
};

/// An open dimension counts as `open_extent`.
SizedKind classify(const Graph& graph, std::span<const NodeId> nodes, double dynamic_size = 1);
double bytes_of(const TensorType& type, double dynamic_size = 1);

}  // namespace tenon::core
