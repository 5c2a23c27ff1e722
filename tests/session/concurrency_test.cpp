// Also built and run under ThreadSanitizer.
#include <atomic>
#include <thread>

#include "support/network.hpp"

namespace tenon::test {
namespace {

constexpr size_t thread_count = 4;
constexpr uint32_t rounds = 6;

// Runs `body(thread)` on each of the threads, starting them together.
template <class Body>
void on_threads(const Body& body) {
  std::atomic<size_t> started = 0;
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (size_t thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&, thread] {
      for (++started; started < thread_count;) std::this_thread::yield();
      body(thread);
    });
  }
}

TEST_CASE("Eight sessions on four threads give the results of serial runs") {
  const Network nets[] = {small_cnn(16), small_cnn(27, 2)};
  const auto inputs_of = [&](size_t session, uint32_t round) {
    return nets[session % 2].inputs(static_cast<uint32_t>(session) * rounds + round);
  };

  std::vector<Arrays> serial;
  for (size_t session = 0; session < 8; ++session) {
    const Session alone = nets[session % 2].session({}, make_runtime(1));
    for (uint32_t round = 0; round < rounds; ++round)
      serial.push_back(run(alone, inputs_of(session, round)));
  }
  REQUIRE_FALSE(serial[0] == serial[1]);

  // The sessions are made on the threads too, so they race to load plugins and to pack weights.
  const Runtime runtime = make_runtime(3);
  const Model models[] = {nets[0].model(runtime), nets[1].model(runtime)};
  std::vector<Arrays> parallel(serial.size());
  on_threads([&](size_t thread) {
    const Session sessions[] = {must(Session::create(models[0])), must(Session::create(models[1]))};
    for (uint32_t round = 0; round < rounds; ++round)
      for (const size_t session : {2 * thread, 2 * thread + 1})
        parallel[session * rounds + round] = run(sessions[session % 2], inputs_of(session, round));
  });
  for (size_t i = 0; i < serial.size(); ++i) check_close(parallel[i], serial[i], 0);
}

TEST_CASE("Threads that share one session are serialised, even with different shapes") {
  const Session session = small_cnn(16, TENON_OPEN_DIM).session();
  std::vector<Arrays> inputs;
  for (int64_t batch = 1; batch <= static_cast<int64_t>(thread_count); ++batch)
    inputs.push_back({{{batch, 3, 20, 20}, noise({batch, 3, 20, 20}, 3)}});
  std::vector<Arrays> results(thread_count * rounds);
  on_threads([&](size_t thread) {
    for (size_t round = 0; round < rounds; ++round)
      results[thread * rounds + round] = run(session, inputs[thread]);
  });
  for (size_t i = 0; i < results.size(); ++i)
    check_close(results[i], run(session, inputs[i / rounds]), 0);
}

}  // namespace
}  // namespace tenon::test
