// Helpers for calls across the C boundary, in both directions. Not for direct use.
#pragma once

#include <tenon/cpp/result.hpp>

#include <exception>
#include <new>

namespace tenon::detail {

/// A zeroed C struct with its size set.
template <class Struct>
constexpr Struct sized() {
  Struct result{};
  result.struct_size = sizeof(Struct);
  return result;
}

inline tenon_sink sink_into(std::string& text) {
  return {sizeof(tenon_sink), &text, [](void* self, const char* part) {
            auto& whole = *static_cast<std::string*>(self);
            try {
              whole += part;
            } catch (const std::bad_alloc&) {
              whole.clear();
            }
          }};
}

/// Calls a C entry whose last parameter is the error sink.
template <class Entry, class... Args>
Status call(Entry entry, Args... args) {
  std::string message;
  const tenon_sink errors = sink_into(message);
  const tenon_status status = entry(args..., &errors);
  if (status == TENON_OK) return {};
  return Error(status, std::move(message));
}

/// Runs the body of a C entry, turning its Status or its exception into a code and a message.
template <class Body>
tenon_status guard(const tenon_sink* errors, const Body& body) noexcept {
  const auto report = [errors](tenon_status code, const char* message) {
    if (errors) errors->write(errors->self, message);
    return code;
  };
  try {
    const Status status = body();
    return status ? TENON_OK : report(status.error().code(), status.error().message().c_str());
  } catch (const std::bad_alloc&) {
    return report(TENON_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& exception) {
    return report(TENON_FAILED, exception.what());
  } catch (...) {
    return report(TENON_FAILED, "an unknown exception was thrown");
  }
}

/// The ABI passes lists as arrays of pointers, so that the structs can grow in later versions.
template <class Struct>
std::vector<const Struct*> pointers_to(const std::vector<Struct>& items) {
  std::vector<const Struct*> pointers;
  pointers.reserve(items.size());
  for (const Struct& item : items) pointers.push_back(&item);
  return pointers;
}

inline std::vector<const char*> c_strings(const std::vector<std::string>& items) {
  std::vector<const char*> pointers;
  pointers.reserve(items.size());
  for (const std::string& item : items) pointers.push_back(item.c_str());
  return pointers;
}

template <class Container>
uint32_t count_of(const Container& items) {
  return static_cast<uint32_t>(items.size());
}

}  // namespace tenon::detail
