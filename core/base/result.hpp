// Errors as return values. The function that fails states the cause, and each caller prefixes its
// own context, as in "node 'n' (Conv): group 0 is outside [1, 2147483647]".
#pragma once

#include <tenon/types.h>

#include <tl/expected.hpp>

#include "base/text.hpp"

namespace tenon::core {

struct Error {
  tenon_status code = TENON_FAILED;
  std::string message;
};

/// A `T` or an Error. A function that returns `Result<>` reports success with `return {}`.
template <class T = void>
using Result = tl::expected<T, Error>;
using Failure = tl::unexpected<Error>;

/// The out-of-line part of fail() and invalid(), which keeps their many call sites small.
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

/// Converts to a failed Result of any type. It keeps each use of TRY down to one function call.
struct PropagatedError {
  template <class T>
  [[gnu::noinline]] operator Result<T>() const noexcept {
    return Result<T>(tl::unexpect, std::move(*error));
  }
  Error* error;
};

/// Returns `result`, with `describe()` prefixed to its error. `describe` runs only on failure.
template <class T, class Describe>
[[nodiscard]] Result<T> with_context(Result<T> result, const Describe& describe) {
  if (!result) return while_doing(describe(), result.error());
  return result;
}

/// The same for a context that needs only formatting: `with_context(result, "input '{}'", name)`.
template <class T, class First, class... Rest>
[[nodiscard]] Result<T> with_context(Result<T> result,
                                     fmt::format_string<const First&, const Rest&...> pattern,
                                     const First& first, const Rest&... rest) {
  return with_context(std::move(result), [&] { return formatted(pattern, first, rest...); });
}

}  // namespace tenon::core

/// Returns from the enclosing function if the Result is an error.
#define TRY(...)                                                                                   \
  do {                                                                                             \
    if (auto tried = (__VA_ARGS__); !tried) return ::tenon::core::PropagatedError{&tried.error()}; \
  } while (false)

/// Like TRY, but also assigns the value: `TRY_ASSIGN(const int64_t count, element_count(dims))`.
#define TRY_ASSIGN(target, ...) TRY_ASSIGN_THROUGH(TRY_JOIN(tried_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define TRY_ASSIGN_THROUGH(result, target, ...)                        \
  auto result = (__VA_ARGS__);                                         \
  if (!result) return ::tenon::core::PropagatedError{&result.error()}; \
  target = std::move(*result)
// NOLINTEND(bugprone-macro-parentheses)
#define TRY_JOIN(a, b) TRY_PASTE(a, b)
#define TRY_PASTE(a, b) a##b
