#include "gemm/small_products.hpp"

namespace tenon::cpu {

SmallProducts::SmallProducts(const Machine& machine, const GemmBatch& batch,
                             const MatrixStack& stack)
    : machine_(machine),
      rows_(batch.layout.rows()),
      depth_(stack.depth()),
      columns_(batch.columns),
      together_(capacity /
                std::max({rows_ * depth_, depth_ * columns_, rows_ * columns_, size_t{1}})) {
  for (const GemmOffsets& offsets : batch.offsets)
    starts_.emplace_back(offsets.a, stack.starts[offsets.matrix]);
  std::vector<size_t> rows(rows_);
  batch.layout.find_rows(0, rows);
  for (const size_t row : rows)
    for (const size_t run : batch.layout.run_offsets)
      for (size_t i = 0; i < batch.layout.run_length; ++i) a_offsets_.push_back(row + run + i);
  for (const size_t row : stack.depth_offsets)
    for (size_t column = 0; column < columns_; ++column)
      b_offsets_.push_back(row + column * stack.column_stride);
}

}  // namespace tenon::cpu
