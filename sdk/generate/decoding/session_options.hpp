#pragma once

#include <tenon/cpp/runtime.hpp>

#include <algorithm>
#include <cstring>

namespace tenon::generate {

/// Copies a struct that may come from an older or a newer version. Null gives zeros.
template <class Struct>
Struct copy_struct(const Struct* given) {
  Struct copy{};
  if (given) std::memcpy(&copy, given, std::min<size_t>(given->struct_size, sizeof copy));
  return copy;
}

/// An owning copy of the caller's options, from which a generator can create later sessions.
/// `given` may be null.
Result<SessionOptions> copy_session_options(const tenon_session_options* given);

}  // namespace tenon::generate
