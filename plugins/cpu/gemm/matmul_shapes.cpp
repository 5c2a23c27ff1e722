#include "gemm/matmul_shapes.hpp"

namespace tenon::cpu {
namespace {

// An operand as a stack of matrices. A vector counts as one row.
struct StridedOperand : StridedView {
  StridedOperand(const Pattern& pattern, size_t index)
      : StridedView(pattern.operands[index].view()) {
    if (dims.size() == 1) {
      dims.insert(dims.begin(), 1);
      strides.insert(strides.begin(), 0);
    }
    if (pattern.head.integer(index == 0 ? "transA" : "transB") != 0) swap_axes(0, 1);
  }

  DimsView stack() const { return DimsView(dims).first(dims.size() - 2); }
};

// Treats the axes from `first` to the second last as the rows of one matrix.
RowLayout rows_of(const StridedOperand& a, size_t first) {
  const auto depth = static_cast<size_t>(a.dims.back());
  RowLayout layout{{1}, {0}, {0}, depth};
  for (size_t axis = first; axis + 1 < a.dims.size(); ++axis)
    layout.add_axis(a.dims[axis], a.strides[axis]);
  if (a.strides.back() != 1 && depth > 1) {
    layout.run_offsets = offsets_of(Dims{a.dims.back()}, Dims{a.strides.back()});
    layout.run_length = 1;
  }
  return layout;
}

}  // namespace

int64_t columns_of(Node node) {
  const DimsView dims = node.input(1).dims();
  return node.integer("transB") != 0 ? dims[0] : dims.back();
}

const char* matmul_shape_unsupported_reason(Node node) {
  if (node.input(1).rank() < 2) return "its kernel needs a second input of rank 2 or more";
  const Value c = node.is("Gemm") ? node.input(2) : Value();
  if (!c) return nullptr;
  if (!is_scalar_or_per_channel(c, columns_of(node)))
    return "its kernel needs C to be the same for every row";
  return has_dynamic_weights(node) || (c.is_constant() && is_real(c))
             ? nullptr
             : "its kernel needs a constant C if an operand is quantised";
}

MatrixStack right_matrices(const Pattern& pattern) {
  const StridedOperand b(pattern, 1);
  const size_t depth_axis = b.stack().size();
  return {offsets_of(b.stack(), b.strides),
          offsets_of(Dims{b.dims[depth_axis]}, Dims{b.strides[depth_axis]}),
          static_cast<size_t>(b.strides.back()), static_cast<size_t>(b.dims.back())};
}

GemmBatch gemm_batch_of(const Pattern& pattern) {
  const StridedOperand a(pattern, 0);
  const StridedOperand b(pattern, 1);
  const auto columns = static_cast<size_t>(b.dims.back());
  // With a single right-hand matrix, the left operand's batch axes are folded into its rows.
  if (element_count(b.stack()) == 1) return {rows_of(a, 0), columns, columns, {{}}};

  const DimsView stack =
      pattern.head.output().dims().first(std::max(a.stack().size(), b.stack().size()));
  const auto of_a = offsets_of(stack, a.broadcast_strides(stack.size() + 2));
  const auto of_b = offsets_of(stack, broadcast_strides(b.stack(), stack.size()));
  GemmBatch batch{rows_of(a, a.stack().size()), columns, columns};
  for (size_t i = 0; i < of_a.size(); ++i)
    batch.offsets.push_back({of_a[i], of_b[i], i * batch.layout.rows() * columns});
  return batch;
}

}  // namespace tenon::cpu
