#pragma once

#include <tenon/backend.h>

#include "ir/graph.hpp"

namespace tenon::core {

/// Turns convolutions and pools into the form for `order`. The transposes that this takes, and the
/// model's own, are pushed past the operators that can work on permuted data until they cancel.
/// Transposes of constants are left for folding. The nodes in `kept`, which is sorted, stay as they
/// are.
[[nodiscard]] Result<Graph> choose_layout(const Graph& graph, tenon_channel_order order,
                                          std::span<const NodeId> kept = {});

}  // namespace tenon::core
