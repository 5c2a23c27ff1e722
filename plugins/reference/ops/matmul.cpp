#include <algorithm>

#include "base/gemm_operands.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

struct Matrix {
  static Matrix dense(int64_t rows, int64_t columns) { return {rows, columns, columns, 1}; }
  Matrix transposed() const { return {columns, rows, column_stride, row_stride}; }
  Range column(int64_t start, int64_t index) const {
    return {start + index * column_stride, rows, row_stride};
  }

  int64_t rows, columns, row_stride, column_stride;
};

// alpha * A * B + beta * C, for each matrix of a batch.
struct GemmParams {
  Matrix a;
  Matrix b;
  Matrix c{};
  float alpha = 1;
  float beta = 1;
  LoopNest batch;  // Its operands are the result, A and B.
  Arithmetic arithmetic{};
};

// GemmOperands for unquantised integers. Unsigned arithmetic also wraps signed values correctly.
class WrappingGemmOperands {
 public:
  using Wide = uint64_t;

  WrappingGemmOperands(const Arithmetic& /*arithmetic*/, const RunArgs& run)
      : run_(&run),
        read_(reader_of<Wide>(run.outputs()[0].type().element())),
        write_(writer_of<Wide>(run.outputs()[0].type().element())) {}

  void read_input(Range range, Wide* items) const { read_(run_->input<void>(0), range, items); }
  void read_weights(Range range, Wide* items) const { read_(run_->input<void>(1), range, items); }
  bool has_bias() const { return static_cast<bool>(run_->inputs()[2]); }
  Wide bias(int64_t offset, int64_t /*weight*/) const {
    Wide item = 0;
    read_(run_->input<void>(2), {offset}, &item);
    return item;
  }
  static Wide result(Wide sum, int64_t /*weight*/) { return sum; }
  void write(Range range, const Wide* results) const {
    write_(run_->output<void>(), range, results);
  }

 private:
  const RunArgs* run_;
  Reader<Wide> read_;
  Writer<Wide> write_;
};

template <class Operands>
struct GemmKernel {
  using Wide = typename Operands::Wide;

  static Result<Executable> of(const KernelArgs& args, const GemmParams& params) {
    const Matrix& a = params.a;
    TENON_TRY_ASSIGN(const auto memory,
                     Scratch<Wide>::add(args, a.rows * a.columns + a.columns + a.rows));
    return GemmKernel{params, memory};
  }

  Status operator()(const RunArgs& run) const {
    const Operands operands(params.arithmetic, run);
    params.batch.for_each_index([&](const LoopNest::Offsets& starts) {
      multiply_matrices(operands, starts, memory.in(run));
    });
    return {};
  }

  void multiply_matrices(const Operands& operands, const LoopNest::Offsets& starts,
                         Wide* a_columns) const {
    const int64_t rows = params.a.rows;
    const int64_t depth = params.a.columns;
    Wide* b_column = a_columns + rows * depth;
    Wide* sums = b_column + depth;
    for (int64_t k = 0; k < depth; ++k)
      operands.read_input(params.a.column(starts[1], k), a_columns + k * rows);

    const Matrix result = Matrix::dense(rows, params.b.columns);
    for (int64_t column = 0; column < result.columns; ++column) {
      const Range weights = params.b.column(starts[2], column);
      operands.read_weights(weights, b_column);
      std::fill_n(sums, rows, Wide());
      for (int64_t k = 0; k < depth; ++k) add_multiple(sums, a_columns + k * rows, b_column[k]);
      for (int64_t i = 0; i < rows; ++i) {
        sums[i] *= static_cast<Wide>(params.alpha);
        if (operands.has_bias() && params.beta != 0)
          sums[i] += operands.bias(params.c.column(0, column).at(i), weights.start) *
                     static_cast<Wide>(params.beta);
        sums[i] = operands.result(sums[i], weights.start);
      }
      operands.write(result.column(starts[0], column), sums);
    }
  }

