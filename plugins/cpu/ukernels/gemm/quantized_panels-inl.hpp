// Weight-only quantisation: kernels for 4- or 8-bit weights with float activations.

// One group's scales and zero points. `read` subtracts the zero point but does not scale.
template <size_t Bits>
struct QuantizedGroup {
  static constexpr size_t row_bytes = panel_width * Bits / 8;

  HWY_INLINE QuantizedGroup(const QuantizedPanel& panel, size_t group) {
    unrolled<2>([&](size_t v) TENON_INLINED {
      scales[v] = hn::LoadU(floats, panel.scales + group * panel_width + v * lanes);
      zeros[v] = load_ints(panel.zeros + group * panel_width + v * lanes);
    });
  }

  HWY_INLINE Vector read(const uint8_t* row, size_t v) const {
    IntVector stored = load_ints(Bits == 8 ? row + v * lanes : row);
    if (Bits == 4) stored = v == 0 ? hn::And(stored, splat_int(15)) : hn::ShiftRight<4>(stored);
    return hn::ConvertTo(floats, hn::Sub(stored, zeros[v]));
  }

  Vector scales[2];
  IntVector zeros[2];
};

template <size_t Bits>
void widen_panel(const QuantizedPanel& panel, float* out, size_t stride) {
  unrolled<2>([&](size_t v) TENON_INLINED {
    hn::StoreU(hn::LoadU(floats, panel.bias + v * lanes), floats, out + v * lanes);
  });
  const uint8_t* row = panel.rows;
  for (size_t index = 0; index < panel.group_count; ++index) {
    const QuantizedGroup<Bits> group(panel, index);
    for (size_t k = panel.group_lengths[index]; k > 0;
         --k, row += QuantizedGroup<Bits>::row_bytes) {
      out += stride;
      unrolled<2>([&](size_t v) TENON_INLINED {
        hn::StoreU(hn::Mul(group.read(row, v), group.scales[v]), floats, out + v * lanes);
      });
    }
  }
}

// Scales once per group. Even and odd rows use separate accumulators to hide the FMA latency.
template <size_t Bits>
void multiply_row_by_panel(const QuantizedPanel& panel, const float* a, float* out) {
  constexpr size_t row_bytes = QuantizedGroup<Bits>::row_bytes;
  Vector totals[2] = {hn::LoadU(floats, panel.bias), hn::LoadU(floats, panel.bias + lanes)};
  const uint8_t* row = panel.rows;
  for (size_t index = 0; index < panel.group_count; ++index) {
    const QuantizedGroup<Bits> group(panel, index);
    Vector sums[4] = {splat(0), splat(0), splat(0), splat(0)};
    const auto add_row = [&](size_t parity) TENON_INLINED {
      unrolled<2>([&](size_t v) TENON_INLINED {
        sums[parity * 2 + v] = hn::MulAdd(splat(*a), group.read(row, v), sums[parity * 2 + v]);
      });
      ++a;
      row += row_bytes;
    };
    for (size_t k = panel.group_lengths[index] / 2; k > 0; --k) unrolled<2>(add_row);
    if (panel.group_lengths[index] % 2 != 0) add_row(0);
    unrolled<2>([&](size_t v) TENON_INLINED {
      totals[v] = hn::MulAdd(hn::Add(sums[v], sums[2 + v]), group.scales[v], totals[v]);
    });
  }
  unrolled<2>([&](size_t v) TENON_INLINED { hn::StoreU(totals[v], floats, out + v * lanes); });
}

template <size_t Bits>
constexpr QuantizedPanelKernels quantized_panel_kernels{widen_panel<Bits>,
                                                        multiply_row_by_panel<Bits>};
