// Chooses the next token from the logits.
#pragma once

#include <tenon/generate.h>

#include <random>
#include <span>

#include "tokenizer/vocabulary.hpp"

namespace tenon::generate {

class Sampler {
 public:
  /// Fails, changing nothing, if an option is out of range.
  Status configure(const tenon_generation_options& options);

  /// `sequence` holds the tokens so far. Only the first call allocates.
  Result<TokenId> sample(std::span<const float> logits, std::span<const TokenId> sequence);

 private:
  struct Candidate {
    float weight;  ///< Proportional to its probability.
    TokenId id;
  };

  std::span<const float> penalize(std::span<const float> logits, std::span<const TokenId> sequence);
  double total_weight() const;
  void keep_top_k();
  void keep_top_p();
  TokenId draw();

  tenon_generation_options options_{};
  std::mt19937_64 random_{options_.seed};
  std::vector<float> penalized_;
  std::vector<Candidate> candidates_;
};

/// The natural logarithm of a token's probability.
float log_probability(std::span<const float> logits, TokenId id);

}  // namespace tenon::generate
