#include "data/order.hpp"

#include <numeric>
#include <random>

namespace tenon::cli {

std::vector<uint32_t> all_samples(uint32_t count) {
  std::vector<uint32_t> samples(count);
  std::iota(samples.begin(), samples.end(), 0U);
  return samples;
}

// std::shuffle differs between standard libraries; mt19937_64 and seed_seq do not.
void shuffle(Span<uint32_t> samples, uint64_t seed, uint64_t round) {
  std::seed_seq seeds{seed, seed >> 32U, round};
  std::mt19937_64 engine(seeds);
  for (size_t count = samples.size(); count > 1; --count)
    std::swap(samples[count - 1], samples[engine() % count]);
}

}  // namespace tenon::cli
