// A model, its session and its inputs, set up from the config and the flags.
#pragma once

#include <chrono>
#include <functional>

#include "options/arguments.hpp"
#include "workload/inputs.hpp"

namespace tenon::cli {

class Stopwatch {
 public:
  double milliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// The runtime's log goes to standard error.
RuntimeOptions runtime_options(const Settings& settings, bool verbose);
Result<Runtime> start_runtime(const Settings& settings, bool verbose);

/// Prefixes the error with the config's path, if there is a config.
Error in_config(const Error& error, const Settings& settings);
/// The session options, except for shapes, feeds and the time limit.
SessionOptions placement_options(const Settings& settings);
/// Fails if `path` cannot be written, or is one of `sources` or a file that `settings` names.
Status check_output_file(const std::string& path, const Settings& settings, Strings sources);
/// Adds a note if some nodes of the library's `plan` fell back from their first backend.
void add_fallback_note(const std::string& plan, Strings& notes);

struct Workload {
  Settings settings;
  Runtime runtime;
  Model model;
  std::vector<Input> inputs;
  Session session;
  Bindings bindings;
  double load_ms;  ///< Time to create the runtime, model and session, without reading inputs.
  Strings notes;   ///< Printed only on success, so that an error is the only message.

  static Result<Workload> prepare(const Invocation& invocation, MissingInputs missing);
  static Result<Workload> prepare(const Settings& settings, bool verbose, MissingInputs missing,
                                  const tenon_checker* checker = nullptr);

  /// Adds the config's path and the inputs' types and files to an error from the library.
  Error in_context(const Error& error) const;
  /// Fails if `path` cannot be written or is a file that was read. Call it before a long run.
  Status check_destination(const std::optional<std::string>& path) const;
  /// Runs once from fresh state, or a whole stream. `after_step` is called after each run.
  Status run(const std::function<Status()>& after_step = {});
  /// The JSON report of Bindings::explain.
  Result<std::string> plan();
  void note_seeded_inputs(std::string_view action = "timed");
  /// Adds a note if some nodes fell back from their first backend.
  Status note_fallbacks();
  void print_notes() const;
};

}  // namespace tenon::cli
