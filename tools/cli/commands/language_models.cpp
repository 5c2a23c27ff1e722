// Decides whether `bench`, `explain` and `bundle` treat their target as a language model.
#include <algorithm>
#include <filesystem>

#include "base/files.hpp"
#include "commands/commands.hpp"

namespace tenon::cli {
namespace {

bool has_language_model_files(const std::filesystem::path& folder) {
  const auto has = [&folder](const char* name) { return exists((folder / name).native()); };
  return has("genai_config.json") || has("tokenizer.json");
}

bool holds_model(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::ranges::any_of(std::filesystem::directory_iterator(folder, ignored),
                             [](const auto& file) {
                               const std::filesystem::path extension = file.path().extension();
                               return extension == ".gguf" || extension == ".onnx";
                             });
}

}  // namespace

std::optional<Result<std::string>> as_language_model(const Invocation& invocation,
                                                     const Settings& settings) {
  if (settings.inputs || settings.shapes || settings.feed || settings.signature ||
      settings.stream || settings.train)
    return std::nullopt;
  const std::filesystem::path target = settings.model;
  if (std::error_code ignored; is_directory(target, ignored)) {
    // No other model is given as a folder.
    if (!has_language_model_files(target) && !holds_model(target) && !holds_model(target / "onnx"))
      return std::nullopt;
    return language_model_command(invocation, settings);
  }
  const std::filesystem::path folder = target.parent_path();
  if (peek(settings.model, 4) != "GGUF" && !has_language_model_files(folder) &&
      !has_language_model_files(folder / ".."))
    return std::nullopt;
  // Encoders and other models have the same files beside them.
  Result<std::string> result = language_model_command(invocation, settings);
  if (!result && result.error().code() == TENON_UNSUPPORTED) return std::nullopt;
  return result;
}

}  // namespace tenon::cli
