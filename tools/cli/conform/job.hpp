// One check of one case, and what came of it.
#pragma once

#include "base/text.hpp"

namespace tenon::cli::conform {

namespace checks {
inline constexpr std::string_view values = "values";
/// These are made on a few cases of each operator.
inline constexpr std::string_view of_operators[] = {"open-shapes", "longer-structs",
                                                    "kept-pointers", "two-sessions", "leaks"};
/// These are made once.
inline constexpr std::string_view of_plugin[] = {"extensions", "shutdown"};
}  // namespace checks

struct Job {
  std::string_view check;
  Strings cases;
  std::string subject;
};

struct Outcome {
  enum class State {
    invalid,   ///< The operators do not take such operands.
    declined,  ///< By the backend.
    skipped,
    passed,
    failed,
  };

  State state = State::passed;
  std::string fault{};  ///< Such as "wrong value".
  std::string detail{};
  uint64_t size = 0;  ///< Of the case's inputs, in bytes.
  double seconds = 0;
  std::string command{};  ///< That reproduces a failure.
};
using State = Outcome::State;
struct Record {
  Job job;
  Outcome outcome;
};

}  // namespace tenon::cli::conform
