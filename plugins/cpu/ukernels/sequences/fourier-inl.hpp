// The FFT's butterflies, and the passes over rows that go before and after them.

// The constructors are written out, since implicit ones are not compiled for the instruction set.
struct ComplexVector {
  HWY_INLINE ComplexVector() : ComplexVector(splat(0), splat(0)) {}
  HWY_INLINE ComplexVector(Vector re, Vector im) : real(re), imaginary(im) {}

  Vector real;
  Vector imaginary;
};

HWY_INLINE ComplexVector load_complex(SplitComplex from, size_t at) {
  return {hn::LoadU(floats, from.real + at), hn::LoadU(floats, from.imaginary + at)};
}
HWY_INLINE ComplexVector plus(ComplexVector a, ComplexVector b) {
  return {hn::Add(a.real, b.real), hn::Add(a.imaginary, b.imaginary)};
}
HWY_INLINE ComplexVector minus(ComplexVector a, ComplexVector b) {
  return {hn::Sub(a.real, b.real), hn::Sub(a.imaginary, b.imaginary)};
}
HWY_INLINE ComplexVector scaled(ComplexVector a, float factor) {
  return {hn::Mul(a.real, splat(factor)), hn::Mul(a.imaginary, splat(factor))};
}
HWY_INLINE ComplexVector rotated(ComplexVector a, const std::complex<float>& factor) {
  const Vector c = splat(factor.real());
  const Vector s = splat(factor.imag());
  return {hn::NegMulAdd(a.imaginary, s, hn::Mul(a.real, c)),
          hn::MulAdd(a.real, s, hn::Mul(a.imaginary, c))};
}
// Sets `low` to a - ib and `high` to a + ib.
HWY_INLINE void spread(ComplexVector a, ComplexVector b, ComplexVector& low, ComplexVector& high) {
  low = {hn::Add(a.real, b.imaginary), hn::Sub(a.imaginary, b.real)};
  high = {hn::Sub(a.real, b.imaginary), hn::Add(a.imaginary, b.real)};
}

// The DFTs of 2, 3, 4 and 5 points, in place.
HWY_INLINE void butterfly(ComplexVector (&x)[2]) {
  const ComplexVector sum = plus(x[0], x[1]);
  x[1] = minus(x[0], x[1]);
  x[0] = sum;
}
HWY_INLINE void butterfly(ComplexVector (&x)[3]) {
  const ComplexVector sum = plus(x[1], x[2]);
  spread(minus(x[0], scaled(sum, 0.5F)),
         scaled(minus(x[1], x[2]), std::numbers::sqrt3_v<float> / 2), x[1], x[2]);
  x[0] = plus(x[0], sum);
}
HWY_INLINE void butterfly(ComplexVector (&x)[4]) {
  const ComplexVector even = plus(x[0], x[2]);
  const ComplexVector odd = plus(x[1], x[3]);
  spread(minus(x[0], x[2]), minus(x[1], x[3]), x[1], x[3]);
  x[0] = plus(even, odd);
  x[2] = minus(even, odd);
}
HWY_INLINE void butterfly(ComplexVector (&x)[5]) {
  // Of one fifth of a turn, and of two fifths.
  constexpr float cosines[] = {0.309016994F, -0.809016994F};
  constexpr float sines[] = {0.951056516F, 0.587785252F};
  const ComplexVector sums[] = {plus(x[1], x[4]), plus(x[2], x[3])};
  const ComplexVector differences[] = {minus(x[1], x[4]), minus(x[2], x[3])};
  spread(plus(x[0], plus(scaled(sums[0], cosines[0]), scaled(sums[1], cosines[1]))),
         plus(scaled(differences[0], sines[0]), scaled(differences[1], sines[1])), x[1], x[4]);
  spread(plus(x[0], plus(scaled(sums[0], cosines[1]), scaled(sums[1], cosines[0]))),
         minus(scaled(differences[0], sines[1]), scaled(differences[1], sines[0])), x[2], x[3]);
  x[0] = plus(x[0], plus(sums[0], sums[1]));
}

// A row's last vector may overrun into the next row. It goes first, so that later stores mend that.
template <size_t Radix>
void fourier_pass_of(const FourierPass& shared, SplitComplex in, SplitComplex out) {
  const FourierPass pass = shared;
  for (size_t group = 0; group < pass.groups; ++group) {
    const std::complex<float>* twiddles = pass.twiddles + group * (Radix - 1);
    for (size_t vector = (pass.width + lanes - 1) / lanes; vector-- > 0;) {
      ComplexVector x[Radix];
      unrolled<Radix>([&](size_t j) TENON_INLINED {
        x[j] = load_complex(in, (j * pass.groups + group) * pass.width + vector * lanes);
      });
      butterfly(x);
      if (group != 0)
        unrolled<Radix, 1>([&](size_t j) TENON_INLINED { x[j] = rotated(x[j], twiddles[j - 1]); });
      unrolled<Radix>([&](size_t j) TENON_INLINED {
        const size_t at = (group * Radix + j) * pass.width + vector * lanes;
        hn::StoreU(x[j].real, floats, out.real + at);
        hn::StoreU(x[j].imaginary, floats, out.imaginary + at);
      });
    }
  }
}

void fourier_pass(const FourierPass& pass, SplitComplex in, SplitComplex out) {
  constexpr std::array by_radix{fourier_pass_of<2>, fourier_pass_of<3>, fourier_pass_of<4>,
                                fourier_pass_of<5>};
  by_radix[pass.radix - 2](pass, in, out);
}

void rotate_rows(const RowRotation& shared, SplitComplex in, SplitComplex out) {
  const RowRotation job = shared;
  for (size_t k = 0, row = 0; k < job.rows; ++k, row = row + 1 == job.period ? 0 : row + 1) {
    ComplexVector sum = rotated(load_complex(in, row * job.batch), job.direct[k]);
    if (job.mirrored) {
      const ComplexVector other = load_complex(in, (row == 0 ? 0 : job.period - row) * job.batch);
      sum = plus(sum, rotated({other.real, hn::Neg(other.imaginary)}, job.mirrored[k]));
    }
    store_first(sum.real, out.real + k * job.batch, job.batch);
    store_first(sum.imaginary, out.imaginary + k * job.batch, job.batch);
  }
}

void scale_rows(const RowScaling& shared) {
  const RowScaling job = shared;
  const auto in_step = job.in_step * static_cast<ptrdiff_t>(job.batch);
  for (size_t k = 0; k < job.rows; ++k) {
    const float factor = job.weights ? job.factor * job.weights[k * job.weight_step] : job.factor;
    const Vector row = hn::LoadU(floats, job.in + static_cast<ptrdiff_t>(k) * in_step);
    store_first(hn::Mul(row, splat(factor)), job.out + k * job.out_step * job.batch, job.batch);
  }
}
