// Also built and run under ThreadSanitizer.
#include "base/thread_pool.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

namespace tenon::core::test {
namespace {

template <class Body>
void parallel_for(ThreadPool& pool, uint64_t count, Body body) {
  pool.parallel_for(
      count,
      [](void* self, uint64_t index, uint32_t worker) {
        (*static_cast<Body*>(self))(index, worker);
      },
      &body);
}

// Whether every index was visited once, by tasks that never shared a worker number.
bool runs_a_loop(ThreadPool& pool, size_t count) {
  std::vector<int> visits(count);
  std::vector<std::atomic<int>> active(pool.size());
  std::atomic<bool> has_clashed = false;
  parallel_for(pool, count, [&](uint64_t index, uint32_t worker) {
    if (++active.at(worker) != 1) has_clashed = true;
    ++visits[index];
    --active[worker];
  });
  return !has_clashed && std::ranges::all_of(visits, [](int times) { return times == 1; });
}

TEST_CASE("A loop visits each index once") {
  for (const size_t threads : {1, 2, 5, 20}) {
    ThreadPool pool(threads);
    for (const size_t count : {0, 1, 2, 19, 1000}) CHECK(runs_a_loop(pool, count));
  }
}

TEST_CASE("Workers take part, also after they have gone to sleep") {
  ThreadPool pool(3);
  for (int round = 0; round < 2; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    // No task can end until three have begun.
    std::atomic<int> begun = 0;
    parallel_for(pool, 3, [&](uint64_t, uint32_t) {
      for (++begun; begun < 3;) std::this_thread::yield();
    });
    CHECK(begun == 3);
  }
}

TEST_CASE("Loops may be nested, and may come from several threads at once") {
  ThreadPool pool(4);
  std::atomic<int> good_loops = 0;
  const auto caller = [&] {
    for (int round = 0; round < 50; ++round)
      parallel_for(pool, 4,
                   [&](uint64_t, uint32_t) { good_loops += runs_a_loop(pool, 30) ? 1 : 0; });
  };
  {
    const std::jthread callers[] = {std::jthread(caller), std::jthread(caller),
                                    std::jthread(caller)};
  }
  CHECK(good_loops == 3 * 50 * 4);
}

}  // namespace
}  // namespace tenon::core::test
