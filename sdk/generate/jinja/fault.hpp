// Errors and limits of the template engine. Errors are thrown inside it, which keeps the evaluator
// readable, and Template returns them as results.
#pragma once

#include <tenon/cpp/result.hpp>

#include <cstdint>

namespace tenon::generate::jinja {

struct Fault : std::exception {
  explicit Fault(Error cause) : error(std::move(cause)) {}

  Error error;
  size_t line = 0;  ///< 0 until it is known.
};

/// For what Jinja would also reject.
[[noreturn]] void reject(const auto&... parts) { throw Fault(invalid(parts...)); }
/// For what Jinja would accept.
[[noreturn]] void refuse(const auto&... what) {
  throw Fault(unsupported(what..., " is not supported"));
}

inline constexpr size_t max_value_bytes = size_t{1} << 24U;

inline void check_size(size_t bytes) {
  if (bytes > max_value_bytes) reject("a value or the output is over ", max_value_bytes, " bytes");
}

/// Bounds the time and the memory of one rendering.
class Budget {
 public:
  /// Pays for a step that reads or writes `bytes`.
  void spend(size_t bytes = 0) {
    constexpr size_t max_steps = 4'000'000;
    constexpr size_t bytes_per_step = 64;
    spent_ += bytes_per_step + bytes;
    if (spent_ > max_steps * bytes_per_step) reject("it takes over ", max_steps, " steps");
  }

 private:
  size_t spent_ = 0;
};

/// Counts one level of recursion for as long as it lives.
class Nesting {
 public:
  Nesting(size_t& depth, size_t limit) : depth_(depth) {
    if (depth_ == limit) reject("it nests over ", limit, " levels deep");
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  size_t& depth_;
};

}  // namespace tenon::generate::jinja
