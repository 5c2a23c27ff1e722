#pragma once

#include <tenon/backend.h>

#include "ir/graph.hpp"

namespace tenon::core {

/// For each node, the channel order that it is to have. A node with none stays exactly as it is.
using ChannelOrders = IndexedVector<NodeId, std::optional<tenon_channel_order>>;

/// Turns convolutions and pools into the forms for their orders. The transposes that this takes,
/// and the model's own, are pushed past the operators that can work on permuted data until they
/// cancel. Transposes of constants are left for folding.
[[nodiscard]] Result<Graph> choose_layout(const Graph& graph, const ChannelOrders& orders);
[[nodiscard]] Result<Graph> choose_layout(const Graph& graph, tenon_channel_order order);

/// The order of a convolution or pool. TENON_CHANNELS_AS_IN_MODEL for any other node.
tenon_channel_order channel_order_of(const Node& node);

/// The name that both forms of an operator go by: "Conv" for "ConvChannelsLast".
std::string_view without_channel_order(std::string_view op);

/// Whether the node is a Transpose that the passes added for the sake of another operator.
bool is_added_transpose(const Node& node);

}  // namespace tenon::core
