#pragma once

#include "options/arguments.hpp"
#include "reports/json.hpp"

namespace tenon::cli {

struct BundleContents {
  Settings settings;
  Json plan;              ///< The library's report, from a trial that loaded every plugin needed.
  Strings other_files{};  ///< To go beside the model, such as its tokenizer.
  std::vector<std::pair<std::string, std::string>> input_files{};  ///< By the input's name.
  Strings programs{"tenon"};
  /// How to run the bundle.
  std::string command = "run";
  std::string flags = "--input FILE";
  bool names_folder = false;  ///< The config names the model's folder, and not its file.
};

/// Writes the folder, with the plugins that `runtime` has loaded, and returns the text to print.
Result<std::string> write_bundle(const Invocation& invocation, const Runtime& runtime,
                                 BundleContents contents);

}  // namespace tenon::cli
