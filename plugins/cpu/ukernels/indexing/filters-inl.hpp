// Resampling. Taps are added in order and without fused multiply-adds, so that a quantised result
// is the same on every instruction set.

// Like for_each_vector, but a remainder overlaps the vector before it if there is one.
template <class Body>
HWY_INLINE void cover_with_vectors(size_t size, const Body& body) {
  if (size < lanes) {
    body(0, size);
    return;
  }
  for (size_t i = 0; i + lanes < size; i += lanes) body(i, lanes);
  body(size - lanes, lanes);
}

// With a `Known` of 0, the number of taps is `count`.
template <size_t Known>
HWY_INLINE void blend_slices(const SliceFilter& job, const FilterTap* taps, size_t count,
                             const float* in, float* HWY_RESTRICT out) {
  cover_with_vectors(job.size, [&](size_t i, size_t used) TENON_INLINED {
    const auto term = [&](size_t tap) TENON_INLINED {
      const float* slice = in + static_cast<size_t>(taps[tap].index - job.origin) * job.pitch;
      return hn::Mul(splat(taps[tap].weight), load_first(slice + i, used));
    };
    Vector sum = term(0);
    for (size_t tap = 1; tap < (Known != 0 ? Known : count); ++tap) sum = hn::Add(sum, term(tap));
    store_first(sum, out + i, used);
  });
}

void filter_slices(const SliceFilter& shared, const SampledRows& rows) {
  const SliceFilter job = shared;
  for (size_t row = 0; row < rows.count; ++row) {
    const float* in = rows.in + row * rows.in_stride;
    float* out = rows.out + row * rows.out_stride;
    for (size_t i = 0; i < job.filter.outputs; ++i, out += job.size) {
      const FilterTap* taps = job.filter.taps + job.filter.starts[i];
      const size_t count = job.filter.starts[i + 1] - job.filter.starts[i];
      if (count == 2) {
        const FilterTap pair[] = {taps[0], taps[1]};
        blend_slices<2>(job, pair, 2, in, out);
      } else if (count == 1) {
        const FilterTap only = taps[0];
        blend_slices<1>(job, &only, 1, in, out);
      } else if (count == 0) {
        std::fill_n(out, job.size, job.fill);
      } else {
        blend_slices<0>(job, taps, count, in, out);
      }
    }
  }
}

enum class Lookup { gather, one_window, windows };

// Returns in[indices] for tap number `entry` of the table. Negative indices give any value.
template <Lookup Kind>
HWY_INLINE Vector look_up(const ElementFilter& job, const float* in, size_t entry,
                          IntVector indices) {
  if constexpr (Kind == Lookup::gather) {
    return hn::GatherIndex(floats, in, hn::Max(indices, splat_int(0)));
  } else {
    const int32_t base = job.bases[entry];
    const auto order = hn::IndicesFromVec(
        floats, hn::And(hn::Sub(indices, splat_int(base)), splat_int(lanes - 1)));
    const auto window = [&](size_t at) TENON_INLINED {
      return hn::TableLookupLanes(load_first(in + at, job.inputs - at), order);
    };
    Vector found = window(base);
    if constexpr (Kind == Lookup::windows) {
      const size_t end = std::min(base + job.windows * lanes, job.inputs);
      for (size_t at = base + lanes; at < end; at += lanes) {
        const auto is_before = hn::Lt(indices, splat_int(static_cast<int32_t>(at)));
        found = hn::IfThenElse(hn::RebindMask(floats, is_before), found, window(at));
      }
    }
    return found;
  }
}

template <Lookup Kind>
void filter_elements_by(const ElementFilter& shared, const SampledRows& rows) {
  const ElementFilter job = shared;
  for (size_t row = 0; row < rows.count; ++row) {
    const float* in = rows.in + row * rows.in_stride;
    float* out = rows.out + row * rows.out_stride;
    const auto term = [&](size_t entry) TENON_INLINED {
      const IntVector indices = load_ints(job.indices + entry * lanes);
      const Vector product = hn::Mul(hn::LoadU(floats, job.weights + entry * lanes),
                                     look_up<Kind>(job, in, entry, indices));
      return hn::IfThenZeroElse(hn::RebindMask(floats, hn::Lt(indices, splat_int(0))), product);
    };
    for (size_t i = 0, entry = 0; i < job.outputs; i += lanes, entry += job.taps) {
      Vector sum = term(entry);
      for (size_t tap = 1; tap < job.taps; ++tap) sum = hn::Add(sum, term(entry + tap));
      store_first(sum, out + i, job.outputs - i);
    }
  }
}

