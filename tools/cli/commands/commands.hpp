// The subcommands. Each returns the text to print on standard output.
#pragma once

#include "options/arguments.hpp"

namespace tenon::cli {

/// The result of a command that checks something. The exit status is 1 unless `holds`.
struct Verdict {
  std::string text;
  bool holds = true;
  /// What stopped a command that has results all the same. Under --json, `text` must report it.
  std::optional<Error> failure{};
};

Result<std::string> run(const Invocation& invocation);
Result<std::string> bench(const Invocation& invocation);
Result<std::string> explain(const Invocation& invocation);
Result<std::string> profile(const Invocation& invocation);
Result<std::string> plugins(const Invocation& invocation);
Result<std::string> new_plugin(const Invocation& invocation);
Result<std::string> bundle(const Invocation& invocation);
Result<Verdict> compare(const Invocation& invocation);

// To stay small, `tenon` links stubs for these, which exec `tenon-train`, `tenon-conform` or
// `tenon-generate`. Those are the same program with the real implementations linked in.
bool links_training();
Result<std::string> train(const Invocation& invocation);
Result<std::string> explain_training(const Invocation& invocation, const Settings& settings);
Result<Verdict> check_conformance(const Invocation& invocation);
Result<Verdict> generate(const Invocation& invocation);
Result<std::string> tokenize(const Invocation& invocation);
/// `bench`, `explain` or `bundle`, as the invocation says, for a language model.
Result<std::string> language_model_command(const Invocation& invocation, const Settings& settings);

/// Calls `language_model_command` if the target is a language model and is not given tensors to
/// run on. Returns nullopt if it should be treated as any other model.
std::optional<Result<std::string>> as_language_model(const Invocation& invocation,
                                                     const Settings& settings);

}  // namespace tenon::cli
