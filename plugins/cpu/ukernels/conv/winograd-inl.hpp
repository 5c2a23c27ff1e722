// The transforms of Winograd F(4x4, 3x3), vectorised across channels. Each applies
// a 1-D transform to the columns of a tile and then to its rows.

constexpr auto near = static_cast<float>(winograd_near);
constexpr auto far = static_cast<float>(winograd_far);

// The 1-D input transform: reads six values with `load(i)` and writes six with `store(i, v)`.
template <class Load, class Store>
HWY_INLINE void transform_inputs(const Load& load, const Store& store) {
  Vector d[winograd_in];
  unrolled<winograd_in>([&](size_t i) TENON_INLINED { d[i] = load(i); });
  const auto pair = [&](size_t i, float point, float other_squared) TENON_INLINED {
    const Vector even = hn::NegMulAdd(splat(other_squared), d[2], d[4]);
    const Vector odd = hn::NegMulAdd(splat(other_squared), d[1], d[3]);
    store(i, hn::MulAdd(splat(point), odd, even));
    store(i + 1, hn::NegMulAdd(splat(point), odd, even));
  };
  store(0, hn::NegMulAdd(splat(2.5F), d[2], hn::Add(d[0], d[4])));
  pair(1, near, 2);
  pair(3, far, 0.5F);
  store(5, hn::NegMulAdd(splat(2.5F), d[3], hn::Add(d[1], d[5])));
}

// The 1-D output transform: reads six values and writes four.
template <class Load, class Store>
HWY_INLINE void transform_products(const Load& load, const Store& store) {
  const Vector near_even = hn::Add(load(1), load(2));
  const Vector near_odd = hn::Sub(load(1), load(2));
  const Vector far_even = hn::Add(load(3), load(4));
  const Vector far_odd = hn::Sub(load(3), load(4));
  store(0, hn::Add(hn::Add(load(0), near_even), far_even));
  store(1, hn::MulAdd(splat(near), near_odd, hn::Mul(splat(far), far_odd)));
  store(2, hn::MulAdd(splat(0.5F), near_even, hn::Add(far_even, far_even)));
  store(3, hn::MulAdd(splat(near / 2), near_odd, hn::MulAdd(splat(2 * far), far_odd, load(5))));
}

// The 1-D filter transform: the polynomial at each point, divided by its Lagrange denominator.
template <class Store>
HWY_INLINE void transform_taps(const Vector (&taps)[3], const Store& store) {
  const auto pair = [&](size_t i, double point, double other) TENON_INLINED {
    const double scale = 1 / (2 * point * point * (point * point - other * other));
    const auto constant = [](double x) TENON_INLINED { return splat(static_cast<float>(x)); };
    const Vector even =
        hn::Mul(hn::MulAdd(constant(point * point), taps[2], taps[0]), constant(scale));
    store(i, hn::MulAdd(constant(point * scale), taps[1], even));
    store(i + 1, hn::NegMulAdd(constant(point * scale), taps[1], even));
  };
  store(0, taps[0]);
  pair(1, winograd_near, winograd_far);
  pair(3, winograd_far, winograd_near);
  store(5, taps[2]);
}

void winograd_filter(const WinogradFilter& filter) {
  const WinogradFilter job = filter;  // A local copy, which the stores cannot alias.
  const size_t tap_size = job.channels * panel_width;
  for (size_t i = 0; i < tap_size; i += lanes) {
    Vector tile[winograd_in][3];
    unrolled<3>([&](size_t x) TENON_INLINED {
      const auto tap = [&](size_t y) TENON_INLINED {
        return hn::Load(floats, job.weights + (3 * y + x) * tap_size + i);
      };
      transform_taps({tap(0), tap(1), tap(2)},
                     [&](size_t y, Vector value) TENON_INLINED { tile[y][x] = value; });
    });
    float* out = job.out + i;
    unrolled<winograd_in>([&](size_t y) TENON_INLINED {
      transform_taps(tile[y], [&](size_t /*x*/, Vector value) TENON_INLINED {
        hn::Store(value, floats, out);
        out += job.position_stride;
      });
    });
  }
}

bool winograd_input(const WinogradTile& job, const std::array<const float*, 4>& samples,
                    float ratio) {
  float* const out = job.out;  // Local copies, which the stores cannot alias.
  const size_t position_stride = job.position_stride;
  Vector squares[winograd_in];
  Vector sample_squares[4];
  unrolled<winograd_in>([&](size_t y) TENON_INLINED { squares[y] = splat(0); });
  unrolled<4>([&](size_t i) TENON_INLINED { sample_squares[i] = splat(0); });
  for_each_vector(job.channels, [&](size_t c, size_t count) TENON_INLINED {
    const auto load = [&](const float* pixel, Vector& sum) TENON_INLINED {
      const Vector value = load_first(pixel + c, count);
      sum = hn::MulAdd(value, value, sum);
      return value;
    };
    Vector tile[winograd_in][winograd_in];
    for (size_t x = 0; x < winograd_in; ++x)
      transform_inputs(
          [&](size_t y) TENON_INLINED { return load(job.pixels[y * winograd_in + x], squares[y]); },
          [&](size_t y, Vector value) TENON_INLINED { tile[y][x] = value; });
    unrolled<4>([&](size_t i) TENON_INLINED { load(samples[i], sample_squares[i]); });
    for (size_t y = 0; y < winograd_in; ++y)
      transform_inputs([&](size_t x) TENON_INLINED { return tile[y][x]; },
                       [&](size_t x, Vector value) TENON_INLINED {
                         store_first(value, out + (y * winograd_in + x) * position_stride + c,
                                     count);
                       });
  });
  unrolled<winograd_in, 1>([&](size_t y)
                               TENON_INLINED { squares[0] = hn::Add(squares[0], squares[y]); });
  const float total = sum_of_lanes(squares[0]);
  bool is_even = std::isfinite(total);
  unrolled<4>([&](size_t i)
                  TENON_INLINED { is_even &= total <= ratio * sum_of_lanes(sample_squares[i]); });
  return is_even;
}

void winograd_output(const WinogradResults& results) {
  const WinogradResults job = results;  // A local copy, which the stores cannot alias.
  for_each_vector(job.channels, [&](size_t c, size_t count) TENON_INLINED {
    Vector tile[winograd_out][winograd_in];
    for (size_t x = 0; x < winograd_in; ++x)
      transform_products(
          [&](size_t y) TENON_INLINED {
            return load_first(job.products + (y * winograd_in + x) * job.position_stride + c,
                              count);
          },
          [&](size_t y, Vector value) TENON_INLINED { tile[y][x] = value; });
    const Vector bias = load_first(job.bias + c, count);
    for (size_t y = 0; y < job.rows; ++y) {
      const auto store = [&](size_t x, Vector value) TENON_INLINED {
        if (x >= job.columns) return;
        const size_t at = y * job.row_stride + x * job.pixel_stride + c;
        value = hn::Add(value, bias);
        if (job.residual) value = hn::Add(value, load_first(job.residual + at, count));
        store_first(clamped(value, job.clamp.low, job.clamp.high), job.out + at, count);
      };
      transform_products([&](size_t x) TENON_INLINED { return tile[y][x]; }, store);
    }
  });
}
