// Matrix products, one column of the result at a time.
#include <algorithm>

#include "elements.hpp"
#include "kernels.hpp"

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
};

template <class Wide>
struct Multiplication {
  Status operator()(const RunArgs& run) const {
    product.batch.points([&](const Walk::Offsets& starts) { multiply_matrices(run, starts); });
    return {};
  }

  void multiply_matrices(const RunArgs& run, const Walk::Offsets& starts) const {
    const int64_t rows = product.a.rows;
    const int64_t depth = product.a.columns;
    Wide* a_columns = memory.in(run);
    Wide* b_column = a_columns + rows * depth;
    Wide* sums = b_column + depth;
    for (int64_t k = 0; k < depth; ++k)
      read(run.input<void>(0), product.a.column(starts[1], k), a_columns + k * rows);

    const Matrix result = Matrix::dense(rows, product.b.columns);
    for (int64_t column = 0; column < result.columns; ++column) {
      read(run.input<void>(1), product.b.column(starts[2], column), b_column);
      std::fill_n(sums, rows, Wide());
      for (int64_t k = 0; k < depth; ++k) add_multiple(sums, a_columns + k * rows, b_column[k]);
      for (int64_t i = 0; i < rows; ++i) sums[i] *= static_cast<Wide>(product.alpha);
      if (run.inputs()[2] && product.beta != 0) {
        Wide* c_column = sums + rows;
        read(run.input<void>(2), product.c.column(0, column), c_column);
        add_multiple(sums, c_column, static_cast<Wide>(product.beta));
      }
      write(run.output<void>(), result.column(starts[0], column), sums);
    }
  }

  void add_multiple(Wide* sums, const Wide* column, Wide factor) const {
    const int64_t rows = product.a.rows;
    for (int64_t i = 0; i < rows; ++i) sums[i] += column[i] * factor;
  }

  Product product;
  Reader<Wide> read;
  Writer<Wide> write;
  Scratch<Wide> memory;  // A by columns, then a column each of B, the result and C.
};

template <class Wide>
Result<Executable> multiply_as(const KernelArgs& args, const Product& product) {
  const Matrix& a = product.a;
  TENON_TRY_ASSIGN(const auto memory,
                   Scratch<Wide>::add(args, a.rows * a.columns + a.columns + 2 * a.rows));
  const Value output = args.node().output();
  return Multiplication<Wide>{product, reader_of<Wide>(output), writer_of<Wide>(output), memory};
}

// Unsigned arithmetic gives the wrapped result for signed integers too.
Result<Executable> compute(const KernelArgs& args, const Product& product) {
  const bool is_exact =
      !is_real(args.node().output().element()) && product.alpha == 1 && product.beta == 1;
  return is_exact ? multiply_as<uint64_t>(args, product) : multiply_as<double>(args, product);
}

Result<Executable> gemm(const KernelArgs& args) {
  const Node node = args.node();
  const auto matrix = [&](size_t input, std::string_view flag) {
    const Matrix stored = Matrix::dense(node.input(input).dims()[0], node.input(input).dims()[1]);
    return node.integer(flag) != 0 ? stored.transposed() : stored;
  };
  const DimsView dims = node.output().dims();
  const Dims c_strides = broadcast_strides(node.input(2) ? node.input(2).dims() : DimsView(), 2);
  return compute(args, {.a = matrix(0, "transA"),
                        .b = matrix(1, "transB"),
                        .c = {dims[0], dims[1], c_strides[0], c_strides[1]},
                        .alpha = node.real("alpha"),
                        .beta = node.real("beta"),
                        .batch = Walk({}, {})});
}

Result<Executable> matmul(const KernelArgs& args) {
  const Node node = args.node();
  Dims a = node.input(0).dims().to_vector();
  Dims b = node.input(1).dims().to_vector();
  if (a.size() == 1) a.insert(a.begin(), 1);
  if (b.size() == 1) b.push_back(1);
  const size_t rank = std::max(a.size(), b.size());
  const DimsView batch = node.output().dims().first(rank - 2);
  const int64_t rows = a[a.size() - 2];
  Dims result = batch.to_vector();
  result.insert(result.end(), {rows, b.back()});
  return compute(args, {.a = Matrix::dense(rows, a.back()),
                        .b = Matrix::dense(a.back(), b.back()),
                        .batch = Walk(batch, {dense_strides(result), broadcast_strides(a, rank),
                                              broadcast_strides(b, rank)})});
}

}  // namespace

KernelTable matrix_kernels() { return {{"Gemm", gemm}, {"MatMul", matmul}}; }

}  // namespace tenon::reference
