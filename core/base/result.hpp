// Failure as a return value. The lowest layer says what is wrong; each caller adds what it was
// doing.
#pragma once

#include <tenon/types.h>

#include <tl/expected.hpp>

#include "base/text.hpp"

namespace tenon::core {

struct Error {
  tenon_status code = TENON_FAILED;
  std::string message;
};

/// A `T`, or the reason why there is none. `Result<>` succeeds with `return {}`.
template <class T = void>
using Result = tl::expected<T, Error>;
using Failure = tl::unexpected<Error>;

/// Errors are rare and written in many places, so all their work is out of line.
[[nodiscard]] Failure fail_with(tenon_status code, fmt::string_view pattern, fmt::format_args args);

template <class... Args>
[[nodiscard]] Failure fail(tenon_status code, fmt::format_string<Args...> pattern, Args&&... args) {
  return fail_with(code, pattern, fmt::make_format_args(formattable(args)...));
}
template <class... Args>
[[nodiscard]] Failure invalid(fmt::format_string<Args...> pattern, Args&&... args) {
  return fail_with(TENON_INVALID, pattern, fmt::make_format_args(formattable(args)...));
}

/// Puts `context` in front of the error's message.
[[nodiscard]] Failure while_doing(std::string_view context, const Error& error);

/// Moves an error into a Result of any type, in one call.
struct PropagatedError {
  template <class T>
  [[gnu::noinline]] operator Result<T>() const noexcept {
    return Result<T>(tl::unexpect, std::move(*error));
  }
  Error* error;
};

/// Passes `result` on. `describe()` gives the context, and is called only after a failure.
template <class T, class Describe>
[[nodiscard]] Result<T> with_context(Result<T> result, const Describe& describe) {
  if (!result) return while_doing(describe(), result.error());
  return result;
}

}  // namespace tenon::core

/// Returns from the enclosing function if the Result is an error.
#define TRY(...)                                                                                   \
  do {                                                                                             \
    if (auto tried = (__VA_ARGS__); !tried) return ::tenon::core::PropagatedError{&tried.error()}; \
  } while (false)

/// As TRY, and otherwise moves the value: `TRY_ASSIGN(const auto size, byte_size(type))`.
#define TRY_ASSIGN(target, ...) TRY_ASSIGN_THROUGH(TRY_JOIN(tried_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define TRY_ASSIGN_THROUGH(result, target, ...)                        \
  auto result = (__VA_ARGS__);                                         \
  if (!result) return ::tenon::core::PropagatedError{&result.error()}; \
  target = std::move(*result)
// NOLINTEND(bugprone-macro-parentheses)
#define TRY_JOIN(a, b) TRY_PASTE(a, b)
#define TRY_PASTE(a, b) a##b
