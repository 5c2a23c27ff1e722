// Errors as return values.
#pragma once

#include <tenon/types.h>
#include <tenon/cpp/span.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

namespace tenon {

namespace detail {

template <class T>
void append(std::string& text, const T& part) {
  if constexpr (std::is_convertible_v<const T&, std::string_view> || std::is_same_v<T, char>) {
    text += part;
  } else if constexpr (std::is_arithmetic_v<T>) {
    text += std::to_string(part);
  } else {
    const char* separator = "";
    text += '[';
    for (const auto& item : part) {
      text += std::exchange(separator, ", ");
      append(text, item);
    }
    text += ']';
  }
}

}  // namespace detail

/// Joins strings, numbers and lists: `concat("shape ", dims)` gives "shape [1, 3]".
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (detail::append(text, parts), ...);
  return text;
}

class Error {
 public:
  Error(tenon_status code, std::string message) : code_(code), message_(std::move(message)) {}

  tenon_status code() const { return code_; }
  const std::string& message() const { return message_; }

  /// Puts what the caller was doing in front of the message.
  template <class... Parts>
  Error context(const Parts&... parts) const {
    return {code_, concat(parts..., ": ", message_)};
  }

 private:
  tenon_status code_;
  std::string message_;
};

template <class... Parts>
Error fail(tenon_status code, const Parts&... parts) {
  return {code, concat(parts...)};
}
template <class... Parts>
Error invalid(const Parts&... parts) {
  return fail(TENON_INVALID, parts...);
}
template <class... Parts>
Error unsupported(const Parts&... parts) {
  return fail(TENON_UNSUPPORTED, parts...);
}

/// A `T` or an Error. Test it as a bool before reading either.
template <class T>
class [[nodiscard]] Result {
 public:
  // NOLINTNEXTLINE(modernize-type-traits): it mistakes some arguments for `::type`.
  template <class From = T, class = std::enable_if_t<std::is_convertible_v<From&&, T>>>
  Result(From&& value) : state_(std::in_place_index<0>, std::forward<From>(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &std::get<0>(state_); }
  const T* operator->() const { return &std::get<0>(state_); }
  const Error& error() const { return std::get<1>(state_); }

  /// Prefixes the error message, if there is one, with what the caller was doing.
  template <class... Parts>
  Result context(const Parts&... parts) && {
    return *this ? std::move(*this) : Result(error().context(parts...));
  }

 private:
  std::variant<T, Error> state_;
};

/// Success, written `{}`, or an Error.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_; }
  const Error& error() const { return *error_; }

  template <class... Parts>
  Status context(const Parts&... parts) const {
    return error_ ? Status(error_->context(parts...)) : Status();
  }

 private:
  std::optional<Error> error_;
};

}  // namespace tenon

/// Returns from the enclosing function if `expression`, a Status or a Result, is an error.
#define TENON_TRY(expression)                                                             \
  do {                                                                                    \
    if (const auto& tenon_tried = (expression); !tenon_tried) return tenon_tried.error(); \
  } while (false)

/// Like TENON_TRY, but also assigns the value: `TENON_TRY_ASSIGN(auto model, load(path))`.
#define TENON_TRY_ASSIGN(target, ...) \
  TENON_DETAIL_TRY_ASSIGN(TENON_DETAIL_JOIN(tenon_tried_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define TENON_DETAIL_TRY_ASSIGN(result, target, ...) \
  auto result = (__VA_ARGS__);                       \
  if (!result) return result.error();                \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define TENON_DETAIL_JOIN(a, b) TENON_DETAIL_PASTE(a, b)
#define TENON_DETAIL_PASTE(a, b) a##b
