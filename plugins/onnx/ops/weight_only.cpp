// Weight-only quantised operators. The weights become quantised constants, which point into the
// file when its layout allows, and are never dequantised at import time.
#include "ops/microsoft.hpp"
#include "ops/weight_parameters.hpp"

namespace tenon::onnx {
namespace {

// Keeps the products of N, K and block_size from overflowing.
constexpr int64_t max_dim = int64_t{1} << 28;

Result<Value> known_input(const Rewriter& rewriter, size_t index, std::string_view name) {
  const Value value = rewriter.describe(rewriter.input(index));
  if (!value) return invalid("its input '", name, "' is missing");
  if (!is_known(value)) return unsupported("its input '", name, "' is not a constant");
  return value;
}

Result<int64_t> take_size(Rewriter& rewriter, std::string_view name, int64_t fallback = 0) {
  const int64_t size = rewriter.take_integer(name, fallback);
  if (size < 1 || size > max_dim) return invalid("its attribute '", name, "' cannot be ", size);
  return size;
}

Result<int64_t> take_bits(Rewriter& rewriter) {
  const int64_t bits = rewriter.take_integer("bits", 4);
  if (bits == 2 || bits == 4 || bits == 8) return bits;
  return unsupported("weights of ", bits, " bits are not supported");
}

Result<Scales> scales_of(const Rewriter& rewriter, size_t index, int64_t count) {
  TENON_TRY_ASSIGN(const Value stored, known_input(rewriter, index, "scales"));
  TENON_TRY_ASSIGN(Scales scales, Scales::read(stored));
  if (std::ssize(scales.items()) == count) return scales;
  return invalid("it has ", scales.items().size(), " scales, but needs ", count);
}

Result<std::vector<int32_t>> zero_points_of(const Rewriter& rewriter, size_t index,
                                            PackedLayout layout) {
  TENON_TRY_ASSIGN(const Value stored, known_input(rewriter, index, "zero_points"));
  return unpack_integers(stored, layout);
}

std::vector<int32_t> midpoints(int64_t bits, size_t count) {
  std::vector<int32_t> zero_points(count, 1 << (bits - 1));
  return zero_points;
}

// Reinterprets `stored` as unsigned `bits`-bit weights. 2-bit weights are widened to 4 bits.
ValueId unsigned_weights(Rewriter& rewriter, Value stored, int64_t bits, const Dims& dims,
                         const BlockParameters& parameters) {
  const auto add = [&](Span<const std::byte> bytes) {
    return rewriter.constant(std::string(stored.name()), bits == 8 ? TENON_UINT8 : TENON_UINT4,
                             dims, parameters.view(), bytes);
  };
  return bits == 2 ? add(widen_2_bit_to_4_bit(stored.bytes())) : add(stored.bytes());
}

// MatMulNBits' weights are [columns, blocks * block_size]: the last block is padded.
struct BlockedMatrix {
  static Result<BlockedMatrix> take(Rewriter& rewriter) {
    BlockedMatrix matrix;
    TENON_TRY_ASSIGN(matrix.bits, take_bits(rewriter));
    TENON_TRY_ASSIGN(matrix.columns, take_size(rewriter, "N"));
    TENON_TRY_ASSIGN(matrix.depth, take_size(rewriter, "K"));
    TENON_TRY_ASSIGN(matrix.block_size, take_size(rewriter, "block_size"));
    matrix.blocks = (matrix.depth + matrix.block_size - 1) / matrix.block_size;
    if (matrix.block_size * matrix.bits % 8 != 0)
      return invalid("a block of ", matrix.block_size, " weights of ", matrix.bits,
                     " bits is not a whole number of bytes");
    if (rewriter.take_integer("weight_prepacked", 0) != 0)
      return unsupported("weights that are packed for a device are not supported");
    return matrix;
  }
  int64_t padded_depth() const { return blocks * block_size; }

