// The float GEMM microkernel. Convolutions use it too, as an implicit GEMM.
//
// A block is computed one strip of columns at a time, and a strip one tile of rows at a time. Each
// result is summed in the order of the depth, so no tile shape or blocking changes its rounding.

// With one row, a tile needs this many vectors to keep the FMA units busy.
constexpr size_t vectors_for_one_row = 2 * panels_for_one_row;

// Some vectors of columns, over all or part of the depth.
struct Strip {
  const float* a;
  const size_t* row_offsets;
  size_t rows;
  const size_t* run_offsets;
  size_t run_count;
  size_t run_length;
  const float* weights;
  size_t weight_offsets[vectors_for_one_row];  // Of each vector. The first is 0.
  const float* starts;                         // The biases, or the sums so far.
  size_t start_stride;
  const float* residual;
  float* out;
  size_t out_stride;
  size_t last_count;  // How many lanes of the last vector are used.
  Clamp clamp;
  const float* ahead;  // The weights that come next, which the tiles share out to prefetch.
  size_t ahead_step;
  size_t panel_size;
};

// For instruction sets without a fast masked store. It is not inlined, so that tiles stay small.
[[maybe_unused]] HWY_NOINLINE void store_edge(const Strip& strip, const float* sums, size_t rows,
                                              size_t at) {
  for (size_t r = 0; r < rows; ++r, at += strip.out_stride) {
    Vector sum = hn::LoadU(floats, sums + r * lanes);
    if (strip.residual) sum = hn::Add(sum, load_first(strip.residual + at, strip.last_count));
    store_first(clamped(sum, strip.clamp.low, strip.clamp.high), strip.out + at, strip.last_count);
  }
}

template <size_t Rows, size_t Vectors>
HWY_INLINE void store_tile(const Strip& strip, Vector* sums, size_t row) {
  const size_t stride = strip.out_stride;
  const auto used = hn::FirstN(floats, strip.last_count);
  const bool is_staged = !has_masked_stores && strip.last_count < lanes;
  if (HWY_UNLIKELY(is_staged)) {
    float edge[Rows * lanes];
    unrolled<Rows>([&](size_t r) TENON_INLINED {
      hn::StoreU(sums[(r + 1) * Vectors - 1], floats, edge + r * lanes);
    });
    store_edge(strip, edge, Rows, row * stride + (Vectors - 1) * lanes);
  }
  // Calls `body(sum, address, is_masked)` for each vector that is not yet stored.
  const auto for_each_sum = [&](auto* corner, const auto& body) TENON_INLINED {
    unrolled<Rows>([&](size_t r) TENON_INLINED {
      unrolled<Vectors>([&](size_t v) TENON_INLINED {
        if (v + 1 < Vectors || !is_staged)
          body(sums[r * Vectors + v], corner + v * lanes, has_masked_stores && v + 1 == Vectors);
      });
      corner += stride;
    });
  };
  if (strip.residual) {
    for_each_sum(strip.residual + row * stride, [&](Vector& sum, const float* at,
                                                    bool is_masked) TENON_INLINED {
      sum = hn::Add(sum, is_masked ? hn::MaskedLoad(used, floats, at) : hn::LoadU(floats, at));
    });
  }
  const Vector low = splat(strip.clamp.low);
  const Vector high = splat(strip.clamp.high);
  for_each_sum(strip.out + row * stride, [&](Vector sum, float* at, bool is_masked) TENON_INLINED {
    if (is_masked) {
      hn::BlendedStore(clamped(sum, low, high), used, floats, at);
    } else {
      hn::StoreU(clamped(sum, low, high), floats, at);
    }
  });
}

