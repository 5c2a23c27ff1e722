// Softmax and LogSoftmax.

// The largest term of LogSoftmax's sum is 1. If the others are tiny, adding them to it would lose
// them, and with them the whole result for the likeliest class. So the terms of 1 are counted
// apart.
struct Terms {
  HWY_INLINE Terms() : others(splat(0)), peaks(splat(0)) {}

  HWY_INLINE void add(Vector lowered) {
    const auto is_peak = hn::Eq(lowered, splat(0));
    others = hn::Add(others, hn::IfThenZeroElse(is_peak, exp_nonpositive(lowered)));
    peaks = hn::Add(peaks, hn::IfThenElseZero(is_peak, splat(1)));
  }

  Vector others;
  Vector peaks;
};

// The logarithm of a sum, given how far it exceeds 1.
HWY_INLINE Vector log_of_sum(Vector excess) {
  return hn::IfThenElse(hn::IsNaN(excess), excess, hn::Log1p(floats, excess));
}

// Long sums are taken in parts of this many steps, which limits their rounding error.
constexpr size_t summed_steps = 64;

HWY_INLINE float excess_of_row(const float* in, size_t size, Vector most) {
  double excess = -1;
  for (size_t start = 0; start < size; start += summed_steps * lanes) {
    Terms terms;
    for_each_vector(std::min(summed_steps * lanes, size - start),
                    [&](size_t i, size_t count) TENON_INLINED {
                      terms.add(hn::Sub(load_first(in + start + i, count, minus_infinity), most));
                    });
    excess += sum_of_lanes(terms.peaks);
    excess += sum_of_lanes(terms.others);
  }
  return static_cast<float>(excess);
}

// Each stage is done for all rows before the next, so that short rows overlap in the pipeline.
template <bool IsLog>
HWY_INLINE void softmax_rows(const float* in, float* out, size_t size, size_t rows) {
  float most[LineBlock::max_count];
  float totals[LineBlock::max_count];
  reduce<Extreme<true>, float>({in, most, size, rows});
  for (size_t r = 0; r < rows; ++r)
    totals[r] =
        IsLog ? excess_of_row(in + r * size, size, splat(most[r]))
              : hn::GetLane(exponentiate(in + r * size, splat(most[r]), out + r * size, size));
  for_each_vector(rows, [&](size_t r, size_t count) TENON_INLINED {
    const Vector total = load_first(totals + r, count, 1);
    hn::StoreU(IsLog ? log_of_sum(total) : hn::Div(splat(1), total), floats, totals + r);
  });
  for (size_t r = 0; r < rows; ++r, in += size, out += size) {
    const Vector peak = splat(most[r]);
    const Vector total = splat(totals[r]);
    for_each_vector(size, [&](size_t i, size_t count) TENON_INLINED {
      store_first(IsLog ? hn::Sub(hn::Sub(load_first(in + i, count), peak), total)
                        : hn::Mul(load_first(out + i, count), total),
                  out + i, count);
    });
  }
}

// Takes `count` columns, which fit one vector. `most` holds their maxima.
template <bool IsLog>
HWY_INLINE void softmax_columns(const LineBlock& block, size_t column, size_t count, Vector most) {
  const float* in = static_cast<const float*>(block.in) + column;
  float* out = static_cast<float*>(block.out) + column;
  const auto lowered = [&](size_t row) TENON_INLINED {
    return hn::Sub(load_first(in + row * block.stride, count), most);
  };
  Terms terms;
  Vector total = splat(0);
  for (size_t row = 0; row < block.depth;) {
    for (const size_t end = std::min(block.depth, row + summed_steps); row < end; ++row) {
      if constexpr (IsLog) {
        terms.add(lowered(row));
      } else {
        const Vector power = exp_nonpositive(lowered(row));
        store_first(power, out + row * block.out_stride, count);
        terms.others = hn::Add(terms.others, power);
      }
    }
    total = hn::Add(total, terms.others);
    terms.others = splat(0);
  }
  total =
      IsLog ? log_of_sum(hn::Add(hn::Sub(terms.peaks, splat(1)), total)) : hn::Div(splat(1), total);
  for (size_t row = 0; row < block.depth; ++row, out += block.out_stride)
    store_first(IsLog ? hn::Sub(lowered(row), total) : hn::Mul(load_first(out, count), total), out,
                count);
}