  void add_multiple(Wide* sums, const Wide* column, Wide factor) const {
    const int64_t rows = params.a.rows;
    for (int64_t i = 0; i < rows; ++i) sums[i] += column[i] * factor;
  }

  GemmParams params;
  Scratch<Wide> memory;  // A in column-major order, a column of B, and a column of the result.
};

// `column_axes` holds B's N axis, or is empty if B is a vector.
Result<Executable> specialize_gemm(const KernelArgs& args, GemmParams params,
                                   const Dims& column_axes) {
  if (params.alpha == 1 && params.beta == 1) {
    const Value output = args.node().output();
    if (!is_real(output.element()) && !is_quantized(output))
      return GemmKernel<WrappingGemmOperands>::of(args, params);
    params.arithmetic = Arithmetic::of(args.node(), column_axes);
  }
  return GemmKernel<GemmOperands>::of(args, params);
}

Result<Executable> gemm(const KernelArgs& args) {
  const Node node = args.node();
  const auto matrix = [&](size_t input, std::string_view flag) {
    const Matrix stored = Matrix::dense(node.input(input).dims()[0], node.input(input).dims()[1]);
    return node.integer(flag) != 0 ? stored.transposed() : stored;
  };
  const DimsView dims = node.output().dims();
  const Dims c_strides = broadcast_strides(node.input(2) ? node.input(2).dims() : DimsView(), 2);
  return specialize_gemm(args,
                         {.a = matrix(0, "transA"),
                          .b = matrix(1, "transB"),
                          .c = {dims[0], dims[1], c_strides[0], c_strides[1]},
                          .alpha = node.real("alpha"),
                          .beta = node.real("beta"),
                          .batch = LoopNest({}, {})},
                         {node.integer("transB") != 0 ? 0 : 1});
}

GemmParams matmul_params(Node node) {
  Dims a = node.input(0).dims().to_vector();
  Dims b = node.input(1).dims().to_vector();
  if (a.size() == 1) a.insert(a.begin(), 1);
  if (b.size() == 1) b.push_back(1);
  const size_t rank = std::max(a.size(), b.size());
  const DimsView batch = node.output().dims().first(rank - 2);
  const int64_t rows = a[a.size() - 2];
  Dims result = batch.to_vector();
  result.insert(result.end(), {rows, b.back()});
  return {.a = Matrix::dense(rows, a.back()),
          .b = Matrix::dense(a.back(), b.back()),
          .batch = LoopNest(batch, {dense_strides(result), broadcast_strides(a, rank),
                                    broadcast_strides(b, rank)})};
}

Result<Executable> matmul(const KernelArgs& args) {
  const auto rank = static_cast<int64_t>(args.node().input(1).rank());
  return specialize_gemm(args, matmul_params(args.node()), rank > 1 ? Dims{rank - 1} : Dims());
}

// For the zero points of A (`index` 0) or B (1): a scalar, a vector, or a vector per matrix.
Granularity zero_point_granularity(Node node, size_t index) {
  const Value zero_points = node.input(index + 2);
  if (!zero_points || zero_points.type().count() == 1) return {};
  const DimsView dims = node.input(index).dims();
  if (zero_points.rank() == 1) return {dims, dims.size() - 2 + index};
  const size_t summed = dims.size() - 1 - index;
  return {dims, summed, dims[summed]};
}

Result<Executable> matmul_integers(const KernelArgs& args) {
  const Node node = args.node();
  GemmParams params = matmul_params(node);
  params.arithmetic = {Arithmetic::Kind::integers, zero_point_granularity(node, 0),
                       zero_point_granularity(node, 1)};
  return GemmKernel<GemmOperands>::of(args, params);
}

}  // namespace

KernelTable matmul_kernels() {
  return {{"Gemm", gemm}, {"MatMul", matmul}, {"MatMulInteger", matmul_integers}};
}

}  // namespace tenon::reference
