#pragma once

#include <cstdint>

#include "base/result.hpp"

namespace tenon::core {

/// See tenon_limits.
struct Limits {
  /// Types are inferred, and subgraphs are run, by recursion.
  static constexpr uint64_t deepest_nesting = 24;

  uint64_t nodes = 500'000;
  uint64_t nesting = 16;
  uint64_t tensor_bytes = uint64_t{1} << 31;
  uint64_t folded_bytes = uint64_t{1} << 31;
};

/// `fact` says what is too large, such as "the model has more nodes".
[[nodiscard]] inline Failure past_limit(std::string_view fact, std::string_view name,
                                        uint64_t limit) {
  return invalid("{} than the limit '{}' of {} allows", fact, name, limit);
}

}  // namespace tenon::core
