// The layout pass: converts between channels-first (NCHW) and channels-last (NHWC) operators.
#pragma once

#include <tenon/backend.h>

#include "ir/graph.hpp"

namespace tenon::core {

/// The channel order that each node should use. A node with nullopt is left exactly as it is.
using ChannelOrders = IndexedVector<NodeId, std::optional<tenon_channel_order>>;

/// Converts convolutions and pools to their requested orders. The transposes that this needs, and
/// the model's own, are pushed down through the graph until they cancel. Transposes of constants
/// are left for constant folding.
[[nodiscard]] Result<Graph> choose_layout(const Graph& graph, const ChannelOrders& orders);
[[nodiscard]] Result<Graph> choose_layout(const Graph& graph, tenon_channel_order order);

/// The order of a convolution or pool. TENON_CHANNELS_AS_IN_MODEL for any other node.
tenon_channel_order channel_order_of(const Node& node);

/// The operator's name without its layout suffix: "Conv" for "ConvChannelsLast".
std::string_view without_channel_order(std::string_view op);

/// Whether the node is a Transpose that a pass added, rather than one from the model.
bool is_added_transpose(const Node& node);

}  // namespace tenon::core
