// Float operators with quantised weights. The weights become constants of a quantised type, which
// borrow the file's bytes wherever their order allows, and are never widened in memory.
#include "ops/weight_parameters.hpp"
#include "ops/microsoft.hpp"

namespace tenon::onnx {
namespace {

// Keeps products of the attributes below overflow.
constexpr int64_t max_extent = int64_t{1} << 28;

Result<Value> known_input(const Draft& draft, size_t index, std::string_view name) {
  const Value value = draft.describe(draft.input(index));
  if (!value) return invalid("its input '", name, "' is missing");
  if (!is_known(value)) return unsupported("its input '", name, "' is not a constant");
  return value;
}

Result<int64_t> take_size(Draft& draft, std::string_view name, int64_t fallback = 0) {
  const int64_t size = draft.take_integer(name, fallback);
  if (size < 1 || size > max_extent) return invalid("its attribute '", name, "' cannot be ", size);
  return size;
}

Result<int64_t> take_bits(Draft& draft) {
  const int64_t bits = draft.take_integer("bits", 4);
  if (bits == 2 || bits == 4 || bits == 8) return bits;
  return unsupported("weights of ", bits, " bits are not supported");
}

Result<std::vector<float>> scales_of(const Draft& draft, size_t index, int64_t count) {
  TENON_TRY_ASSIGN(const Value stored, known_input(draft, index, "scales"));
  TENON_TRY_ASSIGN(std::vector<float> scales, read_scales(stored));
  if (std::ssize(scales) == count) return scales;
  return invalid("it has ", scales.size(), " scales, but needs ", count);
}

Result<std::vector<int32_t>> zero_points_of(const Draft& draft, size_t index, CodeLayout layout) {
  TENON_TRY_ASSIGN(const Value stored, known_input(draft, index, "zero_points"));
  return read_codes(stored, layout);
}

std::vector<int32_t> midpoints(int64_t bits, size_t count) {
  std::vector<int32_t> zero_points(count, 1 << (bits - 1));
  return zero_points;
}

// Declares the bytes of `stored` as unsigned codes of `bits` each.
ValueId unsigned_codes(Draft& draft, Value stored, int64_t bits, Dims dims,
                       Quantization parameters) {
  const TensorType type{.element = bits == 8 ? TENON_UINT8 : TENON_UINT4,
                        .dims = std::move(dims),
                        .quantization = std::move(parameters)};
  const std::string name(stored.name());
  if (bits == 2) return draft.constant(name, type, widen_two_bit_codes(stored.bytes()));
  return draft.constant(name, type, stored.bytes());
}

// MatMulNBits' weights are [columns, blocks * block_size]: the last block is padded.
struct BlockedMatrix {
  static Result<BlockedMatrix> take(Draft& draft) {
    BlockedMatrix matrix;
    TENON_TRY_ASSIGN(matrix.bits, take_bits(draft));
    TENON_TRY_ASSIGN(matrix.columns, take_size(draft, "N"));
    TENON_TRY_ASSIGN(matrix.depth, take_size(draft, "K"));
    TENON_TRY_ASSIGN(matrix.block_size, take_size(draft, "block_size"));
    matrix.blocks = (matrix.depth + matrix.block_size - 1) / matrix.block_size;
    if (matrix.block_size * matrix.bits % 8 != 0) return invalid("its blocks end inside a byte");
    if (draft.take_integer("weight_prepacked", 0) != 0)
      return unsupported("weights that are packed for a device are not supported");
    return matrix;
  }
  int64_t padded_depth() const { return blocks * block_size; }

