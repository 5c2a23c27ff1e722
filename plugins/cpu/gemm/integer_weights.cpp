#include "gemm/integer_weights.hpp"

#include <cmath>

namespace tenon::cpu {
namespace {

// The sum of the magnitudes of one output channel's constant weights, minus their zero point.
int64_t l1_norm(const StoredNumbers& weights, const MatrixStack& stack, size_t matrix,
                size_t column) {
  const size_t start = stack.column_start(matrix, column);
  const int32_t zero = weights.zero(weights.parameter_of(start));
  int64_t sum = 0;
  for (const size_t offset : stack.depth_offsets)
    sum += std::abs(weights.integer(start + offset) - zero);
  return sum;
}

// Whether one channel's weights have an L1 norm of at most `limit`. Reads them only if necessary.
bool l1_norm_at_most(double limit, Value weights, const MatrixStack& stack, size_t channel) {
  if (255.0 * static_cast<double>(stack.depth()) <= limit) return true;
  if (!weights.is_constant()) return false;
  const StoredNumbers stored(weights);
  for (size_t matrix = 0; matrix < stack.starts.size(); ++matrix) {
    const size_t column = channel - stack.first_channel(matrix);
    if (column < stack.columns &&
        !(static_cast<double>(l1_norm(stored, stack, matrix, column)) <= limit))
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

size_t packed_integer_count(const Machine& machine, const DotKernels& kernels,
                            const MatrixStack& stack, Merging merging = {}) {
  return stack.starts.size() / merging.groups() *
         divide_up(stack.columns * merging.parts, machine.simd->panel_width) *
         integer_panel_size(machine, kernels, merging.depth_of(stack));
}

// Reads columns of 4- or 8-bit weights, shifted to be signed.
class ColumnReader {
 public:
  ColumnReader(const StoredNumbers& weights, const MatrixStack& stack, Merging merging)
      : weights_(weights), stack_(&stack), merging_(merging) {
    is_contiguous_ = weights.bits() == 8 && merging.parts == 1;
    for (size_t k = 0; k < stack.depth() && is_contiguous_; ++k)
      is_contiguous_ = stack.depth_offsets[k] == k;
  }

  // Writes the weights from `first` on, `count` of them, of one column of a merged matrix.
  void read(size_t matrix, size_t column, size_t first, size_t count, int8_t* out) const {
    const StoredNumbers weights = weights_;  // A local copy, which the stores cannot alias.
    const size_t part = column / stack_->columns;
    const size_t start = stack_->column_start(matrix * merging_.groups() + part % merging_.groups(),
                                              column % stack_->columns);
    const size_t* offsets = stack_->depth_offsets.data();
    const int middle = 1 << (weights.bits() - 1);
    const auto weight = [&](size_t offset) {
      return static_cast<int8_t>(weights.offset_binary(start + offset) - middle);
    };
    if (is_contiguous_) {
      for (size_t k = 0; k < count; ++k) out[k] = weight(first + k);
    } else if (merging_.parts == 1) {
      for (size_t k = 0; k < count; ++k) out[k] = weight(offsets[first + k]);
    } else {
      const auto zero =
          static_cast<int8_t>(packed_zero(weights, weights.zero(weights.parameter_of(start))));
      const size_t merged_run = merging_.merged_run();
      for (size_t k = first; k < first + count; ++k) {
        const size_t in_run = k % merged_run - part * merging_.step;  // May wrap around.
        *out++ =
            in_run < merging_.run ? weight(offsets[k / merged_run * merging_.run + in_run]) : zero;
      }
    }
  }

 private:
  StoredNumbers weights_;
  const MatrixStack* stack_;
  Merging merging_;
  bool is_contiguous_;
};

template <size_t Terms>
void scatter_words(const int8_t* weights, size_t count, size_t width, int8_t* column) {
  for (size_t k = 0; k < count; k += Terms) std::memcpy(column + k * width, weights + k, Terms);
}

// Packs `used` columns of a row-major matrix of bytes, and adds up each. An exclusive or with
// `flip` makes a byte signed. The compiler vectorises the inner loop.
template <size_t Terms>
void pack_row_major(const std::byte* matrix, Span<const size_t> rows, int8_t flip, size_t used,
                    size_t width, int8_t* __restrict words, int32_t* __restrict totals) {
  int8_t padding[max_panel_width];
  std::ranges::fill(padding, flip);
  for (size_t k = 0; k < rows.size(); k += Terms, words += Terms * width) {
    const int8_t* terms[Terms];
    for (size_t t = 0; t < Terms; ++t)
      terms[t] =
          k + t < rows.size() ? reinterpret_cast<const int8_t*>(matrix) + rows[k + t] : padding;
    for (size_t n = 0; n < used; ++n) {
      int16_t sum = 0;
      for (size_t t = 0; t < Terms; ++t) {
        words[n * Terms + t] = static_cast<int8_t>(terms[t][n] ^ flip);
        sum = static_cast<int16_t>(sum + words[n * Terms + t]);
      }
      totals[n] += sum;
    }
  }
}

// Packs in the layout of IntegerBlock::panels, a piece of the depth at a time.
void pack_integers(const Machine& machine, const DotKernels& kernels, const MatrixStack& stack,
                   const StoredNumbers& weights, Merging merging, int8_t* panels) {
  constexpr size_t piece = 256;
  const size_t depth = merging.depth_of(stack);
  const size_t columns = stack.columns * merging.parts;
  const size_t panel_size = integer_panel_size(machine, kernels, depth);
  const size_t width = machine.simd->panel_width;
  const size_t across = divide_up(columns, width);
  const ColumnReader reader(weights, stack, merging);
  const bool is_row_major = weights.bits() == 8 && merging.parts == 1 && stack.column_stride == 1;
  machine.for_each(stack.starts.size() / merging.groups() * across, panel_size, [&](size_t index) {
    int8_t* panel = panels + index * panel_size;
    const size_t column = index % across * width;
    const size_t used = std::min(width, columns - column);
    if (used < width || depth % kernels.depth_unit != 0) std::fill_n(panel, panel_size, 0);
    int32_t totals[max_panel_width] = {};
    if (is_row_major)
      (kernels.terms == 4
           ? pack_row_major<4>
           : pack_row_major<2>)(weights.bytes() + stack.column_start(index / across, column),
                                stack.depth_offsets, weights.offset() == 0 ? INT8_MIN : 0, used,
                                width, panel + sizeof(int32_t) * width, totals);
    for (size_t k = 0; !is_row_major && k < depth; k += piece) {
      const size_t count = std::min(piece, depth - k);
      for (size_t n = 0; n < used; ++n) {
        int8_t part[piece + 4];
        reader.read(index / across, column + n, k, count, part);
        std::fill_n(part + count, 4, 0);
        totals[n] += machine.simd->integers->readers.of(Storage::int8).total(part, count);
        int8_t* to = panel + (sizeof(int32_t) + k) * width + n * kernels.terms;
        (kernels.terms == 4 ? scatter_words<4> : scatter_words<2>)(part, count, width, to);
      }
    }
    std::memcpy(panel, totals, width * sizeof(int32_t));
  });
}

// The activations after a Relu or the like have their zero point near the bottom of the range, and
// few of them near the top. A picture has the same zero point, but any values.
bool is_mostly_small(Value input) {
  const auto encoding = integer_encoding_of(input);
  return encoding && encoding->zero - encoding->low <= 24 && input.producer() && input.rank() > 0 &&
         input.dims().back() >= 8;
}

// Quantisers can limit weights to 7 bits (reduce_range) so that x86's vpmaddubsw cannot saturate.
bool fits_7_bits(Value constant) {
  const StoredNumbers weights(constant);
  for (size_t i = 0, count = constant.type().count(); weights.bits() == 8 && i < count; ++i)
    if (std::abs(weights.offset_binary(i) - 128) > 64) return false;
  // Merged groups have zero points among their weights.
  const tenon_quantization* parameters = constant.type().quantization();
  for (size_t i = 0; parameters && i < parameters->count; ++i)
    if (std::abs(packed_zero(weights, weights.zero(i))) > 64) return false;
  return true;
}

}  // namespace

const DotKernels& dot_kernels_for(const Request& request, bool is_depthwise, bool has_zeros) {
  const Value weights = request.head().input(1);
  return request.machine.simd->integers->choose_dots(
      {!has_zeros && element_size(request.pattern.input()) == 1,
       !is_depthwise && is_mostly_small(request.pattern.input()),
       request.machine.may_use_dot_products,
       [weights] { return weights.is_constant() && fits_7_bits(weights); }});
}

Result<IntegerPanels> IntegerPanels::pack(const Request& request, const MatrixStack& stack,
                                          Merging merging) {
  const Value weights = request.head().input(1);
  IntegerPanels panels(request);
  const DotKernels& kernels = panels.kernels();
  const auto fill = [&](int8_t* packed) {
    pack_integers(request.machine, kernels, stack, StoredNumbers(weights), merging, packed);
  };
  TENON_TRY_ASSIGN(panels.packed_,
                   request.args.share_packed<int8_t>(
                       {weights},
                       concat("integers ", kernels.depth_unit, " ", merging.parts, " ", merging.run,
                              " ", merging.step, " ", merging.are_pixels, " ", key_of(stack)),
                       packed_integer_count(request.machine, kernels, stack, merging), fill));
  return panels;
}

Result<IntegerPanels> IntegerPanels::pack_at_run(const Request& request, MatrixStack stack) {
  IntegerPanels panels(request);
  TENON_TRY_ASSIGN(panels.scratch_, request.args.add_scratch(packed_integer_count(
                                        request.machine, panels.kernels(), stack)));
  panels.input_ = request.index_of(request.pattern.operands[1].source);
  panels.stack_ = std::move(stack);
  return panels;
}

const int8_t* IntegerPanels::prepare(const RunArgs& args) const {
  if (!stack_) return packed_;
  const StoredNumbers weights(args.inputs()[input_].type(), args.input<std::byte>(input_));
  pack_integers(machine_, *kernels_, *stack_, weights, {}, args.scratch<int8_t>(scratch_));
  return args.scratch<int8_t>(scratch_);
}

void QuantizedChannels::repeat(size_t copies) {
  const size_t count = bias.size() - integer_slack;
  const auto extend = [&](auto& list) {
    if (list.empty()) return;
    list.resize(copies * count + integer_slack);
    for (size_t c = count; c < list.size(); ++c) list[c] = list[c - count];
  };
  if (copies == 1) return;
  extend(bias);
  extend(wide_bias);
  extend(zeros);
  extend(multipliers);
}

std::optional<QuantizedChannels> QuantizedChannels::of(Node head, const MatrixStack& stack) {
  const Encoding input = *encoding_of(head.input(0));
  const double output_scale = encoding_of(head.output())->scale;
  const double largest_input = std::max(input.high - input.zero, input.zero - input.low);
  const StoredNumbers weights(head.input(1));
  const bool is_per_channel = head.input(1).type().quantization()->count > 1;
  const size_t size = stack.channels() + integer_slack;
  QuantizedChannels channels{
      std::vector<int32_t>(size), {}, std::vector<int32_t>(size), std::vector<float>(size)};
  std::vector<double> biases(size);
  bool is_bias_wide = false;
  for (size_t c = 0; c < stack.channels(); ++c) {
    const size_t parameter = is_per_channel ? c : 0;
    const double unit = double{input.scale} * weights.scale(parameter);
    const double bias = integer_bias(head.input(2), c, unit);
    const auto fits_in = [&](double room) {
      return l1_norm_at_most(room / largest_input, head.input(1), stack, c);
    };
    channels.multipliers[c] = static_cast<float>(unit / output_scale);
    if (!std::isfinite(channels.multipliers[c])) return std::nullopt;
    if (!(std::abs(bias) < 0x1p52)) return std::nullopt;
    biases[c] = bias;
    if (!channels.may_overflow && !fits_in(INT32_MAX - std::abs(bias))) {
      is_bias_wide = true;
      channels.may_overflow = !fits_in(INT32_MAX);
    }
    channels.zeros[c] = packed_zero(weights, weights.zero(parameter));
  }
  const bool is_one_gemm =
      !head.is("ConvTransposeChannelsLast") && (stack.columns > 1 || stack.starts.size() == 1);
  if (channels.may_overflow && (!is_one_gemm || input.storage != Storage::int16))
    return std::nullopt;
  if (is_bias_wide) {
    channels.wide_bias = std::move(biases);
  } else {
    std::ranges::transform(biases, channels.bias.begin(),
                           [](double bias) { return static_cast<int32_t>(bias); });
  }
  for (size_t c = stack.channels(); c < size; ++c)
    channels.multipliers[c] = channels.multipliers[c - stack.channels()];
  if (std::ranges::all_of(channels.zeros, std::logical_not())) channels.zeros = {};
  return channels;
}

}  // namespace tenon::cpu
