#pragma once

#include "base/text.hpp"

namespace tenon::cli::conform {

namespace checks {
inline constexpr std::string_view values = "values";
/// These checks run on one or two cases of each operator.
inline constexpr std::string_view of_operators[] = {"open-shapes", "longer-structs",
                                                    "kept-pointers", "two-sessions", "leaks"};
/// These checks run once for the plugin.
inline constexpr std::string_view of_plugin[] = {"extensions", "shutdown"};
}  // namespace checks

struct Job {
  std::string_view check;
  Strings cases;
  std::string subject;
};

struct Outcome {
  enum class State {
    invalid,   ///< The operands are invalid for the operators.
    declined,  ///< The backend did not claim the case.
    skipped,
    passed,
    failed,
  };

  State state = State::passed;
  std::string fault{};  ///< Such as "wrong value".
  std::string detail{};
  uint64_t size = 0;  ///< The total size of the case's inputs, in bytes.
  double seconds = 0;
  std::string command{};  ///< The command line that reproduces a failure.
};
using State = Outcome::State;
struct Record {
  Job job;
  Outcome outcome;
};

}  // namespace tenon::cli::conform
