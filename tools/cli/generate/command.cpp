// `tenon generate` and `tenon tokenize`.
#include <unistd.h>

#include <iostream>

#include "base/console.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "commands/commands.hpp"
#include "generate/prompt.hpp"
#include "generate/target.hpp"

namespace tenon::cli {
namespace {

/// On a terminal, control characters are escaped, so that a model cannot send it commands.
Status print_generated(std::string_view text) {
  static const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  if (!is_terminal) return print_result(text);
  std::string shown;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\n\t"), text.size());
    shown.append(printable(text.substr(0, end))).append(text.substr(end, 1));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return print_result(shown);
}

/// The next line of standard input that is not blank.
std::optional<std::string> read_message() {
  const bool is_terminal = isatty(STDIN_FILENO) != 0;
  for (std::string line;;) {
    if (is_terminal) std::cerr << "> ";
    if (!std::getline(std::cin, line)) break;
    if (line.ends_with('\r')) line.pop_back();
    if (!trim(line).empty()) return line;
  }
  if (is_terminal) std::cerr << '\n';
  return std::nullopt;
}

/// A cache that is no larger than needed saves a device's memory and time. It grows if it must.
uint64_t likely_capacity(size_t prompt_size, const GenerationOptions& options) {
  constexpr uint64_t step = 256;  // One more of these leaves room for a template and for padding.
  constexpr uint64_t most = 4096;
  return std::min(most, (prompt_size + options.max_tokens) / step * step + 2 * step);
}

class GenerateCommand {
 public:
  GenerateCommand(const Invocation& invocation, LanguageTarget target, GenerationOptions options)
      : invocation_(invocation), target_(std::move(target)), options_(options) {
    if (const auto& system = invocation.generate.system) messages_.push_back({"system", *system});
  }

  Status answer_ids(const TokenIds& prompt) {
    if (const Result<Tokenizer> tokenizer = target_.generator.tokenizer(); !tokenizer)
      notes_.push_back("there is no text, only ids: " + tokenizer.error().message());
    return answer(prompt);
  }

  Status answer_text(const std::string& text) {
    TENON_TRY_ASSIGN(const Tokenizer tokenizer, target_.generator.tokenizer());
    const GenerateFlags& flags = invocation_.generate;
    if (flags.chat) messages_.push_back({"user", text});
    TENON_TRY_ASSIGN(const TokenIds prompt,
                     flags.chat
                         ? tokenizer.encode_chat(messages_, flags.chat_variables.value_or(""))
                         : tokenizer.encode(text));
    TENON_TRY(answer(prompt));
    messages_.push_back({"assistant", text_at(turns_.back(), "text")});
    return {};
  }

  Status converse() {
    // A model that cannot chat should say so before the user has typed anything.
    TENON_TRY_ASSIGN(const Tokenizer tokenizer, target_.generator.tokenizer());
    std::vector<ChatMessage> trial = messages_;
    trial.push_back({"user", "Hello"});
    TENON_TRY(tokenizer.render_chat(trial, invocation_.generate.chat_variables.value_or("")));
    is_conversation_ = true;
    while (const std::optional<std::string> message = read_message()) {
      TENON_TRY(answer_text(*message));
      ++options_.seed;
    }
    return {};
  }

  /// Prints the notes, and returns what is left to print.
  Result<std::string> finish() {
    Json report = turns_.empty() ? Json::object() : turns_.back();
    report.update({{"model", target_.settings.model},
                   {"load_ms", target_.load_ms},
                   {"peak_rss_bytes", peak_resident_bytes()}});
    if (is_conversation_) report["turns"] = turns_;
    TENON_TRY_ASSIGN(const Strings slowness, target_.slowness_notes());
    for (const Strings& notes : {notes_, slowness})
      for (const std::string& note : notes) print_note(note);
    return invocation_.json ? json_text(report, -1) : "";
  }

