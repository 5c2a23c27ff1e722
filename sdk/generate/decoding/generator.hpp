// The decoding loop. tenon/generate.h gives each call's contract.
#pragma once

#include <atomic>
#include <mutex>

#include "decoding/language_model.hpp"
#include "decoding/sampler.hpp"

namespace tenon::generate {

class Generator {
 public:
  explicit Generator(LanguageModel model) : model_(std::move(model)) {}

  const LanguageModel& model() const { return model_; }

  Status start(std::span<const TokenId> prompt, const tenon_generation_options& options);
  Result<const tenon_generated_token*> next();
  Status score(std::span<const TokenId> ids, float* scores);
  void reset();
  void cancel();

  Result<std::string> explain() { return model_.decoder.explain(); }
  Status set_observer(const tenon_observer* observer);

 private:
  Status check_sequence(std::span<const TokenId> ids, const char* noun) const;
  /// Replaces the decoder if its cache has fewer than `length` positions.
  Status make_room(size_t length);
  Status compute_chunk(bool wants_all);
  tenon_finish_reason finish_reason(TokenId id) const;
  void decode_text();

  LanguageModel model_;
  tenon_observer observer_{};
  std::mutex decoder_mutex_;  ///< Keeps `cancel` from a decoder that is being replaced.
  std::atomic<bool> is_cancelled_ = false;

  TokenIds sequence_;  ///< The prompt and its continuation. The decoder has computed a prefix.
  bool is_generating_ = false;
  tenon_generation_options options_{};
  size_t prompt_size_ = 0;
  Sampler sampler_;
  std::optional<TextStream> text_stream_;

  std::string text_;
  tenon_text lent_text_{};
  tenon_generated_token token_{};
};

}  // namespace tenon::generate
