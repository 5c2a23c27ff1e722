// The order in which samples are taken. A resumed run replays it, so it may never change.
#pragma once

#include <cstdint>
#include <vector>

#include <tenon/cpp/span.hpp>

namespace tenon::cli {

/// 0, 1, 2 and so on.
std::vector<uint32_t> all_samples(uint32_t count);

/// Each `round` of a seed gives another order, the same on every machine.
void shuffle(Span<uint32_t> samples, uint64_t seed, uint64_t round);

}  // namespace tenon::cli
