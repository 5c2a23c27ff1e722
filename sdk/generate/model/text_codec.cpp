#include "model/text_codec.hpp"

#include "tokenizer/tokenizer_gguf.hpp"
#include "tokenizer/tokenizer_json.hpp"

namespace tenon::generate {
namespace {

Error no_chat_template() {
  return fail(TENON_NOT_FOUND, "the model has no chat template; give it a plain prompt");
}

Result<std::string> template_source(ModelFolder& folder, const Json& config) {
  if (folder.has("chat_template.jinja")) return folder.read_text("chat_template.jinja");
  const Json& source = member(config, "chat_template");
  if (source.is_string()) return source.get<std::string>();
  for (const Json& named : source)
    if (member(named, "name") == "default" && member(named, "template").is_string())
      return named.at("template").get<std::string>();
  return no_chat_template();
}

/// Reads keys such as `bos_token`, each a string or an object with a `content`.
void add_special_tokens(const Json& config, ChatTemplate::SpecialTokens& tokens) {
  if (!config.is_object()) return;
  for (const auto& [name, value] : config.items())
    if (const Json& token = value.is_object() ? member(value, "content") : value;
        name.ends_with("_token") && token.is_string())
      tokens.emplace(name, token.get<std::string>());
}

TextCodec make_codec(Tokenizer tokenizer, const Result<std::string>& source,
                     const ChatTemplate::SpecialTokens& special_tokens) {
  const auto eos = special_tokens.find("eos_token");
  const auto eos_id = eos == special_tokens.end() ? std::nullopt : tokenizer.find(eos->second);
  if (!source) return {std::move(tokenizer), source.error(), eos_id};
  Result<ChatTemplate> chat_template = ChatTemplate::compile(*source, special_tokens);
  if (chat_template) {
    std::string own_text = *source;
    for (const auto& [name, token] : special_tokens) own_text += ' ' + token;
    tokenizer.reserve_tokens_in(own_text);
  }
  return {std::move(tokenizer), std::move(chat_template), eos_id};
}

void add_special_tokens(const Model& gguf, const Tokenizer& tokenizer,
                        ChatTemplate::SpecialTokens& tokens) {
  for (const auto& [role, name] :
       {std::pair("bos", "bos_token"), std::pair("eos", "eos_token"),
        std::pair("unknown", "unk_token"), std::pair("padding", "pad_token")})
    if (const auto id = gguf_token_id(gguf, role)) tokens.emplace(name, tokenizer.token(*id));
}

Result<std::string> template_source(const Model& gguf) {
  std::string source(gguf.metadata("tokenizer.chat_template").text());
  if (source.empty()) return no_chat_template();
  return source;
}

/// `gguf`, which may be null, supplies the template and special tokens that the folder lacks.
Result<TextCodec> codec_of_folder(ModelFolder& folder, const std::string& file, const Model* gguf) {
  if (!folder.has(file))
    return fail(TENON_NOT_FOUND, folder.path().native(), " has no ", file,
                "; copy the model's own there");
  TENON_TRY_ASSIGN(const std::string text, folder.read_text(file));
  TENON_TRY_ASSIGN(Tokenizer tokenizer,
                   read_tokenizer_json(text).context((folder.path() / file).native()));
  TENON_TRY_ASSIGN(const Json config, folder.read_json("tokenizer_config.json"));
  TENON_TRY_ASSIGN(const Json token_map, folder.read_json("special_tokens_map.json"));
  ChatTemplate::SpecialTokens special_tokens;
  add_special_tokens(config, special_tokens);
  add_special_tokens(token_map, special_tokens);
  Result<std::string> source = template_source(folder, config);
  if (gguf) {
    add_special_tokens(*gguf, tokenizer, special_tokens);
    if (!source && source.error().code() == TENON_NOT_FOUND) source = template_source(*gguf);
  }
  return make_codec(std::move(tokenizer), source, special_tokens);
}

Result<TextCodec> codec_of_gguf(const Model& gguf) {
  TENON_TRY_ASSIGN(Tokenizer tokenizer, read_gguf_tokenizer(gguf));
  ChatTemplate::SpecialTokens special_tokens;
  add_special_tokens(gguf, tokenizer, special_tokens);
  return make_codec(std::move(tokenizer), template_source(gguf), special_tokens);
}

}  // namespace

Result<TextCodec> TextCodec::of_model(ModelFolder& folder, const std::string& file,
                                      const Model* gguf) {
  if (gguf && !(folder.is_target() && folder.has("tokenizer.json")))
    return codec_of_gguf(*gguf).context(file);
  return codec_of_folder(folder, "tokenizer.json", gguf);
}

Result<TextCodec> TextCodec::load(tenon_runtime* runtime, const std::string& target) {
  TENON_TRY_ASSIGN(ModelFolder folder, ModelFolder::of(target));
  std::vector<std::string> files{target};
  if (folder.is_target()) {
    const auto models = folder.list_models();
    files = models ? *models : std::vector<std::string>();
  } else if (target.ends_with(".json")) {
    return codec_of_folder(folder, std::filesystem::path(target).filename(), nullptr);
  }
  // As for a generator, a file that cannot be loaded is passed over.
  std::optional<Error> refusal;
  for (const std::string& file : files) {
    if (!is_gguf_file(file) && !file.ends_with(".gguf")) return of_model(folder, file, nullptr);
    const Result<Model> model = load_model(runtime, file);
    if (model) return of_model(folder, file, &*model);
    if (!refusal) refusal = model.error();
  }
  if (refusal && !(folder.is_target() && folder.has("tokenizer.json"))) return *refusal;
  return of_model(folder, target, nullptr);
}

Result<Text> TextCodec::render_chat(Span<const Message> messages,
                                    std::string_view variables) const {
  TENON_TRY(chat_template);
  return chat_template->render(messages, variables);
}

Result<Model> load_model(tenon_runtime* runtime, const std::string& path) {
  return detail::create<Model, tenon_model>(tenon_model_load, runtime, path.c_str(), nullptr);
}

}  // namespace tenon::generate
