#include <algorithm>
#include <filesystem>
#include <map>

#include "base/file_set.hpp"
#include "base/files.hpp"
#include "commands/commands.hpp"
#include "reports/json_reports.hpp"
#include "templates/files.hpp"

namespace tenon::cli {
namespace {

struct Language {
  std::string_view name;  ///< Also the name of its folder in sdk/templates.
  std::string_view standard;
  std::string_view source;
};

constexpr Language languages[] = {
    {"c", "c11", "backend.c"}, {"cpp", "c++17", "backend.cpp"}, {"rust", "", "src/lib.rs"}};

// The name must be valid for a file, a library and a Rust crate.
Status check_name(const std::string& name) {
  const auto is_letter = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  const auto is_allowed = [&](char letter) {
    return is_letter(letter) || (letter >= '0' && letter <= '9') || letter == '-' || letter == '_';
  };
  if (name.empty() || !is_letter(name[0]) || !std::ranges::all_of(name, is_allowed))
    return invalid("the name '", printable(name),
                   "' must start with a letter, and have only a to z, digits, '-' and '_'");
  for (const std::string_view own : {"cpu", "gguf", "onnx", "opencl", "reference", "tflite"})
    if (name == own)
      return invalid("tenon has a plugin '", name, "', which installing this one would replace");
  return {};
}

std::string fill_template(std::string_view pattern, const std::string& name,
                          const Language& language) {
  std::string library = name;
  std::ranges::replace(library, '-', '_');
  const std::pair<std::string_view, std::string_view> fields[] = {
      {"{{name}}", name},
      {"{{library}}", library},
      {"{{language}}", language.name},
      {"{{standard}}", language.standard},
      {"{{source}}", language.source}};
  std::string text(pattern);
  for (const auto& [field, value] : fields)
    for (size_t at = text.find(field); at != std::string::npos; at = text.find(field, at))
      text.replace(at, field.size(), value);
  return text;
}

// Returns a template's path in the new project, or "" if it belongs to another language.
std::string project_path_of(std::string_view file, const std::string& name,
                            const Language& language) {
  if (file == "manifest.json") return name + ".plugin.json";
  if (file.ends_with(".in")) file.remove_suffix(3);
  const size_t slash = file.find('/');
  if (slash == std::string_view::npos) return std::string(file);
  return std::string(file.substr(0, slash) == language.name ? file.substr(slash + 1) : "");
}

}  // namespace

Result<std::string> new_plugin(const Invocation& invocation) {
  const std::string name = invocation.target.value_or("");
  const std::string folder = invocation.output_dir.value_or(name);
  TENON_TRY(check_name(name));
  TENON_TRY_ASSIGN(const Language* language,
                   find_named(languages, invocation.language.value_or("cpp"), "language"));
  TENON_TRY(check_empty_or_absent(folder));

  std::map<std::string, std::string_view> chosen;
  for (const auto& [file, text] : templates::files)
    chosen[project_path_of(file, name, *language)] = text;
  chosen.erase("");
  Strings written;
  FileSet project;
  for (const auto& [place, text] : chosen) {
    const std::string& path = written.emplace_back(join_path(folder, place));
    TENON_TRY(project.add_folder(std::filesystem::path(path).parent_path()));
    TENON_TRY(project.add(path, {fill_template(text, name, *language)}));
  }
  TENON_TRY(project.publish());
  if (invocation.json) return files_to_json(written);
  return concat("Wrote the backend '", name, "':\n  ", join(written, "\n  "),
                "\nIts README.md says how to build and install it.\n");
}

}  // namespace tenon::cli
