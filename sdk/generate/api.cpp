// The C entry points of libtenon-generate.
#include <tenon/generate.h>

#include "decoding/generator.hpp"
#include "decoding/session_options.hpp"

struct tenon_tokenizer {
  std::shared_ptr<const tenon::generate::TextCodec> codec;
};

struct tenon_generator : tenon::generate::Generator {
  using Generator::Generator;
};

namespace tenon::generate {
namespace {

/// Runs the body of an entry, unless one of the arguments that it requires is NULL.
tenon_status entry(const tenon_sink* errors, bool has_arguments, const auto& body) {
  return detail::guard(errors, [&]() -> Status {
    if (!has_arguments) return invalid("a required argument is NULL");
    return body();
  });
}

Result<std::string_view> view_of(const tenon_text* text) {
  if (!text || (text->size > 0 && !text->data)) return invalid("a text is NULL");
  return std::string_view(text->data, text->size);
}

Result<std::span<const TokenId>> view_of(const tenon_token_ids* ids) {
  if (ids->count > 0 && !ids->data) return invalid("the ids are NULL");
  return std::span(ids->data, ids->count);
}

Status hand_over(const auto* sink, const auto& result) {
  const tenon_status status = sink->write ? sink->write(sink->self, &result) : TENON_INVALID;
  return status == TENON_OK ? Status() : fail(status, "the sink did not take the result");
}

Status write_text(std::string_view text, const tenon_text_sink* sink) {
  return hand_over(sink, tenon_text{sizeof(tenon_text), text.data(), text.size()});
}

Status write_ids(const Result<TokenIds>& ids, const tenon_token_sink* sink) {
  TENON_TRY(ids);
  return hand_over(sink, tenon_token_ids{sizeof(tenon_token_ids), ids->data(), ids->size()});
}

Status write_report(const Result<std::string>& text, const tenon_sink* report) {
  TENON_TRY(text);
  report->write(report->self, text->c_str());
  return {};
}

Result<Text> render(const tenon_tokenizer& tokenizer, const tenon_chat& chat) {
  if (chat.message_count > 0 && !chat.messages) return invalid("the messages are NULL");
  std::vector<Message> messages;
  for (const tenon_chat_message* message : Span(chat.messages, chat.message_count)) {
    if (!message || !message->role) return invalid("a message or its role is NULL");
    TENON_TRY_ASSIGN(const std::string_view content, view_of(message->content));
    messages.push_back({message->role, content});
  }
  return tokenizer.codec->render_chat(messages, chat.variables ? chat.variables : "");
}

}  // namespace
}  // namespace tenon::generate

using tenon::Status;
namespace impl = tenon::generate;

tenon_status tenon_tokenizer_load(tenon_runtime* runtime, const char* path, tenon_tokenizer** out,
                                  const tenon_sink* errors) {
  return impl::entry(errors, runtime && path && out, [&]() -> Status {
    TENON_TRY_ASSIGN(impl::TextCodec codec, impl::TextCodec::load(runtime, path));
    *out = new tenon_tokenizer{std::make_shared<const impl::TextCodec>(std::move(codec))};
    return {};
  });
}

void tenon_tokenizer_release(tenon_tokenizer* tokenizer) { delete tokenizer; }

tenon_status tenon_tokenizer_encode(const tenon_tokenizer* tokenizer, const tenon_text* text,
                                    uint32_t add_special_tokens, const tenon_token_sink* out,
                                    const tenon_sink* errors) {
  return impl::entry(errors, tokenizer && out, [&]() -> Status {
    TENON_TRY_ASSIGN(const std::string_view bytes, impl::view_of(text));
    return impl::write_ids(
        tokenizer->codec->tokenizer.encode(impl::Text(bytes), add_special_tokens != 0), out);
  });
}

tenon_status tenon_tokenizer_decode(const tenon_tokenizer* tokenizer, const tenon_token_ids* ids,
                                    uint32_t keep_special_tokens, const tenon_text_sink* out,
                                    const tenon_sink* errors) {
  return impl::entry(errors, tokenizer && ids && out, [&]() -> Status {
    TENON_TRY_ASSIGN(const auto tokens, impl::view_of(ids));
    impl::TextStream stream(tokenizer->codec->tokenizer, true, keep_special_tokens != 0);
    std::string text;
    for (const impl::TokenId id : tokens) stream.add(id, text);
    stream.finish(text);
    return impl::write_text(text, out);
  });
}

