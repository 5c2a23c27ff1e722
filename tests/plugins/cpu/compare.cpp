#include "plugins/cpu/compare.hpp"

#include <ostream>

namespace tenon::test {
namespace {

struct SimdRuntimes {
  std::string name;
  Runtime serial;
  Runtime threaded;
};

std::vector<SimdRuntimes> find_targets() {
  Network probe;
  probe.output(probe.input({1}));
  std::vector<SimdRuntimes> targets;
  for (const std::string name : {"avx512", "avx2", "sse4", "neon", "baseline"}) {
    SimdRuntimes target{name, make_runtime(1, {{"cpu", "simd", name}}),
                        make_runtime(3, {{"cpu", "simd", name}})};
    if (Session::create(probe.model(target.serial))) {
      targets.push_back(std::move(target));
    } else {
      MESSAGE("skipped: this machine cannot run the ", name, " kernels");
    }
  }
  REQUIRE_FALSE(targets.empty());
  return targets;
}

}  // namespace

std::string compare_with_reference(const Network& net, const Arrays& inputs, float tolerance) {
  static const std::vector<SimdRuntimes> targets = find_targets();
  const SessionOptions oracle{.backends = {"reference"}, .unoptimized = true};
  const Arrays expected = run(must(Session::create(net.model(targets[0].serial), oracle)), inputs);
  std::string steps;
  for (const SimdRuntimes& target : targets) {
    CAPTURE(target.name);
    const Session session = must(Session::create(net.model(target.serial), {.backends = {"cpu"}}));
    const Arrays actual = run(session, inputs);
    check_close(actual, expected, tolerance);
    check_close(
        run(must(Session::create(net.model(target.threaded), {.backends = {"cpu"}})), inputs),
        actual, 0);
    steps = Explanation(session).steps;
  }
  return steps;
}

}  // namespace tenon::test
