// Attention over keys and values of float32 or float16.

constexpr float hidden_score = -std::numeric_limits<float>::infinity();
// The largest score starts finite, so that subtracting it from a hidden one gives no NaN.
constexpr float lowest_score = std::numeric_limits<float>::lowest();

HWY_INLINE Vector load_reals(const float* from) { return hn::LoadU(floats, from); }
HWY_INLINE Vector load_reals(const uint16_t* from) { return load_halves(from); }

HWY_INLINE Vector weights_of(Vector scores, Vector largest, Vector largest_weight) {
  return hn::Mul(exp_nonpositive(hn::Sub(scores, largest)), largest_weight);
}

void cap_scores(const AttentionTask& task, float* scores, size_t size) {
  if (!(task.softcap > 0)) return;
  task.tanh(scores, scores, size, 0, 0);
  for (size_t i = 0; i < size; ++i) scores[i] *= task.softcap;
}

// Spreads the prefetches of an array over some steps of a loop.
class Prefetcher {
 public:
  Prefetcher(const void* start, size_t bytes, size_t steps)
      : next_(static_cast<const char*>(start)), step_(bytes / std::max<size_t>(steps, 1)) {}

  HWY_INLINE void step() {
    for (size_t offset = 0; offset < step_; offset += 64) __builtin_prefetch(next_ + offset, 0, 2);
    next_ += step_;
  }

 private:
  const char* next_;
  size_t step_;
};

// Scores `Queries` queries against as many keys as make a vector of results. Keys from `size` on
// repeat the last one.
template <size_t Queries, class T>
HWY_INLINE void score_keys(const AttentionTask& task, const float* const* queries, const T* keys,
                           size_t size, float* scores) {
  constexpr size_t count = lanes / Queries;
  Vector sums[lanes];
  unrolled<lanes>([&](size_t i) TENON_INLINED { sums[i] = splat(0); });
  const size_t stride = task.key_stride;
  for (size_t d = 0; d < task.depth; d += lanes) {
    const T* key = keys + d;
    unrolled<count>([&](size_t k) TENON_INLINED {
      const Vector part = load_reals(key);
      unrolled<Queries>([&](size_t q) TENON_INLINED {
        sums[q * count + k] =
            hn::MulAdd(part, hn::LoadU(floats, queries[q] + d), sums[q * count + k]);
      });
      key += k + 1 < size ? stride : 0;
    });
  }
  float all[lanes];
  const Vector folded = fold_each([&](size_t i) TENON_INLINED { return sums[i]; }, Adding());
  hn::StoreU(hn::Mul(folded, splat(task.scale)), floats, all);
  unrolled<Queries>([&](size_t q) TENON_INLINED {
    copy_unaligned(scores + q * key_segment, all + q * count, count * sizeof(float));
  });
}

// Turns scores into weights. They must be padded to whole vectors.
void weigh_scores(const AttentionTask& task, float* scores, size_t size, float& largest,
                  float& total) {
  std::fill(scores + size, scores + (size + lanes - 1) / lanes * lanes, hidden_score);
  Vector most = splat(lowest_score);
  for (size_t i = 0; i < size; i += lanes) most = at_least(hn::LoadU(floats, scores + i), most);
  most = hn::MaxOfLanes(floats, most);
  const Vector unit = splat(task.largest_weight);
  Vector sum = splat(0);
  for (size_t i = 0; i < size; i += lanes) {
    const Vector weights = weights_of(hn::LoadU(floats, scores + i), most, unit);
    hn::StoreU(weights, floats, scores + i);
    sum = hn::Add(sum, weights);
  }
  largest = hn::GetLane(most);
  total = sum_of_lanes(sum);
}

// Sums some vectors of the values for `Queries` queries, and stores those of the first `used`.
template <size_t Queries, size_t Vectors, class T>
HWY_INLINE void sum_values(const AttentionTask& task, const T* values, const float* weights,
                           size_t size, Prefetcher& ahead, size_t used, float* out) {
  Vector sums[Queries * Vectors];
  unrolled<Queries * Vectors>([&](size_t i) TENON_INLINED { sums[i] = splat(0); });
  const size_t stride = task.value_stride;
  for (size_t key = 0; key < size; ++key, values += stride) {
    if (key % 2 == 0) ahead.step();
    add_term<Queries, Vectors>(
        sums, [&](size_t q, size_t) TENON_INLINED { return splat(weights[q * key_segment + key]); },
        [&](size_t v) TENON_INLINED { return load_reals(values + v * lanes); });
  }
  unrolled<Queries * Vectors>([&](size_t i) TENON_INLINED {
    if (i / Vectors < used)
      hn::StoreU(sums[i], floats, out + i / Vectors * (task.width + 2) + i % Vectors * lanes);
  });
}