 private:
  Status answer(const TokenIds& prompt) {
    Continuation result;
    if (options_.max_tokens > 0) {
      TENON_TRY_ASSIGN(result,
                       target_.continue_prompt(prompt, options_, [&](std::string_view text) {
                         return invocation_.json ? Status() : print_generated(text);
                       }));
    }
    if (!invocation_.json) TENON_TRY(print_result("\n"));
    note_ending(result);
    const char* finish = result.finish == TENON_FINISHED_AT_STOP_TOKEN   ? "stop_token"
                         : result.finish == TENON_FINISHED_AT_MAX_TOKENS ? "max_tokens"
                                                                         : "context_end";
    Json& turn = turns_.emplace_back(Json{{"text", result.text},
                                          {"prompt_ids", prompt},
                                          {"ids", result.ids},
                                          {"finish", finish},
                                          {"computed_prompt_tokens", result.computed_prompt_tokens},
                                          {"prefill_tokens_per_s", result.rates.prefill},
                                          {"decode_tokens_per_s", result.rates.decode}});
    if (options_.temperature > 0) turn["seed"] = options_.seed;
    return {};
  }

  void note_ending(const Continuation& result) const {
    if (result.finish == TENON_FINISHED_AT_CONTEXT_END)
      print_note(concat("stopped because the context of ",
                        target_.description.at("context_length").dump(), " tokens is full"));
    if (result.finish == TENON_FINISHED_AT_MAX_TOKENS && !invocation_.generate.max_tokens)
      print_note(concat("stopped after ", result.ids.size(), " tokens; --max-tokens allows more"));
    if (invocation_.verbose)
      print_message("info",
                    concat(counted(result.computed_prompt_tokens, "prompt token"), " at ",
                           with_decimals(result.rates.prefill, 1), " a second, then ",
                           result.ids.size(), " at ", with_decimals(result.rates.decode, 1)));
  }

  const Invocation& invocation_;
  LanguageTarget target_;
  GenerationOptions options_;
  std::vector<ChatMessage> messages_;
  bool is_conversation_ = false;
  Json turns_ = Json::array();
  Strings notes_;
};

}  // namespace

Result<std::string> generate(const Invocation& invocation) {
  const GenerateFlags& flags = invocation.generate;
  TENON_TRY_ASSIGN(Settings settings, settings_for(*invocation.target, invocation.flags));
  TENON_TRY_ASSIGN(const auto text, read_given_text(flags, "--prompt"));
  if (!text && !flags.ids_file && !flags.chat)
    return invalid("a prompt is needed; add --prompt TEXT, or --chat for a conversation");
  std::optional<TokenIds> ids;
  if (flags.ids_file) {
    TENON_TRY_ASSIGN(ids, read_token_ids(*flags.ids_file).context(*flags.ids_file));
  }
  TENON_TRY_ASSIGN(const GenerationOptions options, generation_options(flags));

  GeneratorOptions sizes{.context_length = flags.context_length.value_or(0)};
  if (ids || text) sizes.capacity = likely_capacity(ids ? ids->size() : text->size(), options);
  TENON_TRY_ASSIGN(LanguageTarget target,
                   LanguageTarget::open(std::move(settings), invocation.verbose, sizes));
  GenerateCommand command(invocation, std::move(target), options);
  TENON_TRY(ids    ? command.answer_ids(*ids)
            : text ? command.answer_text(*text)
                   : command.converse());
  return command.finish();
}

Result<std::string> tokenize(const Invocation& invocation) {
  TENON_TRY_ASSIGN(const auto text, read_given_text(invocation.generate, "--text"));
  if (!text) return invalid("a text is needed; add --text TEXT or --text-file FILE");
  Settings settings = invocation.flags;
  settings.model = *invocation.target;
  if (!settings.model.ends_with("tokenizer.json")) {
    TENON_TRY_ASSIGN(settings, settings_for(*invocation.target, invocation.flags));
  }
  settings.threads = 1;
  TENON_TRY_ASSIGN(const Runtime runtime, start_runtime(settings, invocation.verbose));
  TENON_TRY_ASSIGN(const Tokenizer tokenizer, Tokenizer::load(runtime, settings.model));
  TENON_TRY_ASSIGN(const TokenIds ids, tokenizer.encode(*text, false));
  if (invocation.json) return json_text({{"ids", ids}}, -1);
  std::string line;
  for (const int32_t id : ids) line += concat(line.empty() ? "" : " ", id);
  return line + '\n';
}

}  // namespace tenon::cli
