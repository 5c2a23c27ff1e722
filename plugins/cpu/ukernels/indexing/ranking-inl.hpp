// Selection, sorting and non-maximum suppression. These avoid branches that depend on the data,
// whose mispredictions take most of an ordinary sort's time.

void sort_keys(const float* in, size_t size, int32_t flip, int32_t* keys) {
  for (size_t i = 0; i < size; ++i) {
    const auto bits = std::bit_cast<int32_t>(in[i]);
    const int32_t magnitude = bits & INT32_MAX;
    const int32_t key = bits < 0 ? -magnitude : magnitude;
    keys[i] = (magnitude > 0x7F800000 ? INT32_MAX : key) ^ flip;
  }
}

void group_maxima(const int32_t* keys, size_t size, size_t groups, int32_t* maxima) {
  for (size_t group = 0; group < groups; group += lanes) {
    IntVector most = load_ints(keys + group);
    for (size_t i = group + groups; i + lanes <= size; i += groups)
      most = hn::Max(most, load_ints(keys + i));
    hn::StoreU(most, ints, maxima + group);
  }
}

size_t collect(const int32_t* keys, size_t size, int32_t low, int32_t high, Ranked* entries) {
  size_t count = 0;
  size_t i = 0;
  for (; i + lanes <= size; i += lanes) {
    const IntVector some = load_ints(keys + i);
    const auto is_outside = hn::Or(hn::Lt(some, splat_int(low)), hn::Gt(some, splat_int(high)));
    uint8_t bytes[8] = {};
    hn::StoreMaskBits(ints, hn::Not(is_outside), bytes);
    for (unsigned bits = bytes[0] + 256U * bytes[1]; bits != 0; bits &= bits - 1) {
      const size_t at = i + std::countr_zero(bits);
      entries[count++] = ranked(keys[at], at);
    }
  }
  for (; i < size; ++i)
    if (keys[i] >= low && keys[i] <= high) entries[count++] = ranked(keys[i], i);
  return count;
}

constexpr size_t most_counted = std::max<size_t>(3 * lanes, 12);

// Each entry's place is the number of larger ones. The compiler vectorises the count.
void sort_by_counting(Ranked* entries, size_t size) {
  constexpr size_t step = std::max<size_t>(lanes / 2, 2);
  Ranked given[most_counted + step];
  const size_t padded = (size + step - 1) / step * step;
  std::fill_n(std::copy_n(entries, size, given), step, INT64_MIN);
  for (size_t first = 0; first < padded; first += step) {
    int64_t places[step] = {};
    for (size_t other = 0; other < size; ++other)
#pragma GCC unroll 1
      for (size_t i = 0; i < step; ++i) places[i] += given[other] > given[first + i] ? 1 : 0;
    for (size_t i = 0; i < step && first + i < size; ++i) entries[places[i]] = given[first + i];
  }
}

// Moves the entries that are at least the median of three to the front, and returns their number.
size_t partition_entries(Ranked* entries, size_t size) {
  const auto [low, high] = std::minmax(entries[size / 4], entries[size / 2]);
  const Ranked pivot = std::clamp(entries[size - size / 4], low, high);
  size_t count = 0;
  for (size_t i = 0; i < size; ++i) {
    const Ranked entry = entries[i];
    entries[i] = entries[count];
    entries[count] = entry;
    count += entry >= pivot ? 1 : 0;
  }
  return count;
}

// Quicksort that skips the parts beyond `wanted`. After too many bad pivots it uses a heap.
void sort_within(Ranked* entries, size_t size, size_t wanted, int depth) {
  while (size > most_counted) {
    if (--depth < 0) {
      std::partial_sort(entries, entries + std::min(wanted, size), entries + size, std::greater());
      return;
    }
    const size_t larger = partition_entries(entries, size);
    if (larger < wanted) sort_within(entries + larger, size - larger, wanted - larger, depth);
    size = larger;
  }
  sort_by_counting(entries, size);
}

void sort_best(Ranked* entries, size_t size, size_t wanted) {
  sort_within(entries, size, wanted, 2 * static_cast<int>(std::bit_width(size)));
}

void row_maxima(const SampledRows& rows, size_t size) {
  for (size_t row = 0; row < rows.count; ++row) {
    const float* in = rows.in + row * rows.in_stride;
    Vector most = splat(in[0]);
    for_each_vector(size, [&](size_t i, size_t count) TENON_INLINED {
      most = at_least(load_first(in + i, count, in[0]), most);
    });
    rows.out[row] = std::isnan(in[0]) ? in[0] : hn::GetLane(hn::MaxOfLanes(floats, most));
  }
}

// An empty box overlaps nothing.
bool suppresses(const BoxList& kept, const BoundingBox& box, OverlapLimit limit) {
  const Vector zero = splat(0);
  const Vector own_area = splat((box.bottom - box.top) * (box.right - box.left));
  for (size_t i = 0; i < kept.count; i += lanes) {
    const auto side = [&](size_t which) TENON_INLINED {
      return load_first(kept.sides + which * kept.stride + i, kept.count - i);
    };
    const auto shared_length = [&](size_t axis, float first, float last) TENON_INLINED {
      return at_least(
          zero, hn::Sub(at_most(splat(last), side(axis + 2)), at_least(splat(first), side(axis))));
    };
    const Vector area = hn::Mul(hn::Sub(side(2), side(0)), hn::Sub(side(3), side(1)));
    const Vector shared =
        hn::Mul(shared_length(0, box.top, box.bottom), shared_length(1, box.left, box.right));
    const Vector overlap =
        hn::IfThenZeroElse(hn::Or(hn::Le(area, zero), hn::Le(own_area, zero)),
                           hn::Div(shared, hn::Sub(hn::Add(area, own_area), shared)));
    const auto hides = limit.is_strict ? hn::Not(hn::Lt(overlap, splat(limit.limit)))
                                       : hn::Gt(overlap, splat(limit.limit));
    if (!hn::AllFalse(floats, hn::And(hides, hn::FirstN(floats, std::min(lanes, kept.count - i)))))
      return true;
  }
  return false;
}