// Takes `Queries` queries at a time. Reading the cache is the limit here, so the values are
// prefetched while the keys are scored, and the next keys while the values are summed.
template <size_t Queries, class T>
void attend_by_keys_of(const AttentionTask& task) {
  constexpr size_t count = lanes / Queries;
  constexpr size_t strip = Queries == 1 ? 4 : vector_registers / 8;
  const auto size = static_cast<size_t>(task.keys_seen.end - task.keys_seen.begin);
  const T* keys = static_cast<const T*>(task.keys) + task.keys_seen.begin * task.key_stride;
  const T* values = static_cast<const T*>(task.values) + task.keys_seen.begin * task.value_stride;
  const size_t groups = (task.count + Queries - 1) / Queries;
  Prefetcher ahead(values, size * task.width * sizeof(T), groups * (size / count));
  for (size_t first = 0; first < task.count; first += Queries) {
    const float* queries[Queries];
    for (size_t q = 0; q < Queries; ++q)
      queries[q] = task.queries[std::min(first + q, task.count - 1)];
    float* scores = task.scratch + first * key_segment;
    size_t key = 0;
    for (; key + count <= size; key += count) {
      ahead.step();
      score_keys<Queries>(task, queries, keys + key * task.key_stride, count, scores + key);
    }
    if (key < size)
      score_keys<Queries>(task, queries, keys + key * task.key_stride, size - key, scores + key);
  }
  for (size_t q = 0; q < task.count; ++q) {
    float* results = task.results + q * (task.width + 2) + task.width;
    cap_scores(task, task.scratch + q * key_segment, size);
    weigh_scores(task, task.scratch + q * key_segment, size, results[0], results[1]);
  }
  const size_t vectors = task.width / lanes;
  ahead = {task.ahead, size * task.depth * sizeof(T),
           groups * (size / 2) * (vectors / strip + vectors % strip)};
  for (size_t first = 0; first < task.count; first += Queries) {
    const float* weights = task.scratch + first * key_segment;
    float* out = task.results + first * (task.width + 2);
    size_t d = 0;
    for (; d + strip * lanes <= task.width; d += strip * lanes)
      sum_values<Queries, strip>(task, values + d, weights, size, ahead, task.count - first,
                                 out + d);
    for (; d < task.width; d += lanes)
      sum_values<Queries, 1>(task, values + d, weights, size, ahead, task.count - first, out + d);
  }
}

void attend_by_keys(const AttentionTask& task) {
  constexpr size_t most = std::min<size_t>(lanes, 4);
  if (task.are_halves) {
    (task.count == 1 ? attend_by_keys_of<1, uint16_t> : attend_by_keys_of<most, uint16_t>)(task);
  } else {
    (task.count == 1 ? attend_by_keys_of<1, float> : attend_by_keys_of<most, float>)(task);
  }
}

// out = out * factors + A x B, where B and `out` have a column for each query. Without factors,
// `out` is not read.
struct QueryProduct {
  const float* a;
  size_t row_stride;
  size_t depth_stride;
  size_t rows;
  size_t depth;
  const float* b;
  const float* factors;
  float* out;
};

template <size_t Rows, size_t Vectors>
HWY_INLINE void query_tile(const QueryProduct& job, size_t row) {
  float* out = job.out + row * Vectors * lanes;
  Vector sums[Rows * Vectors];
  unrolled<Rows * Vectors>([&](size_t i) TENON_INLINED { sums[i] = splat(0); });
  const float* a = job.a + row * job.row_stride;
  const float* b = job.b;
  const size_t stride = job.row_stride;
  for (size_t k = job.depth; k > 0; --k, a += job.depth_stride, b += Vectors * lanes)
    add_term<Rows, Vectors>(
        sums, [&](size_t r, size_t) TENON_INLINED { return splat(a[r * stride]); },
        [&](size_t v) TENON_INLINED { return hn::LoadU(floats, b + v * lanes); });
  if (const float* factors = job.factors)
    unrolled<Rows * Vectors>([&](size_t i) TENON_INLINED {
      sums[i] = hn::MulAdd(hn::LoadU(floats, out + i * lanes),
                           hn::LoadU(floats, factors + i % Vectors * lanes), sums[i]);
    });
  unrolled<Rows * Vectors>([&](size_t i)
                               TENON_INLINED { hn::StoreU(sums[i], floats, out + i * lanes); });
}

template <size_t Vectors>
HWY_NOINLINE void query_tiles(const QueryProduct& job) {
  constexpr size_t tall = tile_rows(Vectors);
  size_t row = 0;
  for (; row + tall <= job.rows; row += tall) query_tile<tall, Vectors>(job, row);
  for (; row + 4 <= job.rows; row += 4) query_tile<4, Vectors>(job, row);
  for (; row < job.rows; ++row) query_tile<1, Vectors>(job, row);
}

// The running softmax of a block of queries, each in its own lane. Nothing is summed across lanes,
// and keys and values are read as they are stored.
class QueryBlock {
 public:
  explicit QueryBlock(const AttentionTask& task)
      : task_(&task),
        columns_((task.count + lanes - 1) / lanes * lanes),
        queries_(task.scratch),
        sums_(queries_ + task.depth * columns_),
        scores_(sums_ + task.width * columns_),
        widened_(scores_ + key_step * columns_),
        seen_by_all_(task.keys_seen) {
    for (size_t q = 0; q < columns_; ++q) {
      const size_t source = std::min(q, task.count - 1);
      for (size_t d = 0; d < task.depth; ++d)
        queries_[d * columns_ + q] = task.queries[source][d] * task.scale;
      const KeyRange visible = task.visible[source];
      begins_[q] = static_cast<int32_t>(visible.begin);
      ends_[q] = static_cast<int32_t>(visible.end);
      seen_by_all_ = {std::max(seen_by_all_.begin, visible.begin),
                      std::min(seen_by_all_.end, visible.end)};
      largest_[q] = lowest_score;
    }
    std::fill_n(sums_, task.width * columns_, 0.F);
  }

