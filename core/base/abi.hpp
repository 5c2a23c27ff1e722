// Helpers for calls across the C ABI: versioned structs, error sinks and exception handling.
#pragma once

#include <algorithm>
#include <cstring>
#include <exception>
#include <new>

#include "base/result.hpp"

namespace tenon::core {

/// Copies a struct from a binary that may have been built against another ABI version. Fields past
/// its `struct_size` become zero, and fields unknown to this build are dropped. Null gives all
/// zeros.
template <class Struct>
Struct read_struct(const Struct* foreign) {
  Struct own{};
  if (foreign) std::memcpy(&own, foreign, std::min<size_t>(foreign->struct_size, sizeof own));
  own.struct_size = sizeof own;
  return own;
}

inline std::string text_or(const char* text, const char* fallback = "") {
  return text ? text : fallback;
}

template <class Container>
uint32_t count_of(const Container& items) {
  return static_cast<uint32_t>(items.size());
}

/// A sink that stores its text in `text`.
tenon_sink sink_into(std::string& text);

/// Converts a plugin's status and message to a Failure. An unknown code becomes TENON_FAILED.
Failure failure_from(tenon_status status, std::string message);

/// Calls a plugin function whose last parameter is an error sink, and returns its error if any.
template <class Entry, class... Args>
[[nodiscard]] Result<> call(Entry entry, Args... args) {
  std::string message;
  const tenon_sink errors = sink_into(message);
  const tenon_status status = entry(args..., &errors);
  if (status != TENON_OK) return failure_from(status, std::move(message));
  return {};
}

/// Runs the body of a C API function. Converts an error or exception to a status and a message.
template <class Body>
tenon_status guard(const tenon_sink* errors, const Body& body) noexcept {
  const auto report = [errors](tenon_status code, const char* message) {
    if (errors && errors->write) errors->write(errors->self, message);
    return code;
  };
  try {
    const Result<> result = body();
    return result ? TENON_OK : report(result.error().code, result.error().message.c_str());
  } catch (const std::bad_alloc&) {
    return report(TENON_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& exception) {
    return report(TENON_FAILED, exception.what());
  } catch (...) {
    return report(TENON_FAILED, "an unknown exception was thrown");
  }
}

/// Runs `body`, turning its exception into an error.
template <class Body>
[[nodiscard]] Result<> caught(const Body& body) {
  std::string message;
  const tenon_sink errors = sink_into(message);
  const tenon_status status = guard(&errors, body);
  if (status != TENON_OK) return Failure(Error{status, std::move(message)});
  return {};
}

}  // namespace tenon::core