// Computes one tile, with its Rows x Vectors accumulators in registers.
template <size_t Rows, size_t Vectors>
HWY_INLINE void gemm_tile(const Strip& strip, size_t row, const char* ahead) {
  Vector sums[Rows * Vectors];
  const float* start = strip.starts + row * strip.start_stride;
  const float* a[Rows];
  unrolled<Rows>([&](size_t r) TENON_INLINED {
    unrolled<Vectors>([&](size_t v) TENON_INLINED {
      sums[r * Vectors + v] = hn::LoadU(floats, start + v * lanes);
    });
    start += strip.start_stride;
    a[r] = strip.a + strip.row_offsets[row + r];
  });
  const float* weights = strip.weights;
  const auto weights_of = [&](size_t v) TENON_INLINED {
    return hn::Load(floats, weights + (v == 0 ? 0 : strip.weight_offsets[v]));
  };
  const auto add = [&](ptrdiff_t k) TENON_INLINED {
    add_term<Rows, Vectors>(
        sums, [&](size_t r, size_t /*v*/) TENON_INLINED { return splat(a[r][k]); }, weights_of);
  };
  // A transposed A has runs of one element.
  const size_t single_runs = Rows > 4 && strip.run_length == 1 ? strip.run_count : 0;
  for (size_t run = 0; run < single_runs; ++run, weights += panel_width)
    add(static_cast<ptrdiff_t>(strip.run_offsets[run]));
  // Counting up to 0 from pointers to the ends of the runs saves a register.
  for (size_t run = single_runs, last_end = 0; run < strip.run_count; ++run) {
    const size_t end = strip.run_offsets[run] + strip.run_length;
    const auto step = static_cast<ptrdiff_t>(end - std::exchange(last_end, end));
    unrolled<Rows>([&](size_t r) TENON_INLINED { a[r] += step; });
    for (auto k = -static_cast<ptrdiff_t>(strip.run_length); k != 0; ++k, weights += panel_width) {
      if constexpr (Rows > 1 && Vectors > 1) {
        __builtin_prefetch(ahead, 0, 2);
        if constexpr (lanes > 8) __builtin_prefetch(ahead + 64, 0, 2);
        ahead += strip.ahead_step;
      }
      if constexpr (Vectors == vectors_for_one_row) {
        unrolled<Vectors>([&](size_t v) TENON_INLINED {
          if (v * lanes % 16 == 0) __builtin_prefetch(weights + strip.weight_offsets[v] + 256);
        });
      }
      add(k);
    }
  }
  store_tile<Rows, Vectors>(strip, sums, row);
}

// Computes `count` tiles, from number `tile` and row `row` on. The next strip may span two panels.
// Then even tiles prefetch one, and odd tiles the other.
constexpr size_t prefetched_panels = strip_vectors > 2 ? 2 : 1;
template <size_t Rows, size_t Vectors>
HWY_NOINLINE void equal_tiles(const Strip& strip, size_t tile, size_t row, size_t count) {
  const size_t share = strip.run_count * strip.run_length * strip.ahead_step;
  for (const size_t end = tile + count; tile < end; ++tile, row += Rows) {
    const auto* ahead =
        reinterpret_cast<const char*>(strip.ahead + tile % prefetched_panels * strip.panel_size);
    gemm_tile<Rows, Vectors>(strip, row, ahead + tile / prefetched_panels * share);
  }
}

// Splits the rows evenly among the tiles: a last tile of one or two rows would be inefficient.
template <size_t Vectors, size_t... Rows>
void gemm_tiles(Strip& strip, std::index_sequence<Rows...> /*rows*/) {
  static constexpr std::array of_height{equal_tiles<Rows + 1, Vectors>...};
  const auto rows = static_cast<uint32_t>(strip.rows);
  const uint32_t tiles = (rows + sizeof...(Rows) - 1) / sizeof...(Rows);
  const uint32_t shares = std::max<uint32_t>(tiles / prefetched_panels, 1);
  strip.ahead_step = (uint32_t{panel_width * sizeof(float)} + shares - 1) / shares;
  const size_t height = rows / tiles;
  const size_t taller = rows % tiles;
  if (taller > 0) of_height[height](strip, 0, 0, taller);
  of_height[height - 1](strip, taller, taller * (height + 1), tiles - taller);
}

