// `tenon generate` and `tenon tokenize`.
#include <unistd.h>

#include "base/console.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "commands/commands.hpp"
#include "generate/message_reader.hpp"
#include "generate/prompt.hpp"
#include "generate/target.hpp"
#include "reports/json_reports.hpp"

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
    if (!flags.chat) {
      TENON_TRY_ASSIGN(const TokenIds prompt, tokenizer.encode(text));
      return answer(prompt);
    }
    std::vector<ChatMessage> messages = messages_;
    messages.push_back({"user", text});
    TENON_TRY_ASSIGN(const TokenIds prompt,
                     tokenizer.encode_chat(messages, flags.chat_variables.value_or("")));
    if (const size_t most = target_.description.at("context_length");
        !turns_.empty() && prompt.size() > most)
      return invalid("the conversation, with its history, no longer fits: it has ", prompt.size(),
                     " tokens, but the context holds only ", most,
                     "; send a shorter message, or start a new conversation");
    TENON_TRY(answer(prompt));
    messages.push_back({"assistant", text_at(turns_.back(), "text")});
    messages_ = std::move(messages);
    return {};
  }

  Status converse() {
    // A model that cannot chat should say so before the user has typed anything.
    TENON_TRY_ASSIGN(const Tokenizer tokenizer, target_.generator.tokenizer());
    std::vector<ChatMessage> trial = messages_;
    trial.push_back({"user", "Hello"});
    TENON_TRY(tokenizer.render_chat(trial, invocation_.generate.chat_variables.value_or("")));
    is_conversation_ = true;
    for (MessageReader reader; const auto message = reader.next();) {
      const Status answered = *message ? answer_text(**message) : Status(message->error());
      if (answered) {
        ++options_.seed;
        continue;
      }
      const Error error = answered.context("line ", reader.line_number()).error();
      if (!reader.is_interactive() || error.code() != TENON_INVALID) {
        if (turns_.empty()) return error;
        failure_ = error;
        break;
      }
      print_message("error", error.message());
    }
    return {};
  }

  /// Prints the notes, and returns what is left to print.
  Result<Verdict> finish() {
    Json report = turns_.empty() ? Json::object() : turns_.back();
    report.update({{"model", target_.settings.model},
                   {"load_ms", target_.load_ms},
                   {"peak_rss_bytes", peak_resident_bytes()}});
    if (is_conversation_) report["turns"] = turns_;
    if (failure_) {
      report.update(Json::parse(to_json(*failure_)));
      return Verdict{.text = invocation_.json ? json_text(report, -1) : "", .failure = failure_};
    }
    TENON_TRY_ASSIGN(const Strings slowness, target_.slowness_notes());
    for (const Strings& notes : {notes_, slowness})
      for (const std::string& note : notes) print_note(note);
    return Verdict{invocation_.json ? json_text(report, -1) : ""};
  }

 private:
  Status answer(const TokenIds& prompt) {
    Continuation result;
    if (options_.max_tokens > 0) {
      TENON_TRY_ASSIGN(result,
                       target_.continue_prompt(prompt, options_, [&](std::string_view text) {
                         return invocation_.json ? Status() : print_generated(text);
                       }));
    } else {
      GenerationOptions checked = options_;
      checked.max_tokens = 1;  // To the library, 0 is no limit.
      TENON_TRY(target_.generator.start(prompt, checked));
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
  std::optional<Error> failure_;  ///< What ended a conversation after some turns.
};

}  // namespace

Result<Verdict> generate(const Invocation& invocation) {
  const GenerateFlags& flags = invocation.generate;
  TENON_TRY_ASSIGN(Settings settings, settings_for(*invocation.target, invocation.flags));
  std::optional<std::string> text;
  std::optional<TokenIds> ids;
  if (flags.ids_file) {
    TENON_TRY_ASSIGN(ids, read_token_ids(*flags.ids_file).context(*flags.ids_file));
  } else {
    TENON_TRY_ASSIGN(text, read_given_text(flags, "--prompt"));
  }
  if (!text && !ids && !flags.chat)
    return invalid("a prompt is needed; add --prompt TEXT, or --chat for a conversation");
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
