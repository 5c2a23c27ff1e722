// MatMul of float64 and of 32- and 64-bit integers, with no packing and no fusion.
#include "fusion/operators.hpp"
#include "gemm/matmul_shapes.hpp"
#include "ukernels/gemm/kernels.hpp"

namespace tenon::cpu {
namespace {

bool takes_plain_matmul(Node node) {
  const auto is_plain = [&](Value value) {
    return !value.type().quantization() && value.element() == node.output().element();
  };
  return element_size(node.output()) >= 4 && node.output().element() != TENON_FLOAT32 &&
         is_plain(node.output()) && std::ranges::all_of(node.inputs(), is_plain);
}

Result<Executable> plain_matmul(const Request& request) {
  constexpr size_t block_rows = 32;
  const Value output = request.head().output();
  return [=, machine = request.machine, batch = gemm_batch_of(request.pattern),
          starts = right_matrices(request.pattern).starts, size = element_size(output),
          multiply = request.machine.simd->products->dense_products[output.element()],
          b = request.index_of(request.head().input(1))](const RunArgs& args) {
    const size_t rows = batch.layout.rows();
    const size_t depth = batch.layout.depth();
    const size_t blocks = divide_up(rows, block_rows);
    const size_t cycles = 30 + std::min(rows, block_rows) * depth * batch.columns / 4;
    machine.for_each(batch.offsets.size() * blocks, cycles, [&](size_t i) {
      const GemmOffsets& offsets = batch.offsets[i / blocks];
      const size_t row = i % blocks * block_rows;
      multiply({.a = args.input<std::byte>(0) + (offsets.a + row * depth) * size,
                .b = args.input<std::byte>(b) + starts[offsets.matrix] * size,
                .out = args.output<std::byte>() + (offsets.out + row * batch.columns) * size,
                .rows = std::min(block_rows, rows - row),
                .depth = depth,
                .columns = batch.columns});
    });
    return Status();
  };
}

constexpr Operators plain_matmuls_table() {
  return {{.name = "MatMul",
           .unsupported_reason = matmul_shape_unsupported_reason,
           .specialize = plain_matmul,
           .takes = {"float64, 32- and 64-bit integers", takes_plain_matmul}}};
}

}  // namespace

Operators plain_matmuls() { return kept<plain_matmuls_table>(); }

}  // namespace tenon::cpu
