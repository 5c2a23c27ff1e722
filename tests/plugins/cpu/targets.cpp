#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

// Each instruction set that the CPU supports, on one and on three threads. Those that may have dot
// products of bytes come a second time without them.
std::vector<Target> find_targets() {
  const Network probe = chain_of({});
  const std::pair<std::string, std::string> choices[] = {
      {"avx512", "true"}, {"avx512", "false"}, {"avx2", "true"},  {"avx2", "false"},
      {"sse4", "true"},   {"neon", "true"},    {"neon", "false"}, {"baseline", "true"}};
  std::vector<Target> targets;
  for (const auto& [simd, dots] : choices) {
    const std::string name = dots == "true" ? simd : simd + " without dot products";
    Target target{"cpu", name,
                  make_runtime(1, {{"cpu", "simd", simd}, {"cpu", "dot_products", dots}}),
                  make_runtime(3, {{"cpu", "simd", simd}, {"cpu", "dot_products", dots}})};
    target.differs_only_in_integer_products = dots == "false";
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
