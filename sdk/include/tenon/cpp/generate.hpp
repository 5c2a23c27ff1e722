// Language models in C++. tenon/generate.h gives each call's contract.
#pragma once

#include <tenon/generate.h>
#include <tenon/cpp/runtime.hpp>

namespace tenon {

using TokenIds = std::vector<int32_t>;

struct ChatMessage {
  std::string role;
  std::string content;
};

namespace detail {

inline tenon_text lend_text(std::string_view text) {
  return {sizeof(tenon_text), text.data(), text.size()};
}

inline tenon_token_ids lend_ids(Span<const int32_t> ids) {
  return {sizeof(tenon_token_ids), ids.data(), ids.size()};
}

template <class Container, class Item>
tenon_status copy_result(void* self, const Item* items, uint64_t count) {
  return guard(nullptr, [&] {
    static_cast<Container*>(self)->assign(items, items + count);
    return Status();
  });
}

/// Calls a C entry whose last parameters are a tenon_token_sink and the error sink.
template <class Entry, class... Args>
Result<TokenIds> ids_from(Entry entry, Args... args) {
  TokenIds ids;
  const tenon_token_sink sink{sizeof sink, &ids, [](void* self, const tenon_token_ids* given) {
                                return copy_result<TokenIds>(self, given->data, given->count);
                              }};
  TENON_TRY(call(entry, args..., &sink));
  return ids;
}

/// The same for a tenon_text_sink.
template <class Entry, class... Args>
Result<std::string> text_from(Entry entry, Args... args) {
  std::string text;
  const tenon_text_sink sink{sizeof sink, &text, [](void* self, const tenon_text* given) {
                               return copy_result<std::string>(self, given->data, given->size);
                             }};
  TENON_TRY(call(entry, args..., &sink));
  return text;
}

/// Calls `use` with the chat as a C struct.
template <class Use>
auto lend_chat(const std::vector<ChatMessage>& messages, const std::string& variables,
               const Use& use) {
  std::vector<tenon_text> contents(messages.size());
  std::vector<tenon_chat_message> lent(messages.size());
  for (size_t i = 0; i < messages.size(); ++i) {
    contents[i] = lend_text(messages[i].content);
    lent[i] = {sizeof(tenon_chat_message), messages[i].role.c_str(), &contents[i]};
  }
  const auto pointers = pointers_to(lent);
  const tenon_chat chat{sizeof chat, count_of(lent), pointers.data(), variables.c_str()};
  return use(&chat);
}

}  // namespace detail

class Tokenizer : public detail::Owner<tenon_tokenizer, tenon_tokenizer_release> {
 public:
  using Owner::Owner;

  static Result<Tokenizer> load(const Runtime& runtime, const std::string& path) {
    return detail::create<Tokenizer, tenon_tokenizer>(tenon_tokenizer_load, runtime.get(),
                                                      path.c_str());
  }

  Result<TokenIds> encode(std::string_view text, bool add_special_tokens = true) const {
    const tenon_text lent = detail::lend_text(text);
    return detail::ids_from(tenon_tokenizer_encode, get(), &lent, add_special_tokens ? 1U : 0U);
  }
  Result<std::string> decode(Span<const int32_t> ids, bool keep_special_tokens = false) const {
    const tenon_token_ids lent = detail::lend_ids(ids);
    return detail::text_from(tenon_tokenizer_decode, get(), &lent, keep_special_tokens ? 1U : 0U);
  }

  /// `variables` is a JSON object.
  Result<TokenIds> encode_chat(const std::vector<ChatMessage>& messages,
                               const std::string& variables = "{}") const {
    return detail::lend_chat(messages, variables, [this](const tenon_chat* chat) {
      return detail::ids_from(tenon_tokenizer_encode_chat, get(), chat);
    });
  }
  Result<std::string> render_chat(const std::vector<ChatMessage>& messages,
                                  const std::string& variables = "{}") const {
    return detail::lend_chat(messages, variables, [this](const tenon_chat* chat) {
      return detail::text_from(tenon_tokenizer_render_chat, get(), chat);
    });
  }
};

struct GeneratorOptions {
  SessionOptions session{};
  uint64_t context_length = 0;
  uint64_t capacity = 0;
};

struct GenerationOptions {
  uint64_t max_tokens = 0;
  bool ignore_stop_tokens = false;
  double repetition_penalty = 1;
  double temperature = 0;
  uint64_t top_k = 0;
  double top_p = 1;
  uint64_t seed = 0;
  bool starts_text = false;
};

/// `text` is valid until the next call on the generator.
struct GeneratedToken {
  int32_t id = 0;
  std::string_view text{};
  uint64_t computed_tokens = 0;
  tenon_finish_reason finish = TENON_NOT_FINISHED;
};

class Generator : public detail::Owner<tenon_generator, tenon_generator_release> {
 public:
  using Owner::Owner;

  static Result<Generator> create(const Runtime& runtime, const std::string& path,
                                  const GeneratorOptions& options = {}) {
    return detail::lend(options.session, [&](const tenon_session_options& session) {
      const tenon_generator_options lent{sizeof lent, &session, options.context_length,
                                         options.capacity};
      return detail::create<Generator, tenon_generator>(tenon_generator_create, runtime.get(),
                                                        path.c_str(), &lent);
    });
  }

  Result<Tokenizer> tokenizer() const {
    return detail::create<Tokenizer, tenon_tokenizer>(tenon_generator_tokenizer, get());
  }
  /// Returns JSON.
  Result<std::string> describe() const { return detail::report(tenon_generator_describe, get()); }

  Status start(Span<const int32_t> prompt, const GenerationOptions& options = {}) {
    const tenon_token_ids ids = detail::lend_ids(prompt);
    auto lent = detail::sized<tenon_generation_options>();
    lent.ignore_stop_tokens = options.ignore_stop_tokens ? 1 : 0;
    lent.max_tokens = options.max_tokens;
    lent.repetition_penalty = options.repetition_penalty;
    lent.temperature = options.temperature;
    lent.top_k = options.top_k;
    lent.top_p = options.top_p;
    lent.seed = options.seed;
    lent.starts_text = options.starts_text ? 1 : 0;
    return detail::call(tenon_generator_start, get(), &ids, &lent);
  }
  Result<GeneratedToken> next() {
    const tenon_generated_token* token = nullptr;
    TENON_TRY(detail::call(tenon_generator_next, get(), &token));
    const std::string_view text(token->text->data, static_cast<size_t>(token->text->size));
    return GeneratedToken{token->id, text, token->computed_tokens, token->finish};
  }

  Result<std::vector<float>> score(Span<const int32_t> ids) {
    const tenon_token_ids lent = detail::lend_ids(ids);
    std::vector<float> scores(ids.empty() ? 0 : ids.size() - 1);
    TENON_TRY(detail::call(tenon_generator_score, get(), &lent, scores.data()));
    return scores;
  }

  void reset() { tenon_generator_reset(get()); }
  void cancel() { tenon_generator_cancel(get()); }

  Signature signature() const { return Signature(tenon_generator_signature(get())); }
  /// Returns JSON.
  Result<std::string> explain() { return detail::report(tenon_generator_explain, get()); }

  /// As Bindings::observe.
  template <class OnEvent>
  Status observe(OnEvent& on_event) {
    const tenon_observer observer = detail::observer_for(on_event);
    return detail::call(tenon_generator_set_observer, get(), &observer);
  }
  Status stop_observing() { return detail::call(tenon_generator_set_observer, get(), nullptr); }
};

}  // namespace tenon
