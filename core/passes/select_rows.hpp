#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

inline constexpr std::string_view logits_rows_name = "logits_rows";

/// Adds a last input `logits_rows`, and makes an output [1, tokens, n] give only the rows that it
/// lists. They are gathered as early as possible, so that a language model's head and the end of
/// its last layer do no work for the other tokens.
[[nodiscard]] Result<Graph> select_rows(const Graph& graph, size_t output);

}  // namespace tenon::core
