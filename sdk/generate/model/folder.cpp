#include "model/folder.hpp"

#include <algorithm>
#include <fstream>

namespace tenon::generate {
namespace {

namespace fs = std::filesystem;

/// The regular files of a folder, which need not exist.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
    if (entry.is_regular_file(ignored)) files.push_back(entry.path());
  return files;
}

/// Counts external weights too, which exporters name like model.onnx_data and model.onnx.data.
uintmax_t size_with_weights(const fs::path& model, const std::vector<fs::path>& files) {
  uintmax_t size = 0;
  std::error_code ignored;
  for (const fs::path& file : files)
    if (file.native().starts_with(model.native())) size += fs::file_size(file, ignored);
  return size;
}

/// Older exports have a model for the prompt and one for later tokens, beside their merger.
bool is_half_of_decoder(const fs::path& model) {
  const std::string name = model.filename();
  return name.starts_with("decoder_") && !name.starts_with("decoder_model_merged");
}

}  // namespace

Result<ModelFolder> ModelFolder::of(const fs::path& target) {
  std::error_code error;
  if (!fs::exists(fs::status(target, error)))
    return fail(TENON_NOT_FOUND, target.native(), ": ", error.message());
  ModelFolder folder;
  folder.is_target_ = fs::is_directory(target, error);
  folder.path_ = folder.is_target_ ? target : target.parent_path();
  if (folder.path_.empty()) folder.path_ = ".";
  if (!folder.has("tokenizer.json") &&
      fs::equivalent(folder.path_, folder.path_ / "../onnx", error))
    folder.path_ = (folder.path_ / "..").lexically_normal();
  return folder;
}

bool ModelFolder::has(const std::string& name) const {
  std::error_code ignored;
  return fs::is_regular_file(path_ / name, ignored);
}

Result<std::string> ModelFolder::read_text(const std::string& name) {
  constexpr uintmax_t max_bytes = uintmax_t{1} << 28U;
  const std::string path = (path_ / name).lexically_normal();
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) return fail(TENON_NOT_FOUND, path, ": ", error.message());
  if (size > max_bytes) return invalid(path, " is over ", max_bytes, " bytes");
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text)))
    return invalid("cannot read ", path, ": ", std::generic_category().message(errno));
  if (text.starts_with("version https://git-lfs"))
    return invalid(path, " is a Git LFS pointer; fetch it with 'git lfs pull'");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (std::ranges::count(files_read_, path) == 0) files_read_.push_back(path);
  return text;
}

Result<Json> ModelFolder::read_json(const std::string& name) {
  if (!has(name)) return Json();
  TENON_TRY_ASSIGN(const std::string text, read_text(name));
  return parse_json(text).context((path_ / name).native());
}

Result<std::vector<std::string>> ModelFolder::list_models() {
  TENON_TRY_ASSIGN(const Json genai, read_json("genai_config.json"));
  if (const Json& name = member(member(member(genai, "model"), "decoder"), "filename");
      name.is_string())
    return std::vector<std::string>{path_ / name.get<std::string>()};

  std::vector<fs::path> files = files_in(path_);
  std::ranges::move(files_in(path_ / "onnx"), std::back_inserter(files));
  std::vector<std::tuple<bool, uintmax_t, std::string>> ranked;
  for (const fs::path& file : files)
    if (file.extension() == ".onnx" || file.extension() == ".gguf")
      ranked.emplace_back(is_half_of_decoder(file), size_with_weights(file, files), file);
  std::ranges::sort(ranked);
  std::vector<std::string> models(ranked.size());
  std::ranges::transform(ranked, models.begin(), [](auto& model) { return std::get<2>(model); });
  if (!models.empty()) return models;
  const bool has_weights = has("model.safetensors") || has("model.safetensors.index.json");
  return fail(TENON_NOT_FOUND, path_.native(), " has no .onnx or .gguf model",
              has_weights ? "; export its safetensors to one of those formats" : "");
}

bool is_gguf_file(const fs::path& path) {
  std::error_code ignored;
  std::string magic(4, '\0');
  return fs::is_regular_file(path, ignored) &&
         std::ifstream(path, std::ios::binary).read(magic.data(), 4) && magic == "GGUF";
}

}  // namespace tenon::generate