  void add_keys(int64_t first, size_t count) {
    const AttentionTask& task = *task_;
    const auto [keys, key_stride] = rows_of(task.keys, task.key_stride, task.depth, first, count);
    multiply({keys, key_stride, 1, count, task.depth, queries_, nullptr, scores_});
    cap_scores(task, scores_, count * columns_);
    for (size_t column = 0; column < columns_; column += lanes) weigh(column, first, count);
    const auto [values, stride] = rows_of(task.values, task.value_stride, task.width, first, count);
    multiply({values, 1, stride, task.width, count, scores_, factors_, sums_});
  }

  void finish() const {
    const size_t width = task_->width;
    for (size_t q = 0; q < task_->count; ++q) {
      float* results = task_->results + q * (width + 2);
      for (size_t d = 0; d < width; ++d) results[d] = sums_[d * columns_ + q];
      results[width] = largest_[q];
      results[width + 1] = totals_[q];
    }
  }

 private:
  static constexpr size_t most_columns = strip_vectors * lanes;

  // Some keys or values as floats, and their stride.
  std::pair<const float*, size_t> rows_of(const void* all, size_t stride, size_t size,
                                          int64_t first, size_t count) {
    if (!task_->are_halves) return {static_cast<const float*>(all) + first * stride, stride};
    for (size_t row = 0; row < count; ++row) {
      const uint16_t* halves = static_cast<const uint16_t*>(all) + (first + row) * stride;
      for_each_vector(size, [&](size_t d, size_t used) TENON_INLINED {
        uint16_t staged[lanes] = {};
        if (used < lanes) copy_unaligned(staged, halves + d, used * sizeof *halves);
        store_first(load_halves(used < lanes ? staged : halves + d), widened_ + row * size + d,
                    used);
      });
    }
    return {widened_, size};
  }

  void multiply(const QueryProduct& job) const {
    if (columns_ == lanes) query_tiles<1>(job);
    if (columns_ == 2 * lanes) query_tiles<2>(job);
    if (columns_ > 2 * lanes) query_tiles<strip_vectors>(job);
  }

  // Turns one vector's scores into weights, and finds the factors that rescale the earlier sums.
  void weigh(size_t column, int64_t first, size_t count) {
    float* scores = scores_ + column;
    const size_t stride = columns_;
    if (first < seen_by_all_.begin || first + static_cast<int64_t>(count) > seen_by_all_.end) {
      const IntVector begins = load_ints(begins_ + column);
      const IntVector ends = load_ints(ends_ + column);
      for (size_t key = 0; key < count; ++key) {
        const IntVector position = splat_int(static_cast<int32_t>(first + key));
        const auto is_seen = hn::AndNot(hn::Lt(position, begins), hn::Lt(position, ends));
        hn::StoreU(hn::IfThenElse(hn::RebindMask(floats, is_seen),
                                  hn::LoadU(floats, scores + key * stride), splat(hidden_score)),
                   floats, scores + key * stride);
      }
    }
    const Vector before = hn::LoadU(floats, largest_ + column);
    Vector most = before;
    for (size_t key = 0; key < count; ++key)
      most = at_least(hn::LoadU(floats, scores + key * stride), most);
    const Vector factors = exp_nonpositive(hn::Sub(before, most));
    const Vector unit = splat(task_->largest_weight);
    Vector total = splat(0);
    for (size_t key = 0; key < count; ++key) {
      const Vector weights = weights_of(hn::LoadU(floats, scores + key * stride), most, unit);
      hn::StoreU(weights, floats, scores + key * stride);
      total = hn::Add(total, weights);
    }
    hn::StoreU(most, floats, largest_ + column);
    hn::StoreU(factors, floats, factors_ + column);
    hn::StoreU(hn::MulAdd(hn::LoadU(floats, totals_ + column), factors, total), floats,
               totals_ + column);
  }

  const AttentionTask* task_;
  size_t columns_;
  float* queries_;  // [depth, query], as are the next two for the width and the keys.
  float* sums_;
  float* scores_;
  float* widened_;
  KeyRange seen_by_all_;
  int32_t begins_[most_columns];
  int32_t ends_[most_columns];
  float largest_[most_columns];
  float totals_[most_columns] = {};
  float factors_[most_columns];
};

void attend_by_queries(const AttentionTask& task) {
  QueryBlock block(task);
  for (int64_t first = task.keys_seen.begin; first < task.keys_seen.end; first += key_step)
    block.add_keys(first, std::min<size_t>(key_step, task.keys_seen.end - first));
  block.finish();
}
