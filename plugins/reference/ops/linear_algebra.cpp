#include <algorithm>
#include <cmath>

#include "base/operands.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

// Gaussian elimination with partial pivoting. It overwrites the matrix.
double determinant_of(double* matrix, int64_t side) {
  const auto row = [=](int64_t index) { return matrix + index * side; };
  double product = 1;
  for (int64_t k = 0; k < side; ++k) {
    int64_t pivot = k;
    for (int64_t i = k + 1; i < side; ++i)
      if (std::abs(row(i)[k]) > std::abs(row(pivot)[k]) || std::isnan(row(i)[k])) pivot = i;
    if (pivot != k) {
      std::swap_ranges(row(k), row(k + 1), row(pivot));
      product = -product;
    }
    product *= row(k)[k];
    if (row(k)[k] == 0) continue;
    for (int64_t i = k + 1; i < side; ++i) {
      const double factor = row(i)[k] / row(k)[k];
      for (int64_t j = k + 1; j < side; ++j) row(i)[j] -= factor * row(k)[j];
    }
  }
  return product;
}

Result<Executable> determinant(const KernelArgs& args) {
  const Value output = args.node().output();
  const int64_t side = args.node().input(0).dims().back();
  TENON_TRY_ASSIGN(const auto input, WholeInput<double>::add(args, 0));
  return [=, count = output.type().count(), write = writer_of<double>(output)](const RunArgs& run) {
    double* matrices = input.in(run);
    for (int64_t i = 0; i < count; ++i) {
      const double result = determinant_of(matrices + i * side * side, side);
      write(run.output<void>(), {i}, &result);
    }
    return Status();
  };
}

Result<Executable> trilu(const KernelArgs& args) {
  const Value output = args.node().output();
  const Lines matrices(output.dims(), output.rank() - 2);
  const int64_t size = element_size(output);
  const bool keeps_upper = args.node().integer("upper") != 0;
  return [=, k = ScalarInput<int64_t>(args.node(), 1)](const RunArgs& run) {
    const int64_t rows = matrices.length;
    const int64_t columns = matrices.inner;
    const int64_t diagonal = std::clamp(k.in(run), -rows, columns);
    for (int64_t row = 0; row < matrices.outer * rows; ++row) {
      auto* to = run.output<std::byte>() + row * columns * size;
      std::memcpy(to, run.input<std::byte>(0) + row * columns * size, columns * size);
      const int64_t split =
          std::clamp<int64_t>(row % rows + diagonal + (keeps_upper ? 0 : 1), 0, columns);
      std::memset(keeps_upper ? to : to + split * size, 0,
                  (keeps_upper ? split : columns - split) * size);
    }
    return Status();
  };
}

Result<Executable> eye_like(const KernelArgs& args) {
  const Value output = args.node().output();
  const int64_t rows = output.dims()[0];
  const int64_t columns = output.dims()[1];
  const int64_t k = std::clamp(args.node().integer("k"), -rows, columns);
  return [=, size = output.type().byte_size(),
          write = writer_of<int64_t>(output)](const RunArgs& run) {
    constexpr int64_t one = 1;
    std::memset(run.output<void>(), 0, size);
    for (int64_t row = std::max<int64_t>(-k, 0); row < std::min(rows, columns - k); ++row)
      write(run.output<void>(), {row * columns + row + k}, &one);
    return Status();
  };
}

}  // namespace

KernelTable linear_algebra_kernels() {
  return {{"Det", determinant}, {"EyeLike", eye_like}, {"Trilu", trilu}};
}

}  // namespace tenon::reference
