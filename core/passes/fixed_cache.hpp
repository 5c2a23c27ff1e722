// Rewrites a decoder whose key-value caches grow into one whose caches have a fixed capacity.
#pragma once

#include "passes/decoder.hpp"

namespace tenon::core {

inline constexpr std::string_view cache_length_name = "cache_length";

/// Each cache becomes [1, heads, capacity, size], of type `element` unless that is undefined. Only
/// one TensorScatter reads it, so that may write in place. Attention then reads the result, up to
/// the new last input `cache_length` plus the tokens. The mask input is no longer read. Fails with
/// TENON_UNSUPPORTED, and the reason, if the graph is not a causal decoder.
[[nodiscard]] Result<Graph> use_fixed_cache(const Graph& graph, const DecoderPorts& ports,
                                            tenon_element element, const Evaluator& evaluate);

}  // namespace tenon::core
