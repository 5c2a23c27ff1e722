// Works out whether a graph is a causal decoder with key-value caches, and finds its attention.
#pragma once

#include <map>

#include "passes/grow_in_place.hpp"
#include "passes/probe.hpp"

namespace tenon::core {

/// A decoder's inputs and outputs, by index. Its batch is 1.
struct DecoderPorts {
  std::vector<StatePair> caches;  ///< Each is [1, heads, positions, size].
  size_t tokens = 0;              ///< An input of shape [1, tokens, ...].
  std::optional<size_t> mask;     ///< The input that is 1 for each token, old and new.
  int64_t capacity = 0;           ///< The most positions that the caches will hold.
};

/// Causal attention over two of the caches, once they hold the new tokens.
struct CachedAttention {
  ValueId query;
  bool is_flat = false;  ///< Whether the query and the result are [1, tokens, heads * size].
  size_t keys = 0;       ///< An index into DecoderPorts::caches.
  size_t values = 0;
  float scale = 0;
  float softcap = 0;
  int64_t softmax_precision = 0;
  int64_t left_window = -1;  ///< How many earlier tokens a query sees, or -1 for all.

  bool operator==(const CachedAttention&) const = default;
};

struct Decoder {
  /// A step of the decoder, with an attention mask of ones.
  struct Step {
    int64_t past;
    int64_t tokens;
    Probe probe;
  };

  /// Fails with TENON_UNSUPPORTED, and the reason, if the graph is not such a decoder.
  [[nodiscard]] static Result<Decoder> analyze(const Graph& graph, const DecoderPorts& ports,
                                               const Evaluator& evaluate);

  /// A prompt, and a short step that fills the caches. What holds in both is taken to hold in all,
  /// but for the masks, which are checked in some further steps.
  std::vector<Step> steps;
  /// What a step appends to each cache: [1, heads, tokens, size] or [1, tokens, heads * size].
  std::vector<ValueId> rows;
  /// By the node that gives the result: an Attention, or the last MatMul of a spelt-out one.
  std::map<NodeId, CachedAttention> layers;
};

}  // namespace tenon::core
