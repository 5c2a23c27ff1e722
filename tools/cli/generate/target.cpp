#include "generate/target.hpp"

#include "base/console.hpp"

namespace tenon::cli {
namespace {

void note_choice(const Json& description) {
  for (const Json& refused : description.at("refused"))
    print_note(
        concat("passing over ", text_at(refused, "model"), ": ", text_at(refused, "reason")));
  if (const size_t count = description.at("model_count"); count > 1)
    print_note(concat("running ", text_at(description, "model"), ", the smallest of ", count,
                      " models that the backends take; name another's file to run it"));
}

double per_second(size_t count, double ms) {
  return count == 0 ? 0 : 1000 * static_cast<double>(count) / ms;
}

}  // namespace

Result<LanguageTarget> LanguageTarget::open(Settings settings, bool verbose,
                                            GeneratorOptions options) {
  options.session = placement_options(settings);
  options.session.time_limit_ms = settings.time_limit_ms.value_or(0);
  const Stopwatch loading;
  Result<Runtime> runtime = start_runtime(settings, verbose);
  Result<Generator> generator =
      runtime ? Generator::create(*runtime, settings.model, options) : runtime.error();
  if (!generator) return in_config(generator.error(), settings);
  const double load_ms = loading.milliseconds();
  TENON_TRY_ASSIGN(const std::string described, generator->describe());
  Json description = Json::parse(described);
  note_choice(description);
  settings.model = text_at(description, "model");
  return LanguageTarget{std::move(settings), *std::move(runtime), *std::move(generator),
                        std::move(description), load_ms};
}

Result<Continuation> LanguageTarget::continue_prompt(
    const TokenIds& prompt, const GenerationOptions& options,
    const std::function<Status(std::string_view)>& on_text) {
  TENON_TRY(generator.start(prompt, options));
  Continuation result;
  double prefill_ms = 0;
  double decode_ms = 0;
  for (result.finish = TENON_NOT_FINISHED; result.finish == TENON_NOT_FINISHED;) {
    const Stopwatch step;
    TENON_TRY_ASSIGN(const GeneratedToken token, generator.next());
    (result.ids.empty() ? prefill_ms : decode_ms) += step.milliseconds();
    if (result.ids.empty()) result.computed_prompt_tokens = token.computed_tokens;
    result.ids.push_back(token.id);
    result.text += token.text;
    result.finish = token.finish;
    if (on_text) TENON_TRY(on_text(token.text));
  }
  result.rates = {per_second(result.computed_prompt_tokens, prefill_ms),
                  per_second(result.ids.size() - 1, decode_ms)};
  return result;
}

Result<Strings> LanguageTarget::slowness_notes() {
  Strings notes;
  if (description.at("cache") == "none")
    notes.emplace_back("the model has no key-value cache, so each token computes all before it");
  if (description.at("cache") == "fed_back")
    notes.push_back(concat("decoding is slow, as the cache cannot be kept in place: ",
                           text_at(description, "cache_reason")));
  generator.reset();  // A full context has no room for the step that is planned.
  TENON_TRY_ASSIGN(const std::string plan, generator.explain());
  add_fallback_note(plan, notes);
  return notes;
}

}  // namespace tenon::cli
