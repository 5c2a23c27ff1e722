#pragma once

#include <algorithm>
#include <bitset>
#include <span>
#include <vector>

namespace tenon::core {

/// Step `after` may not start until step `before`, which is earlier in the program, has ended.
struct Dependency {
  size_t before = 0;
  size_t after = 0;
  auto operator<=>(const Dependency&) const = default;
};

/// The transitive closure of a program's dependencies, to tell which steps may run in parallel.
class Precedence {
 public:
  /// Steps this far apart count as ordered, which keeps planning linear in the program's length.
  static constexpr size_t reach = 1024;

  /// `dependencies` are sorted by `after`.
  Precedence(size_t step_count, std::span<const Dependency> dependencies) : ancestors_(step_count) {
    for (Ancestors& ancestors : ancestors_) ancestors.set(0);
    for (const auto& [before, after] : dependencies)
      ancestors_[after] |= ancestors_[before] << (after - before);
  }

  /// Whether `step` is, or depends on, each of `earlier`.
  bool follows(size_t step, std::span<const size_t> earlier) const {
    return std::ranges::all_of(earlier, [&](size_t other) {
      return step - other >= reach || ancestors_[step][step - other];
    });
  }

 private:
  using Ancestors = std::bitset<reach>;  ///< Bit i is the step i places earlier.
  std::vector<Ancestors> ancestors_;
};

}  // namespace tenon::core
