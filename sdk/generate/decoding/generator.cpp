#include "decoding/generator.hpp"

#include "decoding/session_options.hpp"

namespace tenon::generate {

Status Generator::check_sequence(std::span<const TokenId> ids, const char* noun) const {
  if (ids.empty()) return invalid("the ", noun, " has no tokens");
  if (ids.size() > model_.config.context_length)
    return invalid("the ", noun, " has ", ids.size(), " tokens, but the context holds only ",
                   model_.config.context_length);
  const size_t size = model_.ports.vocabulary_size;
  for (const TokenId id : ids)
    if (id < 0 || (size > 0 && static_cast<size_t>(id) >= size))
      return invalid("the ", noun, " has the id ", id, ", which is outside the model's vocabulary",
                     size > 0 ? concat(" of ", size) : "");
  return {};
}

Status Generator::make_room(size_t length) {
  if (length <= model_.decoder.capacity()) return {};
  TENON_TRY_ASSIGN(Decoder larger, model_.larger_decoder(length));
  if (observer_.on_event)
    TENON_TRY(detail::call(tenon_bindings_set_observer, larger.bindings().get(), &observer_));
  const std::scoped_lock lock(decoder_mutex_);
  model_.decoder = std::move(larger);
  return {};
}

Status Generator::start(std::span<const TokenId> prompt, const tenon_generation_options& options) {
  is_generating_ = false;
  TENON_TRY(check_sequence(prompt, "prompt"));
  TENON_TRY(sampler_.configure(options));
  const size_t room = model_.config.context_length - prompt.size();
  TENON_TRY(make_room(prompt.size() + std::min(room, std::max<size_t>(options.max_tokens, 1) - 1)));
  // The last token is always computed, for its logits.
  const auto shared = std::ranges::mismatch(prompt.first(prompt.size() - 1), sequence_).in1;
  model_.decoder.cut_back(static_cast<size_t>(shared - prompt.begin()));
  sequence_.reserve(std::min(model_.config.context_length, model_.decoder.capacity()) + 1);
  sequence_.assign(prompt.begin(), prompt.end());
  if (model_.codec) text_stream_.emplace((*model_.codec)->tokenizer, options.starts_text != 0);
  text_.reserve(1024);
  options_ = options;
  prompt_size_ = prompt.size();
  is_generating_ = true;
  return {};
}

Status Generator::compute_chunk(bool wants_all) {
  if (is_cancelled_) return fail(TENON_CANCELLED, "the generation was cancelled");
  return model_.decoder.compute_chunk(sequence_, wants_all);
}

Result<const tenon_generated_token*> Generator::next() {
  if (!is_generating_) return invalid("there is no generation to continue; start one");
  is_cancelled_ = false;
  TENON_TRY(make_room(sequence_.size()));
  Decoder& decoder = model_.decoder;
  decoder.cut_back(sequence_.size() - 1);  // In case the last call failed after its run.
  const size_t reused = decoder.cache() == Decoder::Cache::none ? 0 : decoder.length();
  while (decoder.length() < sequence_.size()) TENON_TRY(compute_chunk(false));
  TENON_TRY_ASSIGN(const auto logits, decoder.logits(sequence_.size() - 1));
  TENON_TRY_ASSIGN(const TokenId id, sampler_.sample(logits, sequence_));
  const size_t computed = sequence_.size() - reused;
  sequence_.push_back(id);
  token_ = {sizeof token_, id, &lent_text_, computed, finish_reason(id)};
  is_generating_ = token_.finish == TENON_NOT_FINISHED;
  decode_text();
  return &token_;
}

tenon_finish_reason Generator::finish_reason(TokenId id) const {
  if (!options_.ignore_stop_tokens && std::ranges::count(model_.config.stop_tokens, id) > 0)
    return TENON_FINISHED_AT_STOP_TOKEN;
  if (sequence_.size() - prompt_size_ == options_.max_tokens) return TENON_FINISHED_AT_MAX_TOKENS;
  // The newest token takes a position only when the one after it is computed.
  if (sequence_.size() > model_.config.context_length) return TENON_FINISHED_AT_CONTEXT_END;
  return TENON_NOT_FINISHED;
}

void Generator::decode_text() {
  text_.clear();
  if (text_stream_) {
    if (token_.finish != TENON_FINISHED_AT_STOP_TOKEN) text_stream_->add(token_.id, text_);
    if (token_.finish != TENON_NOT_FINISHED) text_stream_->finish(text_);
  }
  lent_text_ = {sizeof lent_text_, text_.c_str(), text_.size()};
}

Status Generator::score(std::span<const TokenId> ids, float* scores) {
  reset();
  is_cancelled_ = false;
  TENON_TRY(check_sequence(ids, "sequence"));
  TENON_TRY(make_room(ids.size()));
  sequence_.assign(ids.begin(), ids.end() - 1);
  for (size_t at = 0; at < sequence_.size(); ++at) {
    if (at == model_.decoder.length()) TENON_TRY(compute_chunk(true));
    TENON_TRY_ASSIGN(const auto logits, model_.decoder.logits(at));
    if (static_cast<size_t>(ids[at + 1]) >= logits.size())
      return invalid("the id ", ids[at + 1], " is outside the vocabulary of ", logits.size());
    scores[at] = log_probability(logits, ids[at + 1]);
  }
  return {};
}

void Generator::reset() {
  is_generating_ = false;
  sequence_.clear();
  model_.decoder.cut_back(0);
}

void Generator::cancel() {
  is_cancelled_ = true;
  const std::scoped_lock lock(decoder_mutex_);
  model_.decoder.bindings().cancel();
}

Status Generator::set_observer(const tenon_observer* observer) {
  TENON_TRY(detail::call(tenon_bindings_set_observer, model_.decoder.bindings().get(), observer));
  observer_ = copy_struct(observer);
  return {};
}

}  // namespace tenon::generate
