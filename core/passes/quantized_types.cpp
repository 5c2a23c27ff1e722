#include "passes/quantized_types.hpp"

namespace tenon::core {
namespace {

int64_t count_of_fixed(DimsView dims) {
  return std::accumulate(dims.begin(), dims.end(), int64_t{1}, std::multiplies());
}

// Blockwise scales and zero points form a tensor, which must be transposed like the data.
void permute_blocks(const Quantization& from, Dims dims, const Permutation& perm,
                    Quantization& to) {
  dims[from.axis] = (dims[from.axis] + from.block_size - 1) / from.block_size;
  Dims strides(dims.size());
  for (size_t axis = 0; axis < dims.size(); ++axis)
    strides[axis] = count_of_fixed(DimsView(dims).subspan(axis + 1));
  std::vector<float> scales(from.scales.size());
  std::vector<int32_t> zero_points(scales.size());
  for (int64_t target = 0; target < std::ssize(scales); ++target) {
    int64_t source = 0;
    int64_t rest = target;
    for (size_t axis = perm.size(); axis-- > 0; rest /= dims[perm[axis]])
      source += rest % dims[perm[axis]] * strides[perm[axis]];
    scales[target] = from.scales[source];
    zero_points[target] = from.zero_points[source];
  }
  to.scales = std::move(scales);
  to.zero_points = std::move(zero_points);
}

TensorType with_axis(TensorType type, int64_t axis, int64_t block_size) {
  if (type.quantization->axis == axis && type.quantization->block_size == block_size) return type;
  Quantization parameters = *type.quantization;
  parameters.axis = static_cast<int32_t>(axis);
  parameters.block_size = block_size;
  type.quantization = std::move(parameters);
  return type;
}

}  // namespace

TensorType permuted_type(const TensorType& type, const Permutation& perm) {
  TensorType result = type;
  result.dims = permuted(type.dims, perm);
  if (!type.quantization.varies()) return result;
  Quantization parameters = *type.quantization;
  parameters.axis = static_cast<int32_t>(inverse(perm)[parameters.axis]);
  if (parameters.block_size > 0) permute_blocks(*type.quantization, type.dims, perm, parameters);
  result.quantization = std::move(parameters);
  return result;
}

std::optional<TensorType> reshaped_type(const TensorType& type, const Dims& dims) {
  TensorType result = type;
  result.dims = dims;
  if (!type.quantization.varies()) return result;
  if (!type.is_fixed() || !is_fixed(dims) || count_of_fixed(dims) == 0) return std::nullopt;

  const int64_t block = type.quantization->block_size;
  const int64_t dim = type.dims[type.quantization->axis];
  const int64_t inner = count_of_fixed(DimsView(type.dims).subspan(type.quantization->axis + 1));
  for (int64_t axis = 0; axis < std::ssize(dims); ++axis) {
    const bool keeps_blocks = block > 0 && dim % block == 0 && dims[axis] % block == 0;
    if (count_of_fixed(DimsView(dims).subspan(axis + 1)) == inner &&
        (dims[axis] == dim || keeps_blocks))
      return with_axis(result, axis, block);
  }
  // Merging per-axis rows into longer rows turns per-axis quantisation into blockwise.
  if (block == 0 && dim * inner == count_of_fixed(dims) && dims.back() % inner == 0)
    return with_axis(result, std::ssize(dims) - 1, inner);
  return std::nullopt;
}

bool has_quantized_operand(const Graph& graph, const Node& node) {
  const auto is_quantized = [&](ValueId id) { return id && graph.values[id].type.quantization; };
  return std::ranges::any_of(node.inputs, is_quantized) ||
         std::ranges::any_of(node.outputs, is_quantized);
}

Result<ValueId> cast_like(GraphBuilder& builder, ValueId value, const TensorType& type,
                          std::string name) {
  if (are_stored_alike(builder.type(value), type)) return value;
  const int64_t to = type.quantization ? TENON_FLOAT32 : type.element;
  return builder.apply({Operator::onnx("Cast"), {value}, {{"to", to}}, std::move(name)}, type);
}

}  // namespace tenon::core
