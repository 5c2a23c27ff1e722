#include "base/gemm_operands.hpp"

#include <cmath>

namespace tenon::reference {
namespace {

using Kind = Arithmetic::Kind;

bool is_narrow_quantized(Value value) {
  return is_quantized(value) && tenon_element_bits(value.element()) <= 16;
}

RealView input_view(const Arithmetic& arithmetic, const RunArgs& run, size_t index) {
  if (arithmetic.kind != Kind::integers) return RealView(run.inputs()[index]);
  return {run.inputs()[index],
          {.granularity = index == 0 ? arithmetic.input_zero_points : arithmetic.weight_zero_points,
           .zero_points = NumberArray(run.inputs()[index + 2])}};
}

}  // namespace

Arithmetic Arithmetic::of(Node node, DimsView channel_axes) {
  if (!is_narrow_quantized(node.input(0)) || !is_narrow_quantized(node.input(1))) return {};
  const tenon_quantization& weights = *node.input(1).type().quantization();
  const bool is_per_channel =
      weights.block_size == 0 && std::ranges::count(channel_axes, weights.axis) > 0;
  const bool accumulates_integers =
      is_quantized_per_tensor(node.input(0)) && (weights.count == 1 || is_per_channel) &&
      (!is_quantized(node.output()) || is_quantized_per_tensor(node.output()));
  return {accumulates_integers ? Kind::requantized : Kind::reals};
}

GemmOperands::GemmOperands(const Arithmetic& arithmetic, const RunArgs& run)
    : kind_(arithmetic.kind),
      has_bias_(kind_ != Kind::integers && run.inputs()[2]),
      input_(input_view(arithmetic, run, 0)),
      weights_(input_view(arithmetic, run, 1)),
      bias_(run.inputs()[2]),
      output_(run.outputs()[0]) {}

void GemmOperands::read(const RealView& operand, Range range, double* items) const {
  if (kind_ == Kind::reals) {
    operand.read(range, items);
  } else {
    operand.read_unscaled(range, items);
  }
}

double GemmOperands::bias(int64_t offset, int64_t weight) const {
  double item = 0;
  read(bias_, {offset}, &item);
  if (kind_ == Kind::reals) return item;
  const double sum_scale = accumulator_scale(weight);
  if (!bias_.is_quantized()) return std::nearbyint(item / sum_scale);
  // Converters intend the bias scale to equal `sum_scale`, but round it to float32.
  const double scale = bias_.scale_at(offset);
  if (bias_.zero_point_at(offset) == 0 && std::abs(scale - sum_scale) <= 1e-6 * std::abs(sum_scale))
    return item;
  return std::nearbyint(item * scale / sum_scale);
}

double GemmOperands::integer_result(double sum, int64_t weight) const {
  if (kind_ == Kind::integers) return static_cast<int32_t>(static_cast<int64_t>(sum));
  return rescaled(sum,
                  accumulator_scale(weight) / (output_.is_quantized() ? output_.scale_at(0) : 1));
}

void GemmOperands::write(Range range, double* results) const {
  if (kind_ == Kind::requantized && output_.is_quantized()) {
    output_.write_unscaled(range, results);
  } else {
    output_.write(range, results);
  }
}

}  // namespace tenon::reference