tenon_status tenon_tokenizer_encode_chat(const tenon_tokenizer* tokenizer, const tenon_chat* chat,
                                         const tenon_token_sink* out, const tenon_sink* errors) {
  return impl::entry(errors, tokenizer && chat && out, [&]() -> Status {
    TENON_TRY_ASSIGN(const impl::Text text, impl::render(*tokenizer, *chat));
    return impl::write_ids(tokenizer->codec->tokenizer.encode(text, false), out);
  });
}

tenon_status tenon_tokenizer_render_chat(const tenon_tokenizer* tokenizer, const tenon_chat* chat,
                                         const tenon_text_sink* out, const tenon_sink* errors) {
  return impl::entry(errors, tokenizer && chat && out, [&]() -> Status {
    TENON_TRY_ASSIGN(const impl::Text text, impl::render(*tokenizer, *chat));
    return impl::write_text(text.view(), out);
  });
}

tenon_status tenon_generator_create(tenon_runtime* runtime, const char* path,
                                    const tenon_generator_options* options, tenon_generator** out,
                                    const tenon_sink* errors) {
  return impl::entry(errors, runtime && path && out, [&]() -> Status {
    const tenon_generator_options given = impl::copy_struct(options);
    TENON_TRY_ASSIGN(tenon::SessionOptions session, impl::copy_session_options(given.session));
    TENON_TRY_ASSIGN(
        impl::LanguageModel model,
        impl::LanguageModel::open(runtime, path,
                                  {std::move(session), given.context_length, given.capacity}));
    *out = new tenon_generator(std::move(model));
    return {};
  });
}

void tenon_generator_release(tenon_generator* generator) { delete generator; }

tenon_status tenon_generator_tokenizer(const tenon_generator* generator, tenon_tokenizer** out,
                                       const tenon_sink* errors) {
  return impl::entry(errors, generator && out, [&]() -> Status {
    TENON_TRY(generator->model().codec);
    *out = new tenon_tokenizer{*generator->model().codec};
    return {};
  });
}

tenon_status tenon_generator_describe(const tenon_generator* generator, const tenon_sink* report,
                                      const tenon_sink* errors) {
  return impl::entry(errors, generator && report,
                     [&] { return impl::write_report(generator->model().describe(), report); });
}

tenon_status tenon_generator_start(tenon_generator* generator, const tenon_token_ids* prompt,
                                   const tenon_generation_options* options,
                                   const tenon_sink* errors) {
  return impl::entry(errors, generator && prompt, [&]() -> Status {
    TENON_TRY_ASSIGN(const auto ids, impl::view_of(prompt));
    return generator->start(ids, impl::copy_struct(options));
  });
}

tenon_status tenon_generator_next(tenon_generator* generator, const tenon_generated_token** out,
                                  const tenon_sink* errors) {
  return impl::entry(errors, generator && out, [&]() -> Status {
    TENON_TRY_ASSIGN(*out, generator->next());
    return {};
  });
}

tenon_status tenon_generator_score(tenon_generator* generator, const tenon_token_ids* ids,
                                   float* out, const tenon_sink* errors) {
  return impl::entry(errors, generator && ids, [&]() -> Status {
    TENON_TRY_ASSIGN(const auto tokens, impl::view_of(ids));
    if (!out && tokens.size() > 1) return tenon::invalid("a required argument is NULL");
    return generator->score(tokens, out);
  });
}

void tenon_generator_reset(tenon_generator* generator) {
  if (generator) generator->reset();
}

void tenon_generator_cancel(tenon_generator* generator) {
  if (generator) generator->cancel();
}

const tenon_signature* tenon_generator_signature(const tenon_generator* generator) {
  return generator ? tenon_session_signature(generator->model().decoder.session().get()) : nullptr;
}

tenon_status tenon_generator_explain(tenon_generator* generator, const tenon_sink* report,
                                     const tenon_sink* errors) {
  return impl::entry(errors, generator && report,
                     [&] { return impl::write_report(generator->explain(), report); });
}

tenon_status tenon_generator_set_observer(tenon_generator* generator,
                                          const tenon_observer* observer,
                                          const tenon_sink* errors) {
  return impl::entry(errors, generator != nullptr,
                     [&] { return generator->set_observer(observer); });
}
