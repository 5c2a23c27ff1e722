#include "passes/qdq_parameters.hpp"

#include <cstring>

#include "ops/inference_context.hpp"

namespace tenon::core {
namespace {

// The bits of element `index` of a constant whose elements have at most 32 bits.
uint32_t bits_at(const Value& constant, size_t index) {
  const uint32_t width = tenon_element_bits(constant.type.element);
  uint32_t bits = 0;
  std::memcpy(&bits, &constant.data->bytes[index * width / 8], (width + 7) / 8);
  return width == 4 ? (bits >> (index % 2 * 4)) & 15U : bits;
}

Result<std::vector<float>> read_scales(const Value& constant) {
  const tenon_element element = constant.type.element;
  if (auto scales = read_floats(*constant.data, element)) return std::move(*scales);
  if (element != TENON_FLOAT16 && element != TENON_BFLOAT16)
    return invalid("the scale is {}", tenon_element_name(element));
  std::vector<float> scales(constant.data->bytes.size() / 2);
  for (size_t i = 0; i < scales.size(); ++i)
    scales[i] = from_half_bits(bits_at(constant, i), element);
  return scales;
}

void read_zero_points(const Value& constant, std::span<int32_t> zero_points) {
  const tenon_element element = constant.type.element;
  const bool is_signed = element == TENON_INT4 || element == TENON_INT8 || element == TENON_INT16;
  const uint32_t sign = is_signed ? 1U << (tenon_element_bits(element) - 1) : 0;
  const bool is_single = element_count(constant.type.dims) == 1;
  for (size_t i = 0; i < zero_points.size(); ++i)
    zero_points[i] = static_cast<int32_t>((bits_at(constant, is_single ? 0 : i) ^ sign) - sign);
}

}  // namespace

Result<TensorType> quantized_type(const Graph& graph, ValueId integers,
                                  const ParameterInputs& inputs) {
  TensorType type = graph.values[integers].type;
  if (!type.is_known()) return invalid("the type of the integers is not known");
  for (const ValueId id : {inputs.scale, inputs.zero_point})
    if (id && (graph.values[id].kind != ValueKind::constant || graph.values[id].type.quantization))
      return invalid("'{}' is not an unquantised constant", graph.values[id].name);

  TRY_ASSIGN(std::vector<float> scales, read_scales(graph.values[inputs.scale]));
  const int64_t zero_point_count =
      inputs.zero_point ? element_count(graph.values[inputs.zero_point].type.dims).value() : 1;
  if (scales.size() == 1) scales.assign(zero_point_count, float{scales[0]});
  if (zero_point_count != 1 && zero_point_count != std::ssize(scales))
    return invalid("there are {} scales but {} zero points", scales.size(), zero_point_count);
  std::vector<int32_t> zero_points(scales.size());
  if (inputs.zero_point) read_zero_points(graph.values[inputs.zero_point], zero_points);
  Quantization parameters{.scales = std::move(scales), .zero_points = std::move(zero_points)};
  if (parameters.scales.size() > 1) {
    // A type checks only the number of scales. While the input shape is dynamic, keep the node,
    // which checks their shape later.
    if (inputs.block_size > 0 && !type.is_fixed()) return invalid("the blocks are not known yet");
    parameters.axis =
        static_cast<int32_t>(inputs.axis < 0 ? inputs.axis + std::ssize(type.dims) : inputs.axis);
    parameters.block_size = inputs.block_size;
  }
  type.quantization = std::move(parameters);
  TRY(check_type(type));
  return type;
}

Result<TensorType> quantized_type(const Graph& graph, const Node& node) {
  const NodeReader reader(graph, node);
  if (!graph.values[node.outputs[0]].type.is_known()) return invalid("its type is not known");
  if (const auto precision = reader.attribute_or<int64_t>("precision", 0);
      precision != 0 && precision != TENON_FLOAT32)
    return invalid("it does not divide in float32");
  return quantized_type(graph, node.op.name == "QuantizeLinear" ? node.outputs[0] : node.inputs[0],
                        {node.input(1), node.input(2), reader.attribute<int64_t>("axis"),
                         reader.attribute<int64_t>("block_size")});
}

}  // namespace tenon::core
