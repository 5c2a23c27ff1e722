#include "ops/dynamic_matmul.hpp"

#include "conv/weight_gradient.hpp"
#include "fusion/epilogue.hpp"
#include "gemm/gemm.hpp"
#include "gemm/matmul_shapes.hpp"
#include "gemm/small_products.hpp"

namespace tenon::cpu {
namespace {

size_t depth_stride(const MatrixStack& stack) {
  return stack.depth() > 1 ? stack.depth_offsets[1] : 1;
}

// With so few rows, packing B would cost more than it saves. GEMV reads B in place, so a decoding
// step does not copy its key-value cache.
bool prefers_gemv(const MatrixStack& stack, const RowLayout& layout) {
  return layout.rows() <= 4 && layout.run_offsets.size() == 1 &&
         (depth_stride(stack) == 1 || stack.column_stride == 1);
}

void multiply_by_gemv(const Machine& machine, const DynamicPanels& weights, const GemmBatch& batch,
                      Activation activation, const RunArgs& args, Gemm::Operands operands) {
  constexpr size_t widest = 64;
  const MatrixStack& stack = weights.layout().stack();
  const size_t rows = batch.layout.rows();
  // A strip of contiguous columns is narrower, so that it stays in L1 for the other rows.
  const size_t strip = rows > 1 && depth_stride(stack) == 1 && stack.depth() > 128 ? 16 : widest;
  const size_t strips = divide_up(batch.columns, strip);
  const auto multiply = [&](const GemmOffsets& offsets, size_t row, size_t column) {
    const size_t columns = std::min(strip, batch.columns - column);
    size_t row_offset = 0;
    batch.layout.find_rows(row, {&row_offset, 1});
    float sums[widest];
    machine.simd->products->gemv(
        {operands.a + offsets.a + row_offset,
         weights.weights(args) + stack.column_start(offsets.matrix, column), stack.depth(), columns,
         depth_stride(stack), stack.column_stride, sums});
    float scale[widest];
    float shift[widest];
    weights.find_map(args, column, columns, scale, shift);
    const size_t at = offsets.out + row * batch.out_stride + column;
    for (size_t n = 0; n < columns; ++n)
      sums[n] = sums[n] * scale[n] + shift[n] + (operands.residual ? operands.residual[at + n] : 0);
    activation.apply(*machine.simd, sums, operands.out + at, columns);
  };
  machine.for_each(batch.offsets.size() * strips * rows,
                   std::min(strip, batch.columns) * (stack.depth() / 4 + 2), [&](size_t i) {
                     multiply(batch.offsets[i / rows / strips], i % rows,
                              i / rows % strips * strip);
                   });
}

// Matches A^T x B with a large depth, such as the gradient of a dense layer's weights. Packing all
// of B would double its memory, and the panels would not fit in the cache.
bool is_sum_over_rows(const Pattern& pattern) {
  const Node node = pattern.head;
  return node.is("Gemm") && pattern.nodes.size() == 1 && node.integer("transA") != 0 &&
         node.integer("transB") == 0 && node.real("alpha") == 1 && !node.input(2) &&
         node.input(0).dims()[0] >= 256 && node.output().type().count() > 0;
}

// Computes A^T x B as the weight gradient of a convolution with no spatial axes.
Result<Executable> sum_over_rows(const Request& request) {
  const DimsView a = request.head().input(0).dims();
  const int64_t columns = columns_of(request.head());
  const ConvolutionShape shape{.images = static_cast<size_t>(a[0]),
                               .inputs = static_cast<size_t>(a[1]),
                               .outputs = static_cast<size_t>(columns)};
  MatrixStack result{{0}, offsets_of(Dims{a[1]}, Dims{columns}), 1, shape.outputs};
  TENON_TRY_ASSIGN(const WeightGradient sums,
                   WeightGradient::create(request, shape, std::move(result)));
  return [sums](const RunArgs& args) {
    sums.run(args, {args.input<float>(0), args.input<float>(1), args.output<float>(), nullptr});
    return Status();
  };
}

// With many matrices, each task packs one and multiplies it while it is in the cache.
Result<Executable> multiply_one_by_one(const Request& request, const DynamicPanels& weights,
                                       GemmBatch batch, const Epilogue& epilogue) {
  const size_t count = batch.offsets.size();
  const size_t rows = batch.layout.rows();
  const size_t across = weights.layout().panel_count() / count;
  const size_t panel_size = weights.layout().panel_size();
  for (GemmOffsets& offsets : batch.offsets) offsets.matrix = 0;
  TENON_TRY_ASSIGN(const Gemm gemm,
                   Gemm::create(request, std::move(batch), {}, epilogue.activation()));
  TENON_TRY_ASSIGN(
      const size_t scratch,
      add_panel_scratch(request, request.machine.host.worker_count() * across * panel_size));
  return [=, machine = request.machine,
          a = request.index_of(request.pattern.input())](const RunArgs& args) {
    return epilogue.run(args, [&](const float* residual, float* out) {
      const size_t cycles = across * panel_size * (rows + 8) / machine.simd->panel_width;
      machine.for_ranges(count, cycles, [&](size_t begin, size_t end, size_t worker) {
        float* panels = args.scratch<float>(scratch) + worker * across * panel_size;
        for (size_t entry = begin; entry < end; ++entry) {
          for (size_t i = 0; i < across; ++i)
            weights.pack(args, entry * across + i, panels + i * panel_size);
          const float* next = weights.weights(args) +
                              weights.layout().stack().starts[std::min(entry + 1, count - 1)];
          gemm.run_in_task(args, worker, {args.input<float>(a), residual, out, panels, next}, entry,
                           rows);
        }
      });
    });
  };
}

Executable multiply_small_matrices(const Request& request, const DynamicPanels& weights,
                                   const GemmBatch& batch, const Epilogue& epilogue) {
  return [=, simd = request.machine.simd, columns = batch.columns,
          products = SmallProducts(request.machine, batch, weights.layout().stack()),
          a = request.index_of(request.pattern.input())](const RunArgs& args) {
    float scale[SmallProducts::max_columns];
    float shift[SmallProducts::max_columns];
    weights.find_map(args, 0, columns, scale, shift);
    const auto reader = [](const float* items) { return [items](size_t i) { return items[i]; }; };
    return epilogue.run(args, [&](const float* residual, float* out) {
      products.run(reader(args.input<float>(a)), reader(weights.weights(args)),
                   [&](float* sums, size_t at, size_t count) {
                     for (size_t n = 0; n < columns; ++n)
                       for (size_t i = n; i < count; i += columns)
                         sums[i] =
                             sums[i] * scale[n] + shift[n] + (residual ? residual[at + i] : 0);
                     epilogue.activation().apply(*simd, sums, out + at, count);
                   });
    });
  };
}

}  // namespace

Result<Executable> specialize_dynamic_matmul(const Request& request) {
  if (is_sum_over_rows(request.pattern)) return sum_over_rows(request);
  const DynamicPanels weights(request, right_matrices(request.pattern));
  const GemmBatch batch = gemm_batch_of(request.pattern);
  const size_t a = request.index_of(request.pattern.input());
  TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(request));
  if (is_kept("MatMul") && SmallProducts::suits(batch, weights.layout().stack()))
    return multiply_small_matrices(request, weights, batch, epilogue);
  if (prefers_gemv(weights.layout().stack(), batch.layout)) {
    return [=, machine = request.machine](const RunArgs& args) {
      return epilogue.run(args, [&](const float* residual, float* out) {
        multiply_by_gemv(machine, weights, batch, epilogue.activation(), args,
                         {args.input<float>(a), residual, out});
      });
    };
  }
  const MatrixStack& stack = weights.layout().stack();
  if (stack.starts.size() == batch.offsets.size() &&
      stack.starts.size() >= 8 * request.machine.host.worker_count())
    return multiply_one_by_one(request, weights, batch, epilogue);
  TENON_TRY_ASSIGN(const size_t scratch,
                   add_panel_scratch(request, packed_float_count(request.machine, stack)));
  TENON_TRY_ASSIGN(const Gemm gemm, Gemm::create(request, batch, {}, epilogue.activation()));
  return [=](const RunArgs& args) {
    auto* panels = args.scratch<float>(scratch);
    weights.pack_all(args, panels);
    return epilogue.run(args, [&](const float* residual, float* out) {
      gemm.run(args, {args.input<float>(a), residual, out, panels});
    });
  };
}

}  // namespace tenon::cpu
