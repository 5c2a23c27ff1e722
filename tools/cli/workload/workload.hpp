// A model made ready to run on its inputs, as the config and the flags ask.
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

/// Names the config, if there is one.
Error in_config(const Error& error, const Settings& settings);
/// All of a session's options but its shapes and feeds.
SessionOptions placement_options(const Settings& settings);
/// Fails if `path` cannot be written, or is one of `sources` or a file that `settings` has read.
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
  double load_ms;  ///< Making the runtime, the model and the session; not reading the inputs.
  Strings notes;   ///< Held back until the end, so that a failure is the only message.

  static Result<Workload> prepare(const Invocation& invocation, MissingInputs missing);
  static Result<Workload> prepare(const Settings& settings, bool verbose, MissingInputs missing,
                                  const tenon_checker* checker = nullptr);

  /// Adds the config and the inputs to an error of the library's.
  Error in_context(const Error& error) const;
  /// Fails, before any time is spent, if `path` cannot be written or is a file that has been read.
  Status check_destination(const std::optional<std::string>& path) const;
  /// Runs once from fresh state, or a whole stream. `after_step` is called after each run.
  Status run(const std::function<Status()>& after_step = {});
  /// The library's JSON object.
  Result<std::string> plan();
  void note_seeded_inputs(std::string_view action = "timed");
  /// Adds a note if some nodes fell back from their first backend.
  Status note_fallbacks();
  void print_notes() const;
};

}  // namespace tenon::cli
