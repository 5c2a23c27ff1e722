#pragma once

#include <tenon/cpp/plugin.hpp>

#include <algorithm>

#include "base/subnormals.hpp"
#include "ukernels/kernels.hpp"

namespace tenon::cpu {

constexpr size_t divide_up(size_t a, size_t b) { return (a + b - 1) / b; }
constexpr size_t round_up(size_t a, size_t b) { return divide_up(a, b) * b; }

/// Part number `index` when `size` items are split into `parts` ranges of nearly equal length.
struct WorkRange {
  WorkRange(size_t size, size_t parts, size_t index)
      : begin(parts == 1 ? 0 : size * index / parts),
        end(parts == 1 ? size : size * (index + 1) / parts) {}
  size_t begin;
  size_t end;
};

/// The sizes of one core's data caches, in bytes. The defaults are for a machine that does not say.
struct Caches {
  size_t first = 32 * size_t{1024};
  size_t second = 512 * size_t{1024};
};

/// The threads, caches and instruction set that kernels run on.
struct Machine {
  Host host;
  const SimdKernels* simd;
  Caches caches{};
  bool may_use_dot_products = true;  ///< Those on bytes: VNNI, and Arm's dotprod and i8mm.
  bool flushes_subnormals = false;   ///< In the tasks that the functions below run.

  size_t lanes() const { return simd->panel_width / 2; }

  /// How many tasks to split a job of about `cycles` CPU cycles into. Several tasks per thread
  /// balance the load, but each must be long enough to outweigh the cost of dispatching it.
  size_t task_count(size_t cycles) const {
    constexpr size_t least_cycles = 8'000;
    return host.worker_count() == 1
               ? 1
               : std::clamp<size_t>(cycles / least_cycles, 1, 4 * host.worker_count());
  }

  /// Calls `body(task, worker)` in parallel for each task below `count`.
  template <class Body>
  void for_tasks(size_t count, const Body& body) const {
    const auto run = [&](size_t task, size_t worker) {
      const FlushToZero flush(flushes_subnormals);
      body(task, worker);
    };
    if (count == 1) {
      run(0, 0);
    } else {
      host.parallel_for(count, run);
    }
  }

  /// Splits [0, count) among the threads, and calls `body(begin, end)` or `body(begin, end,
  /// worker)`.
  template <class Body>
  void for_ranges(size_t count, size_t cycles_each, const Body& body) const {
    const size_t tasks = std::min(count, task_count(count * cycles_each));
    for_tasks(tasks, [&](size_t task, [[maybe_unused]] size_t worker) {
      const WorkRange share(count, tasks, task);
      if constexpr (std::is_invocable_v<Body, size_t, size_t>) {
        body(share.begin, share.end);
      } else {
        body(share.begin, share.end, worker);
      }
    });
  }

  /// Like `for_ranges`, but calls `body(index)` for each index.
  template <class Body>
  void for_each(size_t count, size_t cycles_each, const Body& body) const {
    for_ranges(count, cycles_each, [&](size_t begin, size_t end) {
      for (size_t index = begin; index < end; ++index) body(index);
    });
  }
};

}  // namespace tenon::cpu
