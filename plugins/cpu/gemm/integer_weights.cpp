#include "gemm/integer_weights.hpp"

#include <cmath>

namespace tenon::cpu {
namespace {

// The sum of `term(weight - zero point)` over one output channel's constant weights.
template <class Term>
int64_t sum_channel(const StoredNumbers& weights, const MatrixStack& stack, size_t matrix,
                    size_t column, const Term& term) {
  const size_t start = stack.column_start(matrix, column);
  const int32_t zero = weights.zero(weights.parameter_of(start));
  int64_t sum = 0;
  for (const size_t offset : stack.depth_offsets)
    sum += term(weights.integer(start + offset) - zero);
  return sum;
}

// Whether one channel's weights have an L1 norm of at most `limit`. Reads them only if necessary.
bool l1_norm_at_most(double limit, Value weights, const MatrixStack& stack, size_t channel) {
  if (255.0 * static_cast<double>(stack.depth()) <= limit) return true;
  if (!weights.is_constant()) return false;
  const StoredNumbers stored(weights);
  const auto magnitude = [](int64_t weight) { return std::abs(weight); };
  for (size_t matrix = 0; matrix < stack.starts.size(); ++matrix) {
    const size_t column = channel - stack.first_channel(matrix);
    if (column < stack.columns &&
        !(static_cast<double>(sum_channel(stored, stack, matrix, column, magnitude)) <= limit))
      return false;
  }
  return true;
}

// The bias as a multiple of `unit`, which is the input scale times the weight scale.
double integer_bias(Value bias, size_t channel, double unit) {
  if (!bias) return 0;
  const StoredNumbers stored(bias);
  const size_t index = bias.type().count() == 1 ? 0 : channel;
  if (is_plain_float(bias)) return std::nearbyint(stored.real(index) / unit);
  const size_t parameter = stored.parameter_of(index);
  const double steps = static_cast<double>(stored.integer(index)) - stored.zero(parameter);
  const double scale = stored.scale(parameter);
  // Converters intend the bias scale to equal `unit`, but round it to float32.
  if (stored.zero(parameter) == 0 && std::abs(scale - unit) <= 1e-6 * std::abs(unit)) return steps;
  return std::nearbyint(steps * scale / unit);
}

size_t packed_integer_count(const Machine& machine, const MatrixStack& stack, bool for_bytes) {
  return stack.starts.size() * divide_up(stack.columns, machine.simd->panel_width) *
         integer_panel_size(machine, stack.depth(), for_bytes);
}

// Packs one column in groups of `Terms` consecutive weights, and returns their sum. The arguments
// are passed by value so that the byte stores cannot alias them.
template <size_t Terms>
int32_t pack_column(const StoredNumbers weights, size_t start, Span<const size_t> offsets,
                    size_t width, int8_t* column) {
  const int middle = 1 << (weights.bits() - 1);
  int32_t sum = 0;
  const auto pack = [&](size_t k, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const int weight = weights.offset_binary(start + offsets[k + i]) - middle;
      column[k * width + i] = static_cast<int8_t>(weight);
      sum += weight;
    }
  };
  size_t k = 0;
  for (; k + Terms <= offsets.size(); k += Terms) pack(k, Terms);
  pack(k, offsets.size() - k);
  return sum;
}

// Packs 4- or 8-bit weights in the layout of IntegerPanel::weights, shifted to be signed.
void pack_integers(const Machine& machine, const MatrixStack& stack, const StoredNumbers& weights,
                   bool for_bytes, int8_t* panels) {
  const size_t panel_size = integer_panel_size(machine, stack.depth(), for_bytes);
  const size_t width = machine.simd->panel_width;
  for_each_panel(machine, stack, [&](size_t index, size_t matrix, size_t column, size_t used) {
    int8_t* panel = panels + index * panel_size;
    if (used < width || stack.depth() % 4 != 0) std::fill_n(panel, panel_size, 0);
    for (size_t n = 0; n < used; ++n) {
      const size_t start = stack.column_start(matrix, column + n);
      if (for_bytes) {
        const int32_t sum =
            pack_column<4>(weights, start, stack.depth_offsets, width, panel + 4 * (width + n));
        std::memcpy(panel + n * sizeof sum, &sum, sizeof sum);
      } else {
        pack_column<2>(weights, start, stack.depth_offsets, width, panel + 2 * n);
      }
    }
  });
}

// Quantisers can limit weights to 7 bits (reduce_range) so that x86's vpmaddubsw cannot saturate.
bool fits_7_bits(Value constant) {
  const StoredNumbers weights(constant);
  for (size_t i = 0, count = constant.type().count(); weights.bits() == 8 && i < count; ++i)
    if (std::abs(weights.offset_binary(i) - 128) > 64) return false;
  return true;
}

}  // namespace

