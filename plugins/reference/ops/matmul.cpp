// Matrix products, one column of the result at a time.
#include <algorithm>

#include "ops/kernels.hpp"
#include "base/gemm_operands.hpp"

namespace tenon::reference {
namespace {

struct Matrix {
  static Matrix dense(int64_t rows, int64_t columns) { return {rows, columns, columns, 1}; }
  Matrix transposed() const { return {columns, rows, column_stride, row_stride}; }
  Run column(int64_t start, int64_t index) const {
    return {start + index * column_stride, rows, row_stride};
  }

  int64_t rows, columns, row_stride, column_stride;
};

// alpha * A * B + beta * C, for each matrix of a batch.
struct Product {
  Matrix a;
  Matrix b;
  Matrix c{};
  float alpha = 1;
  float beta = 1;
  Walk batch;  // Over the result, A and B.
  Arithmetic arithmetic{};
};

// Products for plain integers. Unsigned arithmetic gives the wrapped result for signed ones too.
class WrappingProducts {
 public:
  using Wide = uint64_t;

  WrappingProducts(const Arithmetic& /*arithmetic*/, const RunArgs& run)
      : run_(&run),
        read_(reader_of<Wide>(run.outputs()[0].type().element())),
        write_(writer_of<Wide>(run.outputs()[0].type().element())) {}

  void read_input(Run run, Wide* items) const { read_(run_->input<void>(0), run, items); }
  void read_weights(Run run, Wide* items) const { read_(run_->input<void>(1), run, items); }
  bool has_bias() const { return static_cast<bool>(run_->inputs()[2]); }
  Wide bias(int64_t offset, int64_t /*weight*/) const {
    Wide item = 0;
    read_(run_->input<void>(2), {offset}, &item);
    return item;
  }
  static Wide result(Wide sum, int64_t /*weight*/) { return sum; }
  void write(Run run, const Wide* results) const { write_(run_->output<void>(), run, results); }

 private:
  const RunArgs* run_;
  Reader<Wide> read_;
  Writer<Wide> write_;
};

template <class Operands>
struct Multiplication {
  using Wide = typename Operands::Wide;

  static Result<Executable> of(const KernelArgs& args, const Product& product) {
    const Matrix& a = product.a;
    TENON_TRY_ASSIGN(const auto memory,
                     Scratch<Wide>::add(args, a.rows * a.columns + a.columns + a.rows));
    return Multiplication{product, memory};
  }

  Status operator()(const RunArgs& run) const {
    const Operands operands(product.arithmetic, run);
    product.batch.points(
        [&](const Walk::Offsets& starts) { multiply_matrices(operands, starts, memory.in(run)); });
    return {};
  }

  void multiply_matrices(const Operands& operands, const Walk::Offsets& starts,
                         Wide* a_columns) const {
    const int64_t rows = product.a.rows;
    const int64_t depth = product.a.columns;
    Wide* b_column = a_columns + rows * depth;
    Wide* sums = b_column + depth;
    for (int64_t k = 0; k < depth; ++k)
      operands.read_input(product.a.column(starts[1], k), a_columns + k * rows);

    const Matrix result = Matrix::dense(rows, product.b.columns);
    for (int64_t column = 0; column < result.columns; ++column) {
      const Run weights = product.b.column(starts[2], column);
      operands.read_weights(weights, b_column);
      std::fill_n(sums, rows, Wide());
      for (int64_t k = 0; k < depth; ++k) add_multiple(sums, a_columns + k * rows, b_column[k]);
      for (int64_t i = 0; i < rows; ++i) {
        sums[i] *= static_cast<Wide>(product.alpha);
        if (operands.has_bias() && product.beta != 0)
          sums[i] += operands.bias(product.c.column(0, column).at(i), weights.start) *
                     static_cast<Wide>(product.beta);
        sums[i] = operands.result(sums[i], weights.start);
      }
      operands.write(result.column(starts[0], column), sums);
    }
  }

  void add_multiple(Wide* sums, const Wide* column, Wide factor) const {
    const int64_t rows = product.a.rows;
    for (int64_t i = 0; i < rows; ++i) sums[i] += column[i] * factor;
  }

  Product product;
  Scratch<Wide> memory;  // A by columns, then a column each of B and the result.
};

// `column_axes` has the axis of B that gives the result's columns, unless B is a vector.
Result<Executable> compute(const KernelArgs& args, Product product, const Dims& column_axes) {
  if (product.alpha == 1 && product.beta == 1) {
    const Value output = args.node().output();
    if (!is_real(output.element()) && !is_quantized(output))
      return Multiplication<WrappingProducts>::of(args, product);
    product.arithmetic = Arithmetic::of(args.node(), column_axes);
  }
  return Multiplication<Products>::of(args, product);
}

Result<Executable> gemm(const KernelArgs& args) {
  const Node node = args.node();
  const auto matrix = [&](size_t input, std::string_view flag) {
    const Matrix stored = Matrix::dense(node.input(input).dims()[0], node.input(input).dims()[1]);
    return node.integer(flag) != 0 ? stored.transposed() : stored;
  };
  const DimsView dims = node.output().dims();
  const Dims c_strides = broadcast_strides(node.input(2) ? node.input(2).dims() : DimsView(), 2);
  return compute(args,
                 {.a = matrix(0, "transA"),
                  .b = matrix(1, "transB"),
                  .c = {dims[0], dims[1], c_strides[0], c_strides[1]},
                  .alpha = node.real("alpha"),
                  .beta = node.real("beta"),
                  .batch = Walk({}, {})},
                 {node.integer("transB") != 0 ? 0 : 1});
}

Product batched_product(Node node) {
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
          .batch = Walk(batch, {dense_strides(result), broadcast_strides(a, rank),
                                broadcast_strides(b, rank)})};
}

Result<Executable> matmul(const KernelArgs& args) {
  const auto rank = static_cast<int64_t>(args.node().input(1).rank());
  return compute(args, batched_product(args.node()), rank > 1 ? Dims{rank - 1} : Dims());
}

// The zero points of A, if `index` is 0, or of B: one for all, a list, or a list for each matrix.
Spread zero_point_spread(Node node, size_t index) {
  const Value zero_points = node.input(index + 2);
  if (!zero_points || zero_points.type().count() == 1) return {};
  const DimsView dims = node.input(index).dims();
  if (zero_points.rank() == 1) return {dims, dims.size() - 2 + index};
  const size_t summed = dims.size() - 1 - index;
  return {dims, summed, dims[summed]};
}

Result<Executable> matmul_integers(const KernelArgs& args) {
  const Node node = args.node();
  Product product = batched_product(node);
  product.arithmetic = {Arithmetic::Kind::integers, zero_point_spread(node, 0),
                        zero_point_spread(node, 1)};
  return Multiplication<Products>::of(args, product);
}

}  // namespace

KernelTable matrix_kernels() {
  return {{"Gemm", gemm}, {"MatMul", matmul}, {"MatMulInteger", matmul_integers}};
}

}  // namespace tenon::reference
