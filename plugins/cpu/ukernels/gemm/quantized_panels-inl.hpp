// Kernels for narrow weights with float activations.

// Reads one group's rows. `read` subtracts the zero point but does not scale.
template <size_t Bits>
struct IntegerWeights {
  static constexpr size_t row_bytes = panel_width * Bits / 8;

  // An integer in the fraction field of one of these adds its value, from bit 0 or from bit 4.
  static HWY_INLINE Vector base(size_t v) { return splat(Bits == 4 && v == 1 ? 0x1p19F : 0x1p23F); }

  HWY_INLINE IntegerWeights(const QuantizedPanel& panel, size_t group) {
    unrolled<2>([&](size_t v) TENON_INLINED {
      zeros[v] = hn::Add(
          base(v), hn::ConvertTo(floats, load_ints(panel.zeros + group * panel_width + v * lanes)));
    });
  }

  HWY_INLINE Vector read(const uint8_t* row, size_t v) const {
    const Vector stored = hn::BitCast(floats, load_ints(Bits == 8 ? row + v * lanes : row));
    const Vector field = hn::BitCast(floats, splat_int(v == 0 ? 0x0F : 0xF0));
    return hn::Sub(Bits == 8 ? hn::Or(base(v), stored) : hn::OrAnd(base(v), stored, field),
                   zeros[v]);
  }

  Vector zeros[2];
};

template <bool IsBFloat16>
struct HalfWeights {
  static constexpr size_t row_bytes = panel_width * sizeof(uint16_t);

  HWY_INLINE HalfWeights(const QuantizedPanel& /*panel*/, size_t /*group*/) {}

  HWY_INLINE Vector read(const uint8_t* row, size_t v) const {
    const auto* halves = reinterpret_cast<const uint16_t*>(row) + v * lanes;
    if constexpr (IsBFloat16) return hn::BitCast(floats, hn::ShiftLeft<16>(load_ints(halves)));
    return load_halves(halves);
  }
};

HWY_INLINE Vector scales_of(const QuantizedPanel& panel, size_t group, size_t v) {
  return hn::LoadU(floats, panel.scales + group * panel_width + v * lanes);
}

template <class Weights>
void widen_panel(const QuantizedPanel& panel, float* out, size_t stride) {
  unrolled<2>([&](size_t v) TENON_INLINED {
    hn::StoreU(hn::LoadU(floats, panel.bias + v * lanes), floats, out + v * lanes);
  });
  const uint8_t* row = panel.rows;
  for (size_t index = 0; index < panel.group_count; ++index) {
    const Weights group(panel, index);
    const Vector scales[2] = {scales_of(panel, index, 0), scales_of(panel, index, 1)};
    for (size_t k = panel.group_lengths[index]; k > 0; --k, row += Weights::row_bytes) {
      out += stride;
      unrolled<2>([&](size_t v) TENON_INLINED {
        hn::StoreU(hn::Mul(group.read(row, v), scales[v]), floats, out + v * lanes);
      });
    }
  }
}

// Scales once per group. Four rows at a time have their own accumulators, to hide the FMA latency.
template <class Weights>
void multiply_row_by_panel(const QuantizedPanel& panel, const float* a, float* out) {
  constexpr size_t row_bytes = Weights::row_bytes;
  Vector totals[2] = {hn::LoadU(floats, panel.bias), hn::LoadU(floats, panel.bias + lanes)};
  const uint8_t* row = panel.rows;
  for (size_t index = 0; index < panel.group_count; ++index) {
    const Weights group(panel, index);
    Vector sums[8];
    unrolled<8>([&](size_t i) TENON_INLINED { sums[i] = splat(0); });
    __builtin_prefetch(panel.scales + (index + 8) * panel_width);
    const auto add_row = [&](size_t chain) TENON_INLINED {
      unrolled<2>([&](size_t v) TENON_INLINED {
        sums[chain * 2 + v] = hn::MulAdd(splat(*a), group.read(row, v), sums[chain * 2 + v]);
      });
      ++a;
      row += row_bytes;
    };
    for (size_t k = panel.group_lengths[index] / 4; k > 0; --k) {
      unrolled<(4 * row_bytes + 63) / 64>(
          [&](size_t line) TENON_INLINED { __builtin_prefetch(row + 2048 + 64 * line); });
      unrolled<4>(add_row);
    }
    for (size_t k = panel.group_lengths[index] % 4; k > 0; --k) add_row(0);
    unrolled<2>([&](size_t v) TENON_INLINED {
      totals[v] =
          hn::MulAdd(hn::Add(hn::Add(sums[v], sums[2 + v]), hn::Add(sums[4 + v], sums[6 + v])),
                     scales_of(panel, index, v), totals[v]);
    });
  }
  unrolled<2>([&](size_t v) TENON_INLINED { hn::StoreU(totals[v], floats, out + v * lanes); });
}

template <class Weights>
constexpr QuantizedPanelKernels quantized_panel_kernels{widen_panel<Weights>,
                                                        multiply_row_by_panel<Weights>};
