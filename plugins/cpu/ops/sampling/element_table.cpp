#include "ops/sampling/element_table.hpp"

#include <bit>

namespace tenon::cpu {

size_t ElementTable::bytes_for(const Machine& machine, size_t outputs, size_t taps) {
  const size_t lanes = machine.simd->indexing->lanes;
  return round_up(divide_up(outputs, lanes) * taps * (2 * lanes + 1) * sizeof(int32_t), 64);
}

ElementTable::ElementTable(const Machine& machine, size_t inputs, size_t outputs, size_t taps,
                           std::byte* memory)
    : shift_(std::countr_zero(machine.simd->indexing->lanes)),
      entries_(divide_up(outputs, lanes()) * taps),
      indices_(reinterpret_cast<int32_t*>(memory)),
      weights_(reinterpret_cast<float*>(indices_ + entries_ * lanes())),
      bases_(indices_ + 2 * entries_ * lanes()),
      filter_{inputs, outputs, taps, indices_, weights_, 0, bases_} {
  std::fill_n(indices_, entries_ * lanes(), -1);
  std::fill_n(weights_, entries_ * lanes(), 0.F);
}

void ElementTable::set_all(const SparseFilter& filter, size_t inner, int32_t origin) {
  for (size_t output = 0; output < filter.outputs; ++output) {
    for (size_t tap = filter.starts[output]; tap < filter.starts[output + 1]; ++tap) {
      const auto [index, weight] = filter.taps[tap];
      for (size_t i = 0; i < inner; ++i)
        set(output * inner + i, tap - filter.starts[output],
            {static_cast<int32_t>((index - origin) * inner + i), weight});
    }
  }
}

void ElementTable::find_windows() {
  constexpr size_t most_windows = 5;  // Beyond that, a gather is faster.
  size_t windows = 1;
  for (size_t entry = 0; entry < entries_; ++entry) {
    uint32_t low = UINT32_MAX;  // Unsigned, so that unused taps are never the lowest.
    int32_t high = 0;
    for (const int32_t index : Span(indices_ + entry * lanes(), lanes())) {
      low = std::min(low, static_cast<uint32_t>(index));
      high = std::max(high, index);
    }
    bases_[entry] = std::max(static_cast<int32_t>(low), 0);
    windows = std::max(windows, (static_cast<size_t>(high - bases_[entry]) >> shift_) + 1);
  }
  filter_.windows = windows <= std::min(most_windows, lanes() / 2) ? windows : 0;
}

size_t most_taps(const SparseFilter& filter) {
  size_t most = 1;
  for (size_t i = 0; i < filter.outputs; ++i)
    most = std::max<size_t>(most, filter.starts[i + 1] - filter.starts[i]);
  return most;
}

}  // namespace tenon::cpu
