// Gemm and MatMul. A non-constant right operand is packed into panels on every run.
#include "ops/boxes.hpp"
#include "ops/gemm.hpp"

namespace tenon::opencl {
namespace {

// An operand as a batch of matrices. A vector is a row on the left, and a column on the right.
struct BatchedMatrix : StridedView {
  BatchedMatrix(Node node, size_t index) {
    dims = node.input(index).dims().to_vector();
    if (dims.size() == 1) dims.insert(index == 0 ? dims.begin() : dims.end(), 1);
    strides = dense_strides(dims);
    if (node.integer(index == 0 ? "transA" : "transB") != 0) swap_axes(0, 1);
  }

  DimsView batch() const { return DimsView(dims).first(dims.size() - 2); }
  int64_t rows() const { return dims[dims.size() - 2]; }
  int64_t columns() const { return dims.back(); }
  int64_t row_step() const { return strides[dims.size() - 2]; }
  int64_t column_step() const { return strides.back(); }
};

// Gemm's C is fused as a bias if it is a per-column constant. Otherwise it needs a separate pass.
bool adds_c_separately(Node node) {
  const Value c = node.input(2);
  if (!c) return false;
  const int64_t columns = node.input(1).dims()[node.integer("transB") != 0 ? 0 : 1];
  return !c.is_constant() || !is_plain_float(c) || !is_scalar_or_per_channel(c, columns);
}

InputUse matmul_use(Node node, size_t input) {
  if (input == 1 && node.input(1).is_constant()) return InputUse::parameter;
  return input == 2 && !adds_c_separately(node) ? InputUse::parameter : InputUse::device;
}

const char* matmul_unsupported_reason(Node node) {
  if (!is_plain_float(node.input(1))) return "its kernel needs float32 weights";
  if (node.input(2) && node.input(2).is_constant() && !node.input(1).type().is_fixed())
    return "its kernel needs B to have no dynamic dimensions if C is constant";
  return nullptr;
}

Fusions matmul_fusions(Node node) {
  if (adds_c_separately(node)) return {};
  return {.channel_steps = node.input(1).rank() > 1,
          .addends = Addends::same_shape,
          .activation = true};
}

Result<SharedBuffer> pack_matmul_weights(Device& device, const KernelArgs& args, Node node) {
  if (!node.input(1).is_constant()) return SharedBuffer();
  if (node.input(1).type().count() == 0) return unsupported("its weights are empty");
  const BatchedMatrix right(node, 1);
  const Matrices matrices{offsets_of<int64_t>(right.batch(), right.strides),
                          offsets_of<int64_t>(Dims{right.rows()}, Dims{right.row_step()}),
                          right.columns(), right.column_step()};
  return pack_panels(device, args, node.input(1), {matrices}, device.tuning().tile_columns,
                     concat("matrices ", node.integer("transB")));
}

// The unused columns of the last panel stay uninitialised. Their sums are never stored.
Result<TensorRef> panels_of(const Request& request, const BatchedMatrix& right) {
  if (request.weights.held) return request.weights;
  const int64_t width = request.launches.tuning().tile_columns;
  const int64_t count = element_count(right.batch());
  const int64_t size = packed_size(right.rows(), right.columns(), width);
  TENON_TRY_ASSIGN(const TensorRef panels, request.launches.scratch(count * size));
  BoxOperand from{request.input(1),
                  {right.rows() * right.columns(), width * right.column_step(), right.row_step(),
                   right.column_step()}};
  BoxOperand to{panels, {size, right.rows() * width, width, 1}};
  const int64_t full = right.columns() / width;
  TENON_TRY(copy(request.launches, Dims{count, full, right.rows(), width}, from, to));
  from.start = full * from.strides[1];
  to.start = full * to.strides[1];
  TENON_TRY(
      copy(request.launches, Dims{count, 1, right.rows(), right.columns() % width}, from, to));
  return panels;
}

Result<TensorRef> rows_of(const Request& request, const BatchedMatrix& left) {
  if (left.column_step() == 1) return request.input(0);
  TENON_TRY_ASSIGN(const TensorRef rows, request.launches.scratch(element_count(left.dims)));
  TENON_TRY(
      copy(request.launches, left.dims, {request.input(0), left.strides}, dense(rows, left.dims)));
  return rows;
}

GemmOperands gemm_operands_of(const Request& request, const BatchedMatrix& left,
                              const BatchedMatrix& right) {
  const int64_t depth = right.rows();
  const int64_t columns = right.columns();
  int64_t rows = left.rows();
  std::vector<GemmOffsets> starts;
  if (element_count(right.batch()) == 1) {
    // With a single right matrix, the left operand's batch axes are folded into its rows.
    rows *= element_count(left.batch());
    starts.push_back({});
  } else {
    const DimsView batch =
        request.head().output().dims().first(std::max(left.batch().size(), right.batch().size()));
    const Dims lefts = offsets_of<int64_t>(batch, broadcast_strides(left.batch(), batch.size()));
    const Dims rights = offsets_of<int64_t>(batch, broadcast_strides(right.batch(), batch.size()));
    const int64_t size = packed_size(depth, columns, request.launches.tuning().tile_columns);
    for (int64_t i = 0; i < std::ssize(lefts); ++i)
      starts.push_back({narrow(lefts[i] * rows * depth), narrow(rights[i] * size), 0,
                        narrow(i * rows * columns)});
  }
  // The kernel sees a matrix as a 1x1 convolution over an image with one row of pixels.
  const auto axis = [](int64_t extent, int64_t output_step) -> WindowAxis {
    return {narrow(extent), narrow(extent), 1, 0, 1, 1, narrow(output_step)};
  };
  return {.window = {axis(1, 0), axis(rows, columns), 1, narrow(depth)},
          .channels = depth,
          .columns = columns,
          .starts = std::move(starts)};
}

// output = C * beta + output
Status add_c(const Request& request) {
  const Node node = request.head();
  const DimsView dims = node.output().dims();
  TENON_TRY_ASSIGN(const TensorRef beta, request.launches.table(std::vector{node.real("beta")}));
  const BoxOperand output = dense(request.output(), dims);
  const BoxOperand c = broadcast(request.input(2), node.input(2).dims(), 2);
  const BoxOperand scale{beta};
  return launch_binary(request.launches, {dims.to_vector(), c, scale, output, output},
                       binary_multiply);
}

Status specialize_matmul(const Request& request) {
  const Node node = request.head();
  const BatchedMatrix left(node, 0);
  const BatchedMatrix right(node, 1);
  GemmOperands operands = gemm_operands_of(request, left, right);
  TENON_TRY_ASSIGN(operands.input, rows_of(request, left));
  TENON_TRY_ASSIGN(operands.panels, panels_of(request, right));
  TENON_TRY_ASSIGN(
      const Epilogue epilogue,
      Epilogue::create(request, right.columns(), adds_c_separately(node) ? Value() : node.input(2),
                       node.is("Gemm") ? node.real("alpha") : 1, node.real("beta")));
  TENON_TRY(launch_gemm(request, operands, epilogue));
  return adds_c_separately(node) ? add_c(request) : Status();
}

}  // namespace

Operators matmuls() {
  return {{"Gemm", specialize_matmul, matmul_use, matmul_unsupported_reason, matmul_fusions,
           pack_matmul_weights},
          {"MatMul", specialize_matmul, matmul_use, matmul_unsupported_reason, matmul_fusions,
           pack_matmul_weights}};
}

}  // namespace tenon::opencl
