#include <algorithm>
#include <csignal>

#include "base/console.hpp"
#include "base/interruption.hpp"
#include "commands/commands.hpp"
#include "reports/json_reports.hpp"

namespace tenon::cli {
namespace {

constexpr int exit_check_failed = 1;
constexpr int exit_refused = 2;
constexpr int exit_failed = 3;
constexpr int exit_interrupted = 128;  // Plus the signal's number, as in a shell.

int exit_status(tenon_status code) {
  if (code == TENON_CANCELLED && interruption() != 0) return exit_interrupted + interruption();
  const bool refused =
      code == TENON_UNSUPPORTED || code == TENON_INVALID || code == TENON_NOT_FOUND;
  return refused ? exit_refused : exit_failed;
}

Result<Verdict> execute(const Strings& arguments) try {
  TENON_TRY_ASSIGN(const Invocation invocation, parse_arguments(arguments));
  if (invocation.command.empty()) return Verdict{invocation.text};
  if (invocation.command == "compare") return compare(invocation);
  if (invocation.command == "generate") return generate(invocation);
  if (invocation.command == "conform") return check_conformance(invocation);
  const std::map<std::string_view, Result<std::string> (*)(const Invocation&)> commands{
      {"bench", bench},
      {"tokenize", tokenize},
      {"bundle", bundle},
      {"explain", explain},
      {"new-plugin", new_plugin},
      {"plugins", plugins},
      {"profile", profile},
      {"run", run},
      {"train", train}};
  TENON_TRY_ASSIGN(std::string text, commands.at(invocation.command)(invocation));
  return Verdict{std::move(text)};
} catch (const std::bad_alloc&) {
  return fail(TENON_OUT_OF_MEMORY, "out of memory");
} catch (const std::exception& exception) {
  return fail(TENON_FAILED, exception.what());
}

/// Scans the raw arguments, so that a parse error can be reported as JSON too.
bool asks_for_json(const Strings& arguments) {
  const auto end = std::ranges::find(arguments, "--");
  return std::find(arguments.begin(), end, "--json") != end;
}

int report_failure(const Error& error, bool as_json) {
  if (!as_json || !print_result(to_json(error))) print_message("error", error.message());
  return exit_status(error.code());
}

int command_line(const Strings& arguments) {
  const Result<Verdict> result = execute(arguments);
  if (!result) return report_failure(result.error(), asks_for_json(arguments));
  if (const Status printed = print_result(result->text); !printed)
    return report_failure(printed.error(), false);
  if (const std::optional<Error>& failure = result->failure)
    return asks_for_json(arguments) ? exit_status(failure->code())
                                    : report_failure(*failure, false);
  return result->holds ? 0 : exit_check_failed;
}

}  // namespace
}  // namespace tenon::cli

// NOLINTNEXTLINE(bugprone-exception-escape): a Result throws only if it is accessed unchecked.
int main(int count, char** words) {
  // Turn a closed pipe or a file size limit into a write error that can be reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return tenon::cli::command_line({words + std::min(count, 1), words + count});
}