void gemm_strip(Strip& strip, size_t vectors) {
  if (vectors == 1) gemm_tiles<1>(strip, std::make_index_sequence<tile_rows(1)>());
  if (vectors == 2) gemm_tiles<2>(strip, std::make_index_sequence<tile_rows(2)>());
  if (vectors == 3) gemm_tiles<3>(strip, std::make_index_sequence<tile_rows(3)>());
  if (vectors == vectors_for_one_row) equal_tiles<1, vectors_for_one_row>(strip, 0, 0, 1);
}

// Computes a strip in parts of the depth, whose weights stay in the cache while all the tiles read
// them. A part is some whole runs, or a piece of one.
HWY_NOINLINE void gemm_strip_in_parts(const Strip& whole, size_t vectors, size_t most_depth) {
  HWY_ALIGN float sums[max_gemm_rows * 3 * lanes];
  const size_t runs = std::max<size_t>(most_depth / whole.run_length, 1);
  const size_t pieces = (whole.run_length + most_depth - 1) / most_depth;
  Strip part = whole;
  part.residual = nullptr;
  part.out = sums;
  part.out_stride = vectors * lanes;
  part.last_count = lanes;
  part.clamp = {};
  for (size_t run = 0; run < whole.run_count; run += runs) {
    for (size_t piece = 0; piece < pieces; ++piece) {
      const size_t first = whole.run_length * piece / pieces;
      part.a = whole.a + first;
      part.run_offsets = whole.run_offsets + run;
      part.run_count = std::min(runs, whole.run_count - run);
      part.run_length = whole.run_length * (piece + 1) / pieces - first;
      const float* next = part.weights + part.run_count * part.run_length * panel_width;
      part.ahead = next;
      if (run + runs >= whole.run_count && piece + 1 == pieces)
        std::tie(part.residual, part.out, part.out_stride, part.last_count, part.clamp,
                 part.ahead) = std::tie(whole.residual, whole.out, whole.out_stride,
                                        whole.last_count, whole.clamp, whole.ahead);
      gemm_strip(part, vectors);
      part.weights = next;
      part.starts = sums;
      part.start_stride = vectors * lanes;
    }
  }
}

void gemm(const GemmBlock& block) {
  const size_t depth = block.run_count * block.run_length;
  const size_t panel_size = (depth + 1) * panel_width;
  const auto offset_of = [&](size_t vector) {
    return vector / 2 * panel_size + vector % 2 * lanes;
  };
  HWY_ALIGN float biases[vectors_for_one_row * lanes];
  Strip strip{.a = block.a,
              .row_offsets = block.row_offsets,
              .rows = block.rows,
              .run_offsets = block.run_offsets,
              .run_count = block.run_count,
              .run_length = block.run_length,
              .starts = biases,
              .out_stride = block.out_stride,
              .clamp = block.clamp,
              .panel_size = panel_size};
  const size_t total = (block.columns + lanes - 1) / lanes;
  for (size_t first = 0, vectors = 0; first < total; first += vectors) {
    vectors = block.rows == 1 && total - first >= vectors_for_one_row ? vectors_for_one_row
                                                                      : next_strip(total - first);
    const float* panel = block.panels + offset_of(first);
    for (size_t v = 0; v < vectors; ++v) {
      strip.weight_offsets[v] = offset_of(first + v) - offset_of(first);
      hn::Store(hn::Load(floats, panel + strip.weight_offsets[v]), floats, biases + v * lanes);
    }
    strip.weights = panel + panel_width;
    strip.ahead = block.ahead ? static_cast<const float*>(block.ahead)
                              : block.panels + (first + vectors + 1) / 2 * panel_size;
    strip.residual = block.residual ? block.residual + first * lanes : nullptr;
    strip.out = block.out + first * lanes;
    strip.last_count = std::min(lanes, block.columns - (first + vectors - 1) * lanes);
    if (depth > block.most_depth && block.rows > tile_rows(vectors)) {
      gemm_strip_in_parts(strip, vectors, block.most_depth);
    } else {
      gemm_strip(strip, vectors);
    }
  }
}
