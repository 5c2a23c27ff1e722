#include "ops/training/common.hpp"
#include "ukernels/lines/kernels.hpp"

namespace tenon::cpu {
namespace {

const char* softmax_unsupported_reason(Node node) {
  const DimsView after = node.output().dims().subspan(node.integer("axis") + 1);
  return std::ranges::all_of(after, [](int64_t dim) { return dim == 1; })
             ? nullptr
             : "its kernel works on the last axis only";
}

Result<Executable> softmax_gradient(const Request& request) {
  const Value output = request.head().output();
  const size_t size = output.dims()[request.head().integer("axis")];
  return [size, rows = output.type().count() / std::max<size_t>(size, 1),
          machine = request.machine](const RunArgs& args) {
    machine.for_each(rows, 30 + size / 2, [&](size_t row) {
      const size_t at = row * size;
      machine.simd->training->softmax_gradient(args.input<float>(0) + at, args.input<float>(1) + at,
                                               args.output<float>() + at, size);
    });
    return Status();
  };
}

// The rows are split into blocks that depend only on the shape. Each block has its own partial
// scale and bias gradients, so the order of summation does not depend on the number of threads.
Result<Executable> layer_gradient(const Request& request) {
  const Node node = request.head();
  const size_t size = node.input(1).type().count();
  const size_t rows = element_count(node.output().dims().first(node.integer("axis")));
  const size_t blocks = std::clamp<size_t>(rows / 32, 1, 64);
  // Pad each block's sums to whole cache lines, to avoid false sharing.
  const size_t stride = round_up(2 * size, 16);
  TENON_TRY_ASSIGN(const size_t scratch,
                   add_backward_scratch(request, blocks * stride * sizeof(float)));
  return [=, epsilon = node.real("epsilon"), machine = request.machine](const RunArgs& args) {
    auto* all_sums = args.scratch<float>(scratch);
    machine.for_each(blocks, rows / blocks * (100 + size), [&](size_t block) {
      float* sums = all_sums + block * stride;
      std::fill_n(sums, 2 * size, 0.F);
      const WorkRange share(rows, blocks, block);
      for (size_t at = share.begin * size; at < share.end * size; at += size)
        machine.simd->training->layer_norm_gradient(
            {args.input<float>(0) + at, args.input<float>(1), args.input<float>(2) + at, size,
             epsilon, args.output<float>() + at, sums, sums + size});
    });
    for (const size_t part : {0, 1})
      if (auto* out = args.output<float>(1 + part))
        machine.simd->lines->reduce.of(Reduction::sum)[TENON_FLOAT32](
            {all_sums + part * size, out, blocks, size, stride});
    return Status();
  };
}

constexpr Operators row_gradients_table() {
  return {{.name = "SoftmaxGradient",
           .unsupported_reason = softmax_unsupported_reason,
           .specialize = softmax_gradient,
           .inplace_input = last_input},
          {.name = "LayerNormalizationGradient",
           .specialize = layer_gradient,
           .inplace_input = last_input}};
}

}  // namespace

Operators row_gradients() { return kept<row_gradients_table>(); }

}  // namespace tenon::cpu
