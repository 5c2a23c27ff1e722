#pragma once

#include <doctest/doctest.h>

#include <ostream>

#include "base/result.hpp"

namespace tenon::core::test {

/// The value of a call that has to succeed.
template <class T>
T must(Result<T> result) {
  if (!result) FAIL(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// The message of a call that has to fail.
template <class T>
std::string failure(const Result<T>& result) {
  REQUIRE_FALSE(result.has_value());
  return result.error().message;
}

}  // namespace tenon::core::test