  int64_t bits = 0, columns = 0, depth = 0, block_size = 0, blocks = 0;
};

Status check_groups(const Draft& draft, const BlockedMatrix& matrix) {
  if (!draft.input(4)) return {};
  const Dims groups = draft.integers(draft.input(4)).value_or(Dims());
  bool is_in_order = std::ssize(groups) >= matrix.depth;
  for (int64_t k = 0; is_in_order && k < matrix.depth; ++k)
    is_in_order = groups[static_cast<size_t>(k)] == k / matrix.block_size;
  return is_in_order ? Status() : unsupported("a g_idx that reorders the blocks is not supported");
}

// A zero point in the type is whole. What a real one adds to a column is the sum of each block of
// the row, times the scale, times its distance from the midpoint.
ValueId zero_point_correction(Draft& draft, const BlockedMatrix& matrix, ValueId rows) {
  const auto table = [&](size_t input) {
    return draft.add({"Reshape",
                      {draft.cast(draft.input(input), TENON_FLOAT32),
                       draft.list({matrix.columns, matrix.blocks})}});
  };
  const ValueId middle = draft.list<float>({static_cast<float>(1 << (matrix.bits - 1))});
  const ValueId offsets = draft.add({"Mul", {draft.add({"Sub", {middle, table(3)}}), table(2)}});
  const ValueId blocks =
      draft.add({"Reshape", {rows, draft.list({0, matrix.blocks, matrix.block_size})}});
  const ValueId sums = draft.add({"ReduceSum", {blocks, draft.list({2})}, {{"keepdims", 0}}});
  return draft.add({"Gemm", {sums, offsets}, {{"transB", 1}}});
}

// The inputs are A, B, scales, zero_points, g_idx and bias.
Status matmul_n_bits(Draft& draft) {
  TENON_TRY_ASSIGN(const BlockedMatrix matrix, BlockedMatrix::take(draft));
  TENON_TRY(check_groups(draft, matrix));
  TENON_TRY_ASSIGN(const Value stored, known_input(draft, 1, "B"));
  Quantization parameters{.axis = 1, .block_size = matrix.block_size};
  TENON_TRY_ASSIGN(parameters.scales, scales_of(draft, 2, matrix.columns * matrix.blocks));
  const Value zero_points = draft.describe(draft.input(3));
  const bool are_packed = zero_points && zero_points.element() == TENON_UINT8;
  parameters.zero_points = midpoints(matrix.bits, parameters.scales.size());
  if (are_packed) {
    TENON_TRY_ASSIGN(parameters.zero_points,
                     zero_points_of(draft, 3, {matrix.bits, matrix.columns, matrix.blocks}));
  }
  const ValueId weights = unsigned_codes(
      draft, stored, matrix.bits, {matrix.columns, matrix.padded_depth()}, std::move(parameters));

  const ValueId a = draft.input(0);
  const bool is_matrix = draft.rank(a) == 2;
  ValueId rows = draft.cast(a, TENON_FLOAT32);
  if (!is_matrix) rows = draft.add({"Flatten", {rows}, {{"axis", -1}}});
  if (const int64_t missing = matrix.padded_depth() - matrix.depth; missing != 0)
    rows = draft.add({"Pad", {rows, draft.list({0, 0, 0, missing})}});
  const ValueId bias = draft.input(5) ? draft.cast(draft.input(5), TENON_FLOAT32) : ValueId();
  ValueId product = draft.add({"Gemm", {rows, weights, bias}, {{"transB", 1}}});
  if (zero_points && !are_packed)
    product = draft.add({"Add", {product, zero_point_correction(draft, matrix, rows)}});
  if (!is_matrix)
    product =
        draft.add(draft.reshaping(product, {draft.shape(a, 0, -1), draft.list({matrix.columns})}));
  draft.replace({"Identity", {draft.cast_like(product, draft.input(2))}});
  return {};
}

// The inputs are data, indices, scales and zero_points. Bytes hold codes along their last axis.
Status gather_blocks(Draft& draft) {
  TENON_TRY_ASSIGN(const Value stored, known_input(draft, 0, "data"));
  const tenon_element element = stored.element();
  const bool is_bytes = element == TENON_UINT8;
  if (!is_bytes && element != TENON_INT4 && element != TENON_UINT4)
    return invalid("its data cannot be ", tenon_element_name(element));
  TENON_TRY_ASSIGN(const int64_t bits, is_bytes ? take_bits(draft) : Result<int64_t>(4));
  TENON_TRY_ASSIGN(const int64_t block_size, take_size(draft, "block_size", 128));
  const int64_t axis = draft.take_integer("quantize_axis", 1);
  if (draft.extent(draft.input(0), axis).value_or(0) == 0 || stored.type().count() == 0)
    return invalid("its data ", stored.dims(), " has nothing to quantise along axis ", axis);

  Dims dims = stored.dims().to_vector();
  if (is_bytes) dims.back() *= 8 / bits;
  const auto place = static_cast<size_t>(axis < 0 ? axis + std::ssize(dims) : axis);
  Dims blocks = dims;
  blocks[place] = (dims[place] + block_size - 1) / block_size;
  const int64_t count = element_count(blocks);
  Quantization parameters{.axis = static_cast<int32_t>(place), .block_size = block_size};
  TENON_TRY_ASSIGN(parameters.scales, scales_of(draft, 2, count));
  if (is_bytes) parameters.zero_points = midpoints(bits, parameters.scales.size());
  if (draft.input(3)) {
    const int64_t row = is_bytes ? blocks.back() : count;
    TENON_TRY_ASSIGN(parameters.zero_points, zero_points_of(draft, 3, {bits, count / row, row}));
  }
  const ValueId table =
      is_bytes ? unsigned_codes(draft, stored, bits, dims, std::move(parameters))
               : draft.constant(std::string(stored.name()),
                                {element, dims, {}, std::move(parameters)}, stored.bytes());
  const ValueId rows = draft.add(
      {"Gather", {table, draft.input(1)}, {{"axis", draft.take_integer("gather_axis", 0)}}});
  draft.replace({"Identity", {draft.cast_like(rows, draft.input(2))}});
  return {};
}

template <class T>
std::vector<T> repeat_each(const std::vector<T>& items, int64_t times) {
  std::vector<T> repeated;
  for (const T item : items) repeated.insert(repeated.end(), static_cast<size_t>(times), item);
  return repeated;
}

// The file has [directions, depth, gates], and a scale for each direction or for each of its gates.
// LSTM takes the last two axes the other way round, which makes each row one block.
Result<ValueId> recurrent_weights(Draft& draft, size_t input, size_t scale) {
  TENON_TRY_ASSIGN(const Value stored, known_input(draft, input, input == 1 ? "W" : "R"));
  if (stored.rank() != 3 || tenon_element_bits(stored.element()) != 8 || stored.bytes().empty())
    return invalid("its weights cannot be ", stored.type().to_string());
  const int64_t directions = stored.dims()[0];
  const int64_t depth = stored.dims()[1];
  const int64_t gates = stored.dims()[2];
  const int64_t sharing = draft.rank(draft.input(scale)) == 2 ? 1 : gates;
  const int64_t count = directions * gates / sharing;
  TENON_TRY_ASSIGN(const auto scales, scales_of(draft, scale, count));
  TENON_TRY_ASSIGN(const auto zero_points, zero_points_of(draft, scale + 1, {8, 1, count}));

  std::vector<std::byte> transposed;
  transposed.reserve(stored.bytes().size());
  for (int64_t direction = 0; direction < directions; ++direction)
    for (int64_t gate = 0; gate < gates; ++gate)
      for (int64_t k = 0; k < depth; ++k)
        transposed.push_back(
            stored.bytes()[static_cast<size_t>((direction * depth + k) * gates + gate)]);
  const Quantization rows{repeat_each(scales, sharing), repeat_each(zero_points, sharing), 2,
                          depth};
  return draft.constant(std::string(stored.name()),
                        {stored.element(), {directions, gates, depth}, {}, rows}, transposed);
}

// LSTM's eight inputs, then the scales and zero points of W and R.
Status dynamic_lstm(Draft& draft) {
  Values inputs = draft.node.inputs;
  inputs.resize(8);
  TENON_TRY_ASSIGN(inputs[1], recurrent_weights(draft, 1, 8));
  TENON_TRY_ASSIGN(inputs[2], recurrent_weights(draft, 2, 10));
  draft.replace({"LSTM", inputs, draft.node.attributes});
  return {};
}

template <Status (*Lower)(Draft&)>
void failing_draft(Draft& draft) {
  if (const Status status = Lower(draft); !status) draft.fail(status.error());
}

constexpr Adapter adapters[] = {
    {"DynamicQuantizeLSTM", failing_draft<dynamic_lstm>},
    {"GatherBlockQuantized", failing_draft<gather_blocks>},
    {"MatMulNBits", failing_draft<matmul_n_bits>},
};

}  // namespace

void lower_packed_weights(Draft& draft) { adapt(draft, adapters); }

}  // namespace tenon::onnx
