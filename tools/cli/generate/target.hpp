// A language model, set up from the config and the flags.
#pragma once

#include <tenon/cpp/generate.hpp>

#include "reports/json.hpp"
#include "reports/results.hpp"
#include "workload/workload.hpp"

namespace tenon::cli {

/// The tokens that continue one prompt.
struct Continuation {
  TokenIds ids;
  std::string text;
  tenon_finish_reason finish = TENON_FINISHED_AT_MAX_TOKENS;
  size_t computed_prompt_tokens = 0;  ///< The others were in the cache.
  TokenRates rates;
};

struct LanguageTarget {
  Settings settings;  ///< Its model is the file that runs.
  Runtime runtime;
  Generator generator;
  Json description;  ///< From Generator::describe.
  double load_ms;

  /// Says which model runs, if there was a choice.
  static Result<LanguageTarget> open(Settings settings, bool verbose,
                                     GeneratorOptions options = {});

  /// Calls `on_text`, if it is given, with each token's text.
  Result<Continuation> continue_prompt(const TokenIds& prompt, const GenerationOptions& options,
                                       const std::function<Status(std::string_view)>& on_text = {});

  /// Notes on what makes the model run more slowly than it could.
  Result<Strings> slowness_notes();
};

}  // namespace tenon::cli
