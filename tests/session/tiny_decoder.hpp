// A small causal decoder in each form that exporters give, and a loop that runs it with a cache.
#pragma once

#include "support/network.hpp"

namespace tenon::test {

enum class DecoderForm {
  attention,  ///< One Attention with a past and a present.
  scatter,    ///< Pad, TensorScatter and Attention, with lengths from the mask.
  spelt_out,  ///< Concat, Expand, MatMul and Softmax, as PyTorch exports them.
};
constexpr DecoderForm all_decoder_forms[] = {DecoderForm::attention, DecoderForm::scatter,
                                             DecoderForm::spelt_out};

struct DecoderShape {
  static constexpr int64_t layers = 2;
  static constexpr int64_t heads = 4;
  static constexpr int64_t kv_heads = 2;
  static constexpr int64_t head_size = 8;
  static constexpr int64_t width = heads * head_size;
  static constexpr int64_t vocabulary = 11;

  DecoderForm form = DecoderForm::attention;
  float softcap = 0;
  // These apply only when spelt out.
  int64_t window = -1;             ///< How many earlier tokens a token sees.
  int64_t lookahead = 0;           ///< How many later ones it sees.
  bool fills_scores = false;       ///< Masks with Where, and not with Add.
  bool cuts_tables = false;        ///< Slices constant rotary tables to the total length.
  bool interleaves_heads = false;  ///< Repeats the heads as 0, 1, 0, 1, which Attention cannot.
  bool averages_cache = false;     ///< Adds the mean of a cache to the result.
};

/// Its inputs are x0, the tokens, x1, the mask, and the caches. Its outputs are y0, the logits, and
/// the caches.
Network tiny_decoder(const DecoderShape& shape = {});
SessionOptions cache_options(uint64_t capacity, std::vector<std::string> backends = {});

Dims some_tokens(int64_t count, int64_t seed = 0);
/// The logits of every token, from one run of the unoptimised model on `reference`.
Floats whole_prompt_logits(const Network& decoder, const Dims& tokens);

class DecodingLoop {
 public:
  explicit DecodingLoop(const Session& session);

  /// Runs the tokens after `length` earlier ones. It allocates nothing of its own.
  Status run(int64_t length, Span<const int64_t> tokens, Span<const int64_t> rows);
  /// Runs them, and returns the logits of the first `count`, by default all.
  Floats logits(int64_t length, const Dims& tokens, int64_t count = -1);

  Bindings bindings;

 private:
  uint32_t length_input_;
};

}  // namespace tenon::test
