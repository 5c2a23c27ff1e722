// Copies of short slices, for which calling memcpy would cost more than the copy.

template <size_t Size>
HWY_INLINE void move_bytes(const std::byte* from, std::byte* to) {
  if constexpr (Size > 16 && sizeof(Vector) > 16) {
    constexpr size_t step = std::min(Size, sizeof(Vector));
    const hn::CappedTag<uint8_t, step> bytes;
    unrolled<Size / step>([&](size_t i) TENON_INLINED {
      hn::StoreU(hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(from) + i * step), bytes,
                 reinterpret_cast<uint8_t*>(to) + i * step);
    });
  } else {
    copy_unaligned(to, from, Size);
  }
}

// How a slice is covered by moves of one size. The last move may overlap the one before it.
enum class Moves { one, two, many, library };

template <size_t Size, Moves Count>
HWY_INLINE void move_slice(const std::byte* from, std::byte* to, size_t size) {
  if constexpr (Count == Moves::library) {
    copy_unaligned(to, from, size);
    return;
  }
  move_bytes<Size>(from, to);
  if constexpr (Count == Moves::many)
    for (size_t at = Size; at + Size < size; at += Size) move_bytes<Size>(from + at, to + at);
  if constexpr (Count != Moves::one) move_bytes<Size>(from + size - Size, to + size - Size);
}

template <size_t Size, Moves Count>
void copy_slices_by(const SliceCopy& shared) {
  const SliceCopy job = shared;  // A local copy, which the stores cannot alias.
  const size_t size = Count == Moves::one ? Size : job.size;
  if (!job.indices) {
    for (size_t row = 0; row < job.rows; ++row)
      move_slice<Size, Count>(job.from + row * job.from_stride, job.to + row * job.to_stride, size);
  } else if (job.scatters) {
    for (size_t i = 0; i < job.count; ++i)
      move_slice<Size, Count>(job.from + i * size, job.to + job.indices[i] * size, size);
  } else {
    for (size_t row = 0; row < job.rows; ++row) {
      const std::byte* from = job.from + row * job.from_stride;
      std::byte* to = job.to + row * job.to_stride;
      for (size_t i = 0; i < job.count; ++i)
        move_slice<Size, Count>(from + job.indices[i] * size, to + i * size, size);
    }
  }
}

void copy_slices(const SliceCopy& job) {
  using enum Moves;
  static constexpr std::pair<size_t, void (*)(const SliceCopy&)> by_largest_size[] = {
      {1, copy_slices_by<1, one>},           {2, copy_slices_by<2, one>},
      {3, copy_slices_by<2, two>},           {4, copy_slices_by<4, one>},
      {7, copy_slices_by<4, two>},           {8, copy_slices_by<8, one>},
      {16, copy_slices_by<8, two>},          {32, copy_slices_by<16, two>},
      {64, copy_slices_by<32, two>},         {512, copy_slices_by<64, many>},
      {SIZE_MAX, copy_slices_by<1, library>}};
  if (job.size == 0) return;
  const auto* entry = by_largest_size;
  while (entry->first < job.size) ++entry;
  entry->second(job);
}

// The arithmetic is unsigned, since an index that is out of range may overflow it.
template <class Index>
bool resolve_as(const IndexBlock& shared) {
  const IndexBlock block = shared;
  const auto extent = static_cast<uint64_t>(block.extent);
  uint64_t outside = 0;  // Its top bit is set by any index that is out of range.
  for (size_t row = 0; row < block.rows; ++row) {
    const std::byte* indices = block.indices + row * block.columns * sizeof(Index);
    int64_t* HWY_RESTRICT offsets = block.offsets + row * block.columns;
    uint64_t start = block.start + row * block.row_step;
    for (size_t i = 0; i < block.columns; ++i, start += block.column_step) {
      Index given;
      copy_unaligned(&given, indices + i * sizeof given, sizeof given);
      const uint64_t index = static_cast<uint64_t>(given) + (given < 0 ? extent : 0);
      outside |= index | (extent - 1 - index);
      offsets[i] = static_cast<int64_t>(start + index * block.scale);
    }
  }
  return outside >> 63U == 0;
}

bool resolve(const IndexBlock& block) {
  return block.are_wide ? resolve_as<int64_t>(block) : resolve_as<int32_t>(block);
}
