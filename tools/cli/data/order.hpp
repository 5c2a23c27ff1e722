// The order of training samples. A resumed run replays it, so the algorithm must never change.
#pragma once

#include <cstdint>
#include <vector>

#include <tenon/cpp/span.hpp>

namespace tenon::cli {

std::vector<uint32_t> all_samples(uint32_t count);

/// Deterministic on every machine. Each `round` produces a different order from the same seed.
void shuffle(Span<uint32_t> samples, uint64_t seed, uint64_t round);

}  // namespace tenon::cli
