// Copies that put activations into words, for the GEMM and for depthwise convolution.

// Converts one vector of elements to bytes, by an exclusive or with `change`, or to int16, by
// subtracting it.
template <class Tag, class In>
HWY_INLINE auto load_terms(Tag tag, const In* in, int32_t change) {
  using Out = hn::TFromD<Tag>;
  const auto stored = hn::LoadU(hn::Rebind<In, Tag>(), in);
  const auto changes = hn::Set(tag, static_cast<Out>(change));
  if constexpr (sizeof(Out) == 1) {
    return hn::Xor(stored, changes);
  } else if constexpr (sizeof(In) == 1) {
    return hn::Sub(hn::PromoteTo(tag, stored), changes);
  } else {
    return hn::Sub(stored, changes);
  }
}

// Copies a run in vectors of at most `Width` elements, the last of which may overlap.
template <size_t Width, class In, class Out>
HWY_INLINE void copy_run(const In* in, size_t size, int32_t change, Out* out) {
  if constexpr (Width > 1) {
    if (size < Width) return copy_run<Width <= 4 ? 1 : Width / 2>(in, size, change, out);
  }
  const hn::CappedTag<Out, Width> tag;
  for (size_t i = 0; i + Width < size; i += Width)
    hn::StoreU(load_terms(tag, in + i, change), tag, out + i);
  hn::StoreU(load_terms(tag, in + size - Width, change), tag, out + size - Width);
}

// A short run is copied as one vector, except at the very end of the input. What follows it in
// `out` then overwrites the excess.
template <class In, class Out>
HWY_NOINLINE void gather_rows(const RowRuns& shared, int32_t change, size_t depth_unit, Out* out) {
  constexpr size_t widest = hn::MaxLanes(hn::ScalableTag<Out>());
  constexpr size_t short_run = std::min<size_t>(widest, 16);
  const hn::CappedTag<Out, short_run> tag;
  const RowRuns rows = shared;  // A local copy, which the stores cannot alias.
  const size_t length = rows.run_length;
  if (rows.run_count * length == 0) return;
  const size_t padding = (depth_unit - rows.run_count * length % depth_unit) % depth_unit;
  const size_t reach = rows.run_offsets[rows.run_count - 1] + short_run;
  for (size_t row = 0; row < rows.rows; ++row, out += padding) {
    const In* start = static_cast<const In*>(rows.data) + rows.row_offsets[row];
    if (length <= short_run && rows.row_offsets[row] + reach <= rows.readable) {
      for (size_t run = 0; run < rows.run_count; ++run, out += length)
        hn::StoreU(load_terms(tag, start + rows.run_offsets[run], change), tag, out);
    } else {
      for (size_t run = 0; run < rows.run_count; ++run, out += length)
        copy_run<widest>(start + rows.run_offsets[run], length, change, out);
    }
    std::memset(out, 0, 8);
  }
}

// An exclusive or with 128 turns int8 into uint8, or the reverse.
int32_t flip_of(Storage input) { return (input == Storage::int8) == has_signed_dots ? 0 : 128; }

int32_t gather_bytes(const RowRuns& rows, Storage input, int32_t zero, size_t unit, void* out) {
  gather_rows<uint8_t>(rows, flip_of(input), unit, static_cast<uint8_t*>(out));
  return has_signed_dots ? zero - flip_of(input) : zero + flip_of(input);
}

int32_t gather_pairs(const RowRuns& rows, Storage input, int32_t zero, size_t unit, void* out) {
  auto* pairs = static_cast<int16_t*>(out);
  if (input == Storage::int8) gather_rows<int8_t>(rows, zero, unit, pairs);
  if (input == Storage::uint8) gather_rows<uint8_t>(rows, zero, unit, pairs);
  if (input == Storage::int16) gather_rows<int16_t>(rows, zero, unit, pairs);
  return 0;
}

// Missing terms repeat the last one, and must have weights of 0.
template <class In, class Out>
void interleave_as(const Interleaving& job, int32_t change) {
  constexpr size_t terms = sizeof(int32_t) / sizeof(Out);
  const hn::ScalableTag<Out> tag;
  const In* in[terms];
  for (size_t t = 0; t < terms; ++t)
    in[t] = static_cast<const In*>(job.in) + std::min(t, job.terms - 1) * job.term_stride;
  Out* out = reinterpret_cast<Out*>(job.words);
  for (size_t i = 0, size = job.size; i < size; i += hn::Lanes(tag)) {
    const auto term = [&](size_t t) TENON_INLINED { return load_terms(tag, in[t] + i, change); };
    if constexpr (terms == 4) {
      hn::StoreInterleaved4(term(0), term(1), term(2), term(3), tag, out + terms * i);
    } else {
      hn::StoreInterleaved2(term(0), term(1), tag, out + terms * i);
    }
  }
}

void interleave_bytes(const Interleaving& job, Storage input) {
  interleave_as<uint8_t, uint8_t>(job, flip_of(input));
}

void interleave_pairs(const Interleaving& job, Storage input) {
  if (input == Storage::int8) interleave_as<int8_t, int16_t>(job, 0);
  if (input == Storage::uint8) interleave_as<uint8_t, int16_t>(job, 0);
  if (input == Storage::int16) interleave_as<int16_t, int16_t>(job, 0);
}
