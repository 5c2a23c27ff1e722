#pragma once

#include "options/settings.hpp"

namespace tenon::cli {

/// The flags of `generate` and `tokenize`.
struct GenerateFlags {
  std::optional<std::string> text;
  std::optional<std::string> text_file;
  std::optional<std::string> ids_file;
  bool chat = false;
  std::optional<std::string> system;
  std::optional<std::string> chat_variables;
  std::optional<uint32_t> max_tokens;
  std::optional<uint32_t> context_length;
  bool ignore_eos = false;
  std::optional<double> temperature;
  std::optional<uint32_t> top_k;
  std::optional<double> top_p;
  std::optional<double> repetition_penalty;
  std::optional<uint64_t> seed;
};

struct Invocation {
  std::string command{};  ///< Such as "run". Empty if there is only `text` to print.
  Strings arguments{};    ///< As they were given.
  std::string text;       ///< The help or the version.
  std::optional<std::string> target;
  Settings flags;
  bool json = false;
  bool verbose = false;
  bool resume = false;
  bool lists_operators = false;
  std::optional<std::string> output_dir;
  std::optional<std::string> output;  ///< A cost table, the HTML of `explain`, or JUnit XML.
  std::optional<std::string> trace;
  std::optional<std::string> language;
  std::optional<uint32_t> runs;
  std::optional<Strings> against;
  std::optional<double> tolerance;
  std::optional<uint32_t> steps;
  std::optional<uint32_t> timeout;
  std::optional<std::string> check;
  Strings cases{};
  Strings operators{};
  Strings extra_plugins{};
  GenerateFlags generate{};
};

/// `arguments` does not include the program's name.
Result<Invocation> parse_arguments(Strings arguments);

}  // namespace tenon::cli
