// `bench`, `explain` and `bundle` for a language model.
#include <algorithm>

#include "base/console.hpp"
#include "base/files.hpp"
#include "bundle/command.hpp"
#include "commands/bench.hpp"
#include "commands/commands.hpp"
#include "generate/target.hpp"
#include "reports/explain_report.hpp"

namespace tenon::cli {
namespace {

constexpr size_t bench_prompt_tokens = 128;
constexpr size_t bench_decoding_steps = 32;

Status check_destination(const std::optional<std::string>& path, const LanguageTarget& target) {
  return path ? check_output_file(*path, target.settings, target.description.at("files"))
              : Status();
}

/// The median of the last `count` values.
double median_of_last(const std::vector<TokenRates>& rates, size_t count,
                      double TokenRates::* rate) {
  std::vector<double> values;
  for (size_t at = rates.size() - count; at < rates.size(); ++at) values.push_back(rates[at].*rate);
  std::ranges::sort(values);
  return quantile(values, 0.5);
}

Result<std::string> bench_language_model(const Invocation& invocation, LanguageTarget& target) {
  TENON_TRY(check_destination(invocation.trace, target));
  const size_t context_length = target.description.at("context_length");
  const size_t vocabulary_size =
      std::max<size_t>(target.description.at("vocabulary_size").get<size_t>(), 1);
  TokenIds prompt(std::min(bench_prompt_tokens, (context_length + 1) / 2));
  for (size_t at = 0; at < prompt.size(); ++at)
    prompt[at] = static_cast<int32_t>((at + 1) * 7919 % vocabulary_size);
  const GenerationOptions options{.max_tokens = bench_decoding_steps + 1,
                                  .ignore_stop_tokens = true};
  std::vector<TokenRates> rates;
  size_t steps = 0;
  const auto run = [&]() -> Status {
    target.generator.reset();
    TENON_TRY_ASSIGN(const Continuation result, target.continue_prompt(prompt, options));
    rates.push_back(result.rates);
    steps = result.ids.size() - 1;
    return {};
  };
  TENON_TRY_ASSIGN(BenchResult result, measure_runs(run, invocation.runs));
  result.load_ms = target.load_ms;
  result.token_rates = {median_of_last(rates, result.runs, &TokenRates::prefill),
                        median_of_last(rates, result.runs, &TokenRates::decode)};
  TENON_TRY_ASSIGN(Strings notes, target.slowness_notes());
  notes.push_back(concat("a run is a prompt of ", counted(prompt.size(), "token"), " and ",
                         counted(steps, "step"), " of decoding"));
  const auto record_run = [&](Recording& into) { return into.record(target.generator, run); };
  return bench_report(invocation, target.settings, std::move(result), record_run, notes);
}

Result<std::string> explain_language_model(const Invocation& invocation, LanguageTarget& target) {
  TENON_TRY(check_destination(invocation.output, target));
  TENON_TRY_ASSIGN(const std::string plan, target.generator.explain());
  const Signature signature = target.generator.signature();
  const Json ports{{"inputs", ports_json(signature.inputs(), signature.inputs())},
                   {"outputs", ports_json(signature.outputs(), signature.outputs())},
                   {"state", ports_json(signature.states(), signature.states())},
                   {"language_model", target.description}};
  TENON_TRY_ASSIGN(std::string report,
                   explain_report(invocation, target.settings, ports, Json::parse(plan)));
  print_note("this is the plan for decoding one token");
  return report;
}

Result<std::string> bundle_language_model(const Invocation& invocation, LanguageTarget& target) {
  TENON_TRY(target.generator.tokenizer());
  TENON_TRY_ASSIGN(const std::string plan, target.generator.explain());
  BundleContents contents{target.settings, Json::parse(plan), target.description.at("files")};
  contents.programs.emplace_back("tenon-generate");
  // A GGUF file that is named itself ignores the tokenizer.json beside it.
  contents.names_folder = peek(target.settings.model, 4) == "GGUF" && !contents.other_files.empty();
  contents.command = "generate";
  contents.flags = "--prompt TEXT";
  return write_bundle(invocation, target.runtime, std::move(contents));
}

}  // namespace

Result<std::string> language_model_command(const Invocation& invocation, const Settings& settings) {
  constexpr uint64_t capacity = 256;  // Holds a run of `bench`.
  TENON_TRY_ASSIGN(LanguageTarget target,
                   LanguageTarget::open(settings, invocation.verbose, {.capacity = capacity}));
  // A file with no cache may be an encoder, which has the same inputs and outputs.
  if (target.description.at("cache") == "none" && target.settings.model == settings.model)
    return unsupported(settings.model, " has no key-value cache");
  if (invocation.command == "bench") return bench_language_model(invocation, target);
  if (invocation.command == "explain") return explain_language_model(invocation, target);
  return bundle_language_model(invocation, target);
}

}  // namespace tenon::cli
