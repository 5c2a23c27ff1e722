// Finds a language model's files.
#pragma once

#include <filesystem>

#include "base/json.hpp"

namespace tenon::generate {

/// The folder of a model's tokenizer and settings. It remembers which files were read, so that a
/// bundle can carry them.
class ModelFolder {
 public:
  /// `target` is the folder, or a file in it or in its `onnx` folder.
  static Result<ModelFolder> of(const std::filesystem::path& target);

  const std::filesystem::path& path() const { return path_; }
  /// Whether the target is a folder, and not a file.
  bool is_target() const { return is_target_; }
  const std::vector<std::string>& files_read() const { return files_read_; }

  bool has(const std::string& name) const;
  Result<std::string> read_text(const std::string& name);
  /// Null if there is no such file.
  Result<Json> read_json(const std::string& name);

  /// The folder's models, from the smallest, or the one that genai_config.json names.
  Result<std::vector<std::string>> list_models();

 private:
  std::filesystem::path path_;
  bool is_target_ = false;
  std::vector<std::string> files_read_;
};

/// Looks at the file's contents.
bool is_gguf_file(const std::filesystem::path& path);

}  // namespace tenon::generate