template <bool IsLog>
void softmax(const LineBlock& shared) {
  const LineBlock block = shared;
  if (block.are_rows()) {
    softmax_rows<IsLog>(static_cast<const float*>(block.in), static_cast<float*>(block.out),
                        block.depth, block.count);
    return;
  }
  float most[LineBlock::max_count];
  reduce<Extreme<true>, float>({block.in, most, block.depth, block.count, block.stride});
  for_each_vector(block.count, [&](size_t i, size_t count) TENON_INLINED {
    softmax_columns<IsLog>(block, i, count, load_first(most + i, count));
  });
}

// The order of the additions does not depend on the width of a vector.
HWY_INLINE double sum_in_fixed_order(const double* terms, size_t size) {
  constexpr size_t chains = 8;
  double total = 0;
  size_t i = 0;
  if (size >= 2 * chains) {
    double sums[chains] = {};
    for (; i + chains <= size; i += chains)
      unrolled<chains>([&](size_t j) TENON_INLINED { sums[j] += terms[i + j]; });
    total =
        ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
  }
  for (; i < size; ++i) {
    total += terms[i];
    asm("");  // The compiler's vector code for this is slower.
  }
  return total;
}

HWY_INLINE void exponentiate_precisely(double* terms, size_t size) {
  for_each_vector(doubles, size, [&](size_t i, size_t count) TENON_INLINED {
    store_some(PreciseExponential(load_some(doubles, terms + i, count)).value(), doubles, terms + i,
               count);
  });
}

// Two classes are common, and leave most of a vector empty.
HWY_INLINE void precise_softmax_of_pairs(const float* in, float* out, size_t rows, double* buffer) {
  for (size_t r = 0; r < rows; ++r) {
    const double peak = std::max(in[2 * r], in[2 * r + 1]);
    buffer[2 * r] = in[2 * r] - peak;
    buffer[2 * r + 1] = in[2 * r + 1] - peak;
  }
  exponentiate_precisely(buffer, 2 * rows);
  for (size_t r = 0; r < rows; ++r) {
    const double share = 1 / (buffer[2 * r] + buffer[2 * r + 1]);
    out[2 * r] = static_cast<float>(buffer[2 * r] * share);
    out[2 * r + 1] = static_cast<float>(buffer[2 * r + 1] * share);
  }
}

void precise_softmax(const LineBlock& shared, bool is_log, double* buffer) {
  const LineBlock block = shared;
  const size_t size = block.depth;
  const auto* in = static_cast<const float*>(block.in);
  if (size == 2 && !is_log) {
    precise_softmax_of_pairs(in, static_cast<float*>(block.out), block.count, buffer);
    return;
  }
  float most[LineBlock::max_count];
  reduce<Extreme<true>, float>({in, most, size, block.count});
  const auto lowered = [&](size_t r, size_t i, size_t count) TENON_INLINED {
    return hn::Sub(load_widened(in + r * size + i, count), splat_double(most[r]));
  };
  for (size_t r = 0; r < block.count; ++r)
    for_each_vector(doubles, size, [&](size_t i, size_t count) TENON_INLINED {
      store_some(lowered(r, i, count), doubles, buffer + r * size + i, count);
    });
  exponentiate_precisely(buffer, block.count * size);
  for (size_t r = 0; r < block.count; ++r, buffer += size) {
    const double total = sum_in_fixed_order(buffer, size);
    const DoubleVector finish = splat_double(is_log ? std::log(total) : 1 / total);
    for_each_vector(doubles, size, [&](size_t i, size_t count) TENON_INLINED {
      store_narrowed(is_log ? hn::Sub(lowered(r, i, count), finish)
                            : hn::Mul(load_some(doubles, buffer + i, count), finish),
                     static_cast<float*>(block.out) + r * size + i, count);
    });
  }
}
