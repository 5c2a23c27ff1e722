#include "base/gemm_operands.hpp"

#include <cmath>

namespace tenon::reference {
namespace {

using Kind = Arithmetic::Kind;

bool is_narrow(Value value) {
  return is_quantized(value) && tenon_element_bits(value.element()) <= 16;
}

Reals factor(const Arithmetic& arithmetic, const RunArgs& run, size_t index) {
  if (arithmetic.kind != Kind::integers) return Reals(run.inputs()[index]);
  return {run.inputs()[index],
          {.spread = index == 0 ? arithmetic.input_zero_points : arithmetic.weight_zero_points,
           .zero_points = Numbers(run.inputs()[index + 2])}};
}

}  // namespace

Arithmetic Arithmetic::of(Node node, DimsView channel_axes) {
  if (!is_narrow(node.input(0)) || !is_narrow(node.input(1))) return {};
  const tenon_quantization& weights = *node.input(1).type().quantization();
  const bool is_per_channel =
      weights.block_size == 0 && std::ranges::count(channel_axes, weights.axis) > 0;
  const bool sums_steps = is_quantized_per_tensor(node.input(0)) &&
                          (weights.count == 1 || is_per_channel) &&
                          (!is_quantized(node.output()) || is_quantized_per_tensor(node.output()));
  return {sums_steps ? Kind::rescaled : Kind::reals};
}

Products::Products(const Arithmetic& arithmetic, const RunArgs& run)
    : kind_(arithmetic.kind),
      has_bias_(kind_ != Kind::integers && run.inputs()[2]),
      input_(factor(arithmetic, run, 0)),
      weights_(factor(arithmetic, run, 1)),
      bias_(run.inputs()[2]),
      output_(run.outputs()[0]) {}

void Products::read(const Reals& operand, Run run, double* items) const {
  if (kind_ == Kind::reals) {
    operand.read(run, items);
  } else {
    operand.read_steps(run, items);
  }
}

double Products::bias(int64_t offset, int64_t weight) const {
  double item = 0;
  read(bias_, {offset}, &item);
  if (kind_ == Kind::reals) return item;
  const double unit = unit_of_sum(weight);
  if (!bias_.is_quantized()) return std::nearbyint(item / unit);
  // Converters mean the scale to be the sum's, but round it to float32.
  const double scale = bias_.scale_at(offset);
  if (bias_.zero_point_at(offset) == 0 && std::abs(scale - unit) <= 1e-6 * std::abs(unit))
    return item;
  return std::nearbyint(item * scale / unit);
}

double Products::integer_result(double sum, int64_t weight) const {
  if (kind_ == Kind::integers) return static_cast<int32_t>(static_cast<int64_t>(sum));
  return rescaled(sum, unit_of_sum(weight) / (output_.is_quantized() ? output_.scale_at(0) : 1));
}

void Products::write(Run run, double* results) const {
  if (kind_ == Kind::rescaled && output_.is_quantized()) {
    output_.write_steps(run, results);
  } else {
    output_.write(run, results);
  }
}

}  // namespace tenon::reference