Result<IntegerPanels> IntegerPanels::pack(const Request& request, const MatrixStack& stack,
                                          bool is_symmetric) {
  const Value weights = request.head().input(1);
  IntegerPanels panels(request.machine);
  if (is_symmetric && element_size(request.pattern.input()) == 1)
    panels.byte_gemm_ = request.machine.simd->integers->byte_gemm(fits_7_bits(weights));
  const bool for_bytes = panels.byte_gemm_ != nullptr;
  const auto fill = [&](int8_t* packed) {
    pack_integers(request.machine, stack, StoredNumbers(weights), for_bytes, packed);
  };
  TENON_TRY_ASSIGN(panels.packed_,
                   request.args.share_packed<int8_t>(
                       {weights}, (for_bytes ? "bytes " : "integers ") + key_of(stack),
                       packed_integer_count(request.machine, stack, for_bytes), fill));
  return panels;
}

Result<IntegerPanels> IntegerPanels::pack_at_run(const Request& request, MatrixStack stack) {
  IntegerPanels panels(request.machine);
  TENON_TRY_ASSIGN(panels.scratch_,
                   request.args.add_scratch(packed_integer_count(request.machine, stack, false)));
  panels.input_ = request.index_of(request.pattern.operands[1].source);
  panels.stack_ = std::move(stack);
  return panels;
}

const int8_t* IntegerPanels::prepare(const RunArgs& args) const {
  if (!stack_) return packed_;
  const StoredNumbers weights(args.inputs()[input_].type(), args.input<std::byte>(input_));
  pack_integers(machine_, *stack_, weights, false, args.scratch<int8_t>(scratch_));
  return args.scratch<int8_t>(scratch_);
}

std::optional<QuantizedChannels> QuantizedChannels::of(Node head, const MatrixStack& stack) {
  const Encoding input = *encoding_of(head.input(0));
  const double output_scale = encoding_of(head.output())->scale;
  const double largest_input = std::max(input.high - input.zero, input.zero - input.low);
  const StoredNumbers weights(head.input(1));
  const bool is_per_channel = head.input(1).type().quantization()->count > 1;
  const size_t size = stack.channels() + max_panel_width;
  QuantizedChannels channels{
      std::vector<int32_t>(size), {}, std::vector<int16_t>(2 * size), std::vector<float>(size)};
  for (size_t c = 0; c < stack.channels(); ++c) {
    const size_t parameter = is_per_channel ? c : 0;
    const double unit = double{input.scale} * weights.scale(parameter);
    const double bias = integer_bias(head.input(2), c, unit);
    const auto fits_in = [&](double room) {
      return l1_norm_at_most(room / largest_input, head.input(1), stack, c);
    };
    channels.multipliers[c] = static_cast<float>(unit / output_scale);
    if (!std::isfinite(channels.multipliers[c])) return std::nullopt;
    if (fits_in(INT32_MAX - std::abs(bias))) {
      channels.bias[c] = static_cast<int32_t>(bias);
    } else if (std::abs(bias) < 0x1p52 && fits_in(INT32_MAX)) {
      channels.wide_bias.resize(size);
      channels.wide_bias[c] = bias;
    } else {
      return std::nullopt;
    }
    std::fill_n(&channels.zeros[2 * c], 2, packed_zero(weights, weights.zero(parameter)));
  }
  if (std::ranges::all_of(channels.zeros, std::logical_not())) channels.zeros = {};
  return channels;
}

// The bias may overflow int32 here. The final sum fits, so the wraparound cancels out.
void QuantizedChannels::fold_input_zero(Node head, const MatrixStack& stack) {
  const StoredNumbers weights(head.input(1));
  const int32_t zero = encoding_of(head.input(0))->zero;
  for (size_t c = 0; c < stack.columns; ++c)
    bias[c] =
        static_cast<int32_t>(bias[c] - zero * sum_channel(weights, stack, 0, c, std::identity()));
}

}  // namespace tenon::cpu
