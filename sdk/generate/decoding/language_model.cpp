#include "decoding/language_model.hpp"

namespace tenon::generate {
namespace {

constexpr size_t default_length = 4096;

Result<std::shared_ptr<const TextCodec>> shared(Result<TextCodec> codec) {
  TENON_TRY(codec);
  return std::make_shared<const TextCodec>(*std::move(codec));
}

Result<size_t> context_length_for(size_t own, size_t asked) {
  const size_t most = own == 0 ? INT32_MAX : own;
  if (asked > most) return invalid("a context of ", asked, " tokens is over its limit of ", most);
  return asked > 0 ? asked : own > 0 ? own : default_length;
}

/// `folder` is a copy, so that it lists only the files that this model reads.
Result<LanguageModel> open_model_file(tenon_runtime* runtime, const std::string& file,
                                      ModelFolder folder, const LanguageModelOptions& options) {
  TENON_TRY_ASSIGN(Model model, load_model(runtime, file));
  const bool is_gguf = is_gguf_file(file);
  auto codec = shared(TextCodec::of_model(folder, file, is_gguf ? &model : nullptr));
  const TextCodec* text = codec ? codec->get() : nullptr;
  TENON_TRY_ASSIGN(ModelConfig config,
                   is_gguf ? ModelConfig::from_gguf(model, text ? &text->tokenizer : nullptr)
                           : ModelConfig::from_folder(folder));
  if (config.stop_tokens.empty() && text && text->eos) config.stop_tokens = {*text->eos};
  TENON_TRY_ASSIGN(config.context_length,
                   context_length_for(config.context_length, options.context_length).context(file));
  TENON_TRY_ASSIGN(DecoderPorts ports, DecoderPorts::find(model.signature(), config).context(file));
  const size_t capacity =
      std::min(config.context_length, options.capacity > 0 ? options.capacity : default_length);
  TENON_TRY_ASSIGN(Decoder decoder, Decoder::create(model, ports, options.session, capacity));
  return LanguageModel{file,
                       std::move(model),
                       std::move(config),
                       std::move(ports),
                       options.session,
                       std::move(decoder),
                       std::move(codec),
                       folder.files_read()};
}

/// The message, without the file's path before it.
std::string reason_for(const LanguageModel::Refusal& refusal) {
  const std::string prefix = refusal.file + ": ";
  const std::string& message = refusal.error.message();
  return message.substr(message.starts_with(prefix) ? prefix.size() : 0);
}

Error no_model_runs(const std::string& folder, const std::vector<LanguageModel::Refusal>& refused) {
  const Error& first = refused.front().error;
  const auto is_same = [&](const auto& other) { return other.error.message() == first.message(); };
  if (std::ranges::all_of(refused, is_same)) return first;
  std::string message = concat("none of the ", refused.size(), " models in ", folder, " can run:");
  for (const LanguageModel::Refusal& refusal : refused)
    message += concat("\n  ", refusal.file, ": ", reason_for(refusal));
  return {first.code(), message};
}

}  // namespace

Result<LanguageModel> LanguageModel::open(tenon_runtime* runtime, const std::string& target,
                                          const LanguageModelOptions& options) {
  TENON_TRY_ASSIGN(ModelFolder folder, ModelFolder::of(target));
  if (!folder.is_target()) return open_model_file(runtime, target, folder, options);
  TENON_TRY_ASSIGN(const std::vector<std::string> files, folder.list_models());
  std::vector<Refusal> refused;
  for (const std::string& file : files) {
    Result<LanguageModel> opened = open_model_file(runtime, file, folder, options);
    if (opened) {
      opened->model_count = files.size();
      opened->refused = std::move(refused);
      return opened;
    }
    if (opened.error().code() == TENON_OUT_OF_MEMORY) return opened;
    refused.push_back({file, opened.error()});
  }
  return no_model_runs(target, refused);
}

Result<Decoder> LanguageModel::larger_decoder(size_t length) const {
  const size_t capacity = std::min(config.context_length, std::max(length, 4 * decoder.capacity()));
  return Decoder::create(model, ports, session_options, capacity);
}

std::string LanguageModel::describe() const {
  static constexpr const char* cache_names[] = {"in_place", "fed_back", "none"};
  Json report{{"model", file},
              {"model_count", model_count},
              {"refused", Json::array()},
              {"files", other_files},
              {"context_length", config.context_length},
              {"vocabulary_size", ports.vocabulary_size},
              {"stop_tokens", config.stop_tokens},
              {"cache", cache_names[static_cast<size_t>(decoder.cache())]}};
  for (const Refusal& refusal : refused)
    report["refused"].push_back({{"model", refusal.file}, {"reason", reason_for(refusal)}});
  if (decoder.cache() == Decoder::Cache::fed_back)
    report["cache_reason"] = decoder.fallback_reason();
  return report.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace tenon::generate