void filter_elements(const ElementFilter& job, const SampledRows& rows) {
  if (job.windows == 0) {
    filter_elements_by<Lookup::gather>(job, rows);
  } else if (job.windows == 1) {
    filter_elements_by<Lookup::one_window>(job, rows);
  } else {
    filter_elements_by<Lookup::windows>(job, rows);
  }
}

// The one or two taps of a vector of points along one axis. An unused tap has a negative index.
HWY_INLINE void find_axis_taps(const GridBlock& job, size_t axis, Vector position,
                               IntVector (&indices)[2], Vector (&weights)[2]) {
  const Vector size = splat(static_cast<float>(job.extents[axis]));
  const Vector shifted = hn::Add(position, splat(1));
  const Vector last = hn::Sub(size, splat(1));
  const Vector given = job.aligns_corners
                           ? hn::Mul(hn::Mul(shifted, splat(0.5F)), last)
                           : hn::Mul(hn::Sub(hn::Mul(shifted, size), splat(1)), splat(0.5F));
  const auto is_nan = hn::IsNaN(given);
  const Vector x =
      hn::IfThenElse(is_nan, splat(-2), clamped(given, splat(-2), hn::Add(size, size)));
  Vector pixels[2];
  pixels[0] = job.width == 1 ? hn::Round(x) : hn::Floor(x);
  pixels[1] = hn::Add(pixels[0], splat(1));
  weights[1] = job.width == 1 ? splat(0) : hn::Sub(x, pixels[0]);
  if (!job.has_zeros) {
    // Beyond the border, the first tap takes all the weight.
    const auto is_beyond = hn::Or(hn::Lt(pixels[0], splat(0)), hn::Ge(pixels[0], last));
    weights[1] = hn::IfThenZeroElse(is_beyond, weights[1]);
    pixels[1] = hn::IfThenElse(is_beyond, splat(-1), pixels[1]);
    pixels[0] = hn::IfThenElse(is_nan, pixels[0], clamped(pixels[0], splat(0), last));
  }
  weights[0] = hn::Sub(splat(1), weights[1]);
  unrolled<2>([&](size_t i) TENON_INLINED {
    indices[i] = hn::ConvertTo(ints, hn::IfThenElse(hn::Gt(pixels[i], last), splat(-1), pixels[i]));
  });
}

// The taps of a point are the products of those along each axis.
void find_grid_taps(const GridBlock& job) {
  for (size_t first = 0, entry = 0; first < job.points; first += lanes) {
    int32_t* all_indices = job.indices + entry * lanes;
    float* all_weights = job.weights + entry * lanes;
    hn::StoreU(splat_int(0), ints, all_indices);
    hn::StoreU(splat(1), floats, all_weights);
    const IntVector points = hn::Min(hn::Iota(ints, static_cast<int32_t>(first)),
                                     splat_int(static_cast<int32_t>(job.points - 1)));
    const IntVector offsets = hn::Mul(points, splat_int(static_cast<int32_t>(job.rank)));
    size_t count = 1;
    int32_t stride = 1;
    for (size_t axis = 0; axis < job.rank; count *= job.width, stride *= job.extents[axis++]) {
      IntVector indices[2];
      Vector weights[2];
      find_axis_taps(job, axis, hn::GatherIndex(floats, job.grid + axis, offsets), indices,
                     weights);
      for (size_t tap = count * job.width; tap-- > 0;) {
        const size_t along = tap < count ? 0 : 1;
        const size_t before = (tap - along * count) * lanes;
        const IntVector inner = load_ints(all_indices + before);
        const IntVector index = hn::Add(hn::Mul(indices[along], splat_int(stride)), inner);
        hn::StoreU(hn::Or(index, hn::BroadcastSignBit(hn::Or(inner, indices[along]))), ints,
                   all_indices + tap * lanes);
        hn::StoreU(hn::Mul(weights[along], hn::LoadU(floats, all_weights + before)), floats,
                   all_weights + tap * lanes);
      }
    }
    entry += count;
  }
}
