// Matrix products.
#include "rules.hpp"

namespace tenon::tflite {
namespace {

// Weights are [out, in], and the input is taken as rows of that length whatever its shape.
Translation fully_connected(Operation& op) {
  const auto& options = op.options<format::FullyConnected>();
  if (options.weights_format() != 0) return unsupported("shuffled weights are not supported");
  const ValueId data = op.input(0);
  const ValueId weights = op.input(1);
  const auto weight_extent = [&](int64_t axis) {
    const int64_t extent = op.extent(weights, static_cast<size_t>(axis));
    if (extent != TENON_OPEN_DIM) return op.list({extent});
    return op.add({"Shape", {weights}, {{"start", axis}, {"end", axis + 1}}});
  };

  const auto rank = op.rank(data);
  const bool is_matrix = rank && *rank == 2 && op.extent(data, 1) == op.extent(weights, 1);
  const ValueId rows =
      is_matrix ? data : op.add(reshape(data, op.add(join({op.list({-1}), weight_extent(1)}))));
  TENON_TRY_ASSIGN(NewNode product,
                   op.activated({"Gemm", {rows, weights, op.input(2)}, {{"transB", int64_t{1}}}},
                                options.activation()));
  if (is_matrix || !options.keeps_rank()) return product;
  const ValueId leading = op.add({"Shape", {data}, {{"end", int64_t{-1}}}});
  return reshape(op.add_like_output(std::move(product)), op.add(join({leading, weight_extent(0)})));
}

Result<ValueId> matrix_operand(Operation& op, size_t index, bool is_transposed) {
  if (!is_transposed) return op.input(index);
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(index)));
  Dims permutation = axes_from(0, rank - 2);
  permutation.insert(permutation.end(), {rank - 1, rank - 2});
  return op.add(transpose(op.input(index), permutation));
}

Translation batch_matmul(Operation& op) {
  const auto& options = op.options<format::BatchMatMul>();
  TENON_TRY_ASSIGN(const ValueId left, matrix_operand(op, 0, options.transposes_left()));
  TENON_TRY_ASSIGN(const ValueId right, matrix_operand(op, 1, options.transposes_right()));
  return NewNode{"MatMul", {left, right}};
}

}  // namespace

Rules matrix_rules() {
  return {{Builtin::BATCH_MATMUL, batch_matmul}, {Builtin::FULLY_CONNECTED, fully_connected}};
}

}  // namespace tenon::tflite