  int64_t bits = 0, columns = 0, depth = 0, block_size = 0, blocks = 0;
};

Status check_groups(const Rewriter& rewriter, const BlockedMatrix& matrix) {
  if (!rewriter.input(4)) return {};
  const Dims groups = rewriter.integers(rewriter.input(4)).value_or(Dims());
  bool is_in_order = std::ssize(groups) >= matrix.depth;
  for (int64_t k = 0; is_in_order && k < matrix.depth; ++k)
    is_in_order = groups[static_cast<size_t>(k)] == k / matrix.block_size;
  return is_in_order ? Status() : unsupported("a g_idx that reorders the blocks is not supported");
}

// Handles float zero points, which tenon's quantised types cannot hold. The weights use the
// midpoint instead, and this adds sum(A over a block) * scale * (midpoint - zero_point).
ValueId zero_point_correction(Rewriter& rewriter, const BlockedMatrix& matrix, ValueId rows) {
  const auto table = [&](size_t input) {
    return rewriter.add({"Reshape",
                         {rewriter.cast(rewriter.input(input), TENON_FLOAT32),
                          rewriter.list({matrix.columns, matrix.blocks})}});
  };
  const ValueId middle = rewriter.list<float>({static_cast<float>(1 << (matrix.bits - 1))});
  const ValueId offsets =
      rewriter.add({"Mul", {rewriter.add({"Sub", {middle, table(3)}}), table(2)}});
  const ValueId blocks =
      rewriter.add({"Reshape", {rows, rewriter.list({0, matrix.blocks, matrix.block_size})}});
  const ValueId sums = rewriter.add({"ReduceSum", {blocks, rewriter.list({2})}, {{"keepdims", 0}}});
  return rewriter.add({"Gemm", {sums, offsets}, {{"transB", 1}}});
}

// The operands are Gemm's, except that the first may have any rank.
ValueId float_product(Rewriter& rewriter, const BlockedMatrix& matrix, Values operands,
                      bool has_float_zero_points) {
  const ValueId a = operands[0];
  const bool is_matrix = rewriter.rank(a) == 2;
  if (!is_matrix) operands[0] = rewriter.add({"Flatten", {a}, {{"axis", -1}}});
  ValueId product = rewriter.add({"Gemm", operands, {{"transB", 1}}});
  if (has_float_zero_points)
    product =
        rewriter.add({"Add", {product, zero_point_correction(rewriter, matrix, operands[0])}});
  if (is_matrix) return product;
  return rewriter.add(
      rewriter.reshape_node(product, {rewriter.shape(a, 0, -1), rewriter.list({matrix.columns})}));
}

// The inputs are A, B, scales, zero_points, g_idx and bias.
Status matmul_n_bits(Rewriter& rewriter) {
  TENON_TRY_ASSIGN(const BlockedMatrix matrix, BlockedMatrix::take(rewriter));
  TENON_TRY(check_groups(rewriter, matrix));
  TENON_TRY_ASSIGN(const Value stored, known_input(rewriter, 1, "B"));
  BlockParameters parameters{.axis = 1, .block_size = matrix.block_size};
  TENON_TRY_ASSIGN(parameters.scales, scales_of(rewriter, 2, matrix.columns * matrix.blocks));
  const Value zero_points = rewriter.describe(rewriter.input(3));
  const bool are_packed = zero_points && zero_points.element() == TENON_UINT8;
  parameters.zero_points = midpoints(matrix.bits, parameters.scales.items().size());
  if (are_packed) {
    TENON_TRY_ASSIGN(parameters.zero_points,
                     zero_points_of(rewriter, 3, {matrix.bits, matrix.columns, matrix.blocks}));
  }
  const ValueId weights = unsigned_weights(rewriter, stored, matrix.bits,
                                           {matrix.columns, matrix.padded_depth()}, parameters);

  ValueId a = rewriter.cast(rewriter.input(0), TENON_FLOAT32);
  if (const int64_t missing = matrix.padded_depth() - matrix.depth; missing != 0)
    a = rewriter.add({"Pad", {a, rewriter.list({0, missing}), ValueId(), rewriter.list({-1})}});
  const ValueId bias =
      rewriter.input(5) ? rewriter.cast(rewriter.input(5), TENON_FLOAT32) : ValueId();
  const bool has_float_zero_points = zero_points && !are_packed;
  constexpr int64_t int8_activations = 4;
  const NewNode product =
      rewriter.take_integer("accuracy_level", 0) == int8_activations && !has_float_zero_points
          ? NewNode{.op = "MatMulNBits", .inputs = {a, weights, bias}, .domain = TENON_DOMAIN_TENON}
          : NewNode{"Identity",
                    {float_product(rewriter, matrix, {a, weights, bias}, has_float_zero_points)}};
  const bool is_float32 = rewriter.describe(rewriter.input(2)).element() == TENON_FLOAT32;
  rewriter.replace(
      is_float32
          ? product
          : NewNode{"Identity", {rewriter.cast_like(rewriter.add(product), rewriter.input(2))}});
  return {};
}

// The inputs are data, indices, scales and zero_points. uint8 data is packed along its last axis.
Status gather_blocks(Rewriter& rewriter) {
  TENON_TRY_ASSIGN(const Value stored, known_input(rewriter, 0, "data"));
  const tenon_element element = stored.element();
  const bool is_bytes = element == TENON_UINT8;
  if (!is_bytes && element != TENON_INT4 && element != TENON_UINT4)
    return invalid("its data cannot be ", tenon_element_name(element));
  TENON_TRY_ASSIGN(const int64_t bits, is_bytes ? take_bits(rewriter) : Result<int64_t>(4));
  TENON_TRY_ASSIGN(const int64_t block_size, take_size(rewriter, "block_size", 128));
  const int64_t axis = rewriter.take_integer("quantize_axis", 1);
  if (rewriter.dim(rewriter.input(0), axis).value_or(0) == 0 || stored.type().count() == 0)
    return invalid("its data ", stored.dims(), " has nothing to quantise along axis ", axis);

  Dims dims = stored.dims().to_vector();
  if (is_bytes) dims.back() *= 8 / bits;
  const auto block_axis = static_cast<size_t>(axis < 0 ? axis + std::ssize(dims) : axis);
  Dims blocks = dims;
  blocks[block_axis] = (dims[block_axis] + block_size - 1) / block_size;
  const int64_t count = element_count(blocks);
  BlockParameters parameters{.axis = block_axis, .block_size = block_size};
  TENON_TRY_ASSIGN(parameters.scales, scales_of(rewriter, 2, count));
  if (is_bytes) parameters.zero_points = midpoints(bits, parameters.scales.items().size());
  if (rewriter.input(3)) {
    const int64_t row = is_bytes ? blocks.back() : count;
    TENON_TRY_ASSIGN(parameters.zero_points, zero_points_of(rewriter, 3, {bits, count / row, row}));
  }
  const ValueId table = is_bytes ? unsigned_weights(rewriter, stored, bits, dims, parameters)
                                 : rewriter.constant(std::string(stored.name()), element, dims,
                                                     parameters.view(), stored.bytes());
  const ValueId rows = rewriter.add(
      {"Gather", {table, rewriter.input(1)}, {{"axis", rewriter.take_integer("gather_axis", 0)}}});
  rewriter.replace({"Identity", {rewriter.cast_like(rows, rewriter.input(2))}});
  return {};
}

template <class T>
std::vector<T> repeat_each(const std::vector<T>& items, int64_t times) {
  std::vector<T> repeated;
  for (const T item : items) repeated.insert(repeated.end(), static_cast<size_t>(times), item);
  return repeated;
}

// The file has [directions, depth, gates], with a scale for each direction or each gate column.
// LSTM expects [directions, gates, depth], so after the transpose each row is one block.
Result<ValueId> recurrent_weights(Rewriter& rewriter, size_t input, size_t scale) {
  TENON_TRY_ASSIGN(const Value stored, known_input(rewriter, input, input == 1 ? "W" : "R"));
  if (stored.rank() != 3 || tenon_element_bits(stored.element()) != 8 || stored.bytes().empty())
    return invalid("its weights cannot be ", stored.type().to_string());
  const int64_t directions = stored.dims()[0];
  const int64_t depth = stored.dims()[1];
  const int64_t gates = stored.dims()[2];
  const int64_t sharing = rewriter.rank(rewriter.input(scale)) == 2 ? 1 : gates;
  const int64_t count = directions * gates / sharing;
  TENON_TRY_ASSIGN(const auto scales, scales_of(rewriter, scale, count));
  TENON_TRY_ASSIGN(const auto zero_points, zero_points_of(rewriter, scale + 1, {8, 1, count}));

  std::vector<std::byte> transposed;
  transposed.reserve(stored.bytes().size());
  for (int64_t direction = 0; direction < directions; ++direction)
    for (int64_t gate = 0; gate < gates; ++gate)
      for (int64_t k = 0; k < depth; ++k)
        transposed.push_back(
            stored.bytes()[static_cast<size_t>((direction * depth + k) * gates + gate)]);
  const Quantization rows{repeat_each(scales.items().to_vector(), sharing),
                          repeat_each(zero_points, sharing), 2, depth};
  return rewriter.constant(std::string(stored.name()),
                           {stored.element(), {directions, gates, depth}, {}, rows}, transposed);
}

// LSTM's eight inputs, then the scales and zero points of W and R.
Status dynamic_lstm(Rewriter& rewriter) {
  Values inputs = rewriter.node.inputs;
  inputs.resize(8);
  TENON_TRY_ASSIGN(inputs[1], recurrent_weights(rewriter, 1, 8));
  TENON_TRY_ASSIGN(inputs[2], recurrent_weights(rewriter, 2, 10));
  rewriter.replace({"LSTM", inputs, rewriter.node.attributes});
  return {};
}

template <Status (*Lower)(Rewriter&)>
void record_failure(Rewriter& rewriter) {
  if (const Status status = Lower(rewriter); !status) rewriter.fail(status.error());
}

constexpr Adapter weight_only_adapters[] = {
    {"DynamicQuantizeLSTM", record_failure<dynamic_lstm>},
    {"GatherBlockQuantized", record_failure<gather_blocks>},
    {"MatMulNBits", record_failure<matmul_n_bits>},
};

}  // namespace

void lower_weight_only(Rewriter& rewriter) { adapt(rewriter, weight_only_adapters); }

}  // namespace tenon::onnx
