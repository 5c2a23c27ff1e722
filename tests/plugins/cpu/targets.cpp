#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

// Each instruction set that the CPU supports, on one and on three threads.
std::vector<Target> find_targets() {
  const Network probe = chain_of({});
  std::vector<Target> targets;
  for (const std::string name : {"avx512", "avx2", "sse4", "neon", "baseline"}) {
    Target target{"cpu", name, make_runtime(1, {{"cpu", "simd", name}}),
                  make_runtime(3, {{"cpu", "simd", name}})};
    if (probe.try_session({}, target.runtime)) {
      targets.push_back(std::move(target));
    } else {
      MESSAGE("skipped: this machine cannot run the ", name, " kernels");
    }
  }
  REQUIRE_FALSE(targets.empty());
  return targets;
}

}  // namespace

const std::vector<Target>& targets() {
  static const std::vector<Target> all = find_targets();
  return all;
}

}  // namespace tenon::test
