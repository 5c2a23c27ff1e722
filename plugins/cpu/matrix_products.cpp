// MatMul and Gemm on float activations.
#include "epilogue.hpp"
#include "gemm.hpp"
#include "product_shapes.hpp"

namespace tenon::cpu {
namespace {

const char* objection(Node node) {
  if (const char* reason = product_objection(node)) return reason;
  if (!node.input(1).type().quantization()) return nullptr;
  return NarrowPanels::objection(node.input(1), right_matrices(Pattern(node)));
}

Fusions fusions(Node node) {
  return {.transposes = true,
          .operand_scalars = !node.input(1).is_constant(),
          .channel_steps = columns_of(node) != TENON_OPEN_DIM,
          .residual = true,
          .activation = true};
}

ChannelMap map_for(const Request& request) {
  const Node node = request.head();
  const auto channels = static_cast<size_t>(columns_of(node));
  if (node.is("MatMul")) return {request.pattern, channels, Value()};
  return {request.pattern, channels, node.input(2), node.real("alpha"), node.real("beta")};
}

// A product whose right-hand operand is known only at each run.
struct LiveProduct {
  explicit LiveProduct(const Request& request)
      : machine(request.machine),
        a(request.index_of(request.pattern.operands[0].source)),
        b(request.index_of(request.pattern.operands[1].source)),
        stack(right_matrices(request.pattern)),
        map(map_for(request)) {
    map.sources.clear();  // They are valid only during this call.
    for (const Operand& operand : request.pattern.operands)
      for (const auto& [scalar, divides] : operand.scalars)
        scalars.emplace_back(request.index_of(scalar), divides);
  }

  float factor(const RunArgs& args) const {
    float product = 1;
    for (const auto& [input, divides] : scalars)
      product = divides ? product / *args.input<float>(input) : product * *args.input<float>(input);
    return product;
  }

  size_t depth_stride() const { return stack.depth() > 1 ? stack.depth_offsets[1] : 1; }

  Machine machine;
  size_t a;
  size_t b;
  MatrixStack stack;
  ChannelMap map;
  std::vector<std::pair<size_t, bool>> scalars;
};

// For so few rows, packing would cost more than the product. So attention reads its cache of keys
// and values where they lie.
bool suits_rows_alone(const LiveProduct& live, const RowLayout& layout) {
  return layout.rows() <= 4 && layout.run_offsets.size() == 1 &&
         (live.depth_stride() == 1 || live.stack.column_stride == 1);
}

void multiply_rows_alone(const LiveProduct& live, const Products& products, Activation activation,
                         const RunArgs& args, const float* residual, float* out) {
  constexpr size_t strip = 64;
  const size_t rows = products.layout.rows();
  const size_t strips = divide_up(products.columns, strip);
  const float factor = live.factor(args);
  const auto multiply = [&](const ProductOffsets& product, size_t row, size_t column) {
    const size_t columns = std::min(strip, products.columns - column);
    size_t row_offset = 0;
    products.layout.find_rows(row, {&row_offset, 1});
    float sums[strip];
    live.machine.simd->row_product(
        {args.input<float>(live.a) + product.a + row_offset,
         args.input<float>(live.b) + live.stack.column_start(product.matrix, column),
         live.stack.depth(), columns, live.depth_stride(), live.stack.column_stride, sums});
    const size_t at = product.out + row * products.out_stride + column;
    for (size_t n = 0; n < columns; ++n)
      sums[n] = sums[n] * factor * live.map.scale[column + n] + live.map.shift[column + n] +
                (residual ? residual[at + n] : 0);
    activation.apply(*live.machine.simd, sums, out + at, columns);
  };
  live.machine.for_ranges(products.offsets.size() * strips * rows,
                          std::min(strip, products.columns) * (live.stack.depth() / 4 + 2),
                          [&](size_t begin, size_t end) {
                            for (size_t i = begin; i < end; ++i)
                              multiply(products.offsets[i / rows / strips], i % rows,
                                       i / rows % strips * strip);
                          });
}

Result<Executable> specialize_live(const Request& request) {
  const LiveProduct live(request);
  const Products products = products_of(request.pattern);
  TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(request));
  if (suits_rows_alone(live, products.layout)) {
    return [=](const RunArgs& args) {
      return epilogue.run(args, [&](const float* residual, float* out) {
        multiply_rows_alone(live, products, epilogue.activation(), args, residual, out);
      });
    };
  }
  TENON_TRY_ASSIGN(
      const size_t scratch,
      request.args.add_scratch(packed_float_count(live.machine, live.stack) * sizeof(float)));
  TENON_TRY_ASSIGN(const Gemm gemm, Gemm::create(request, products, {}, epilogue.activation()));
  return [=](const RunArgs& args) {
    auto* panels = args.scratch<float>(scratch);
    pack_floats(live.machine, live.stack, args.input<std::byte>(live.b), live.map,
                live.factor(args), panels);
    return epilogue.run(args, [&](const float* residual, float* out) {
      gemm.run(args, {args.input<float>(live.a), residual, out, panels});
    });
  };
}

Result<Specializer> pack(const Request& request) {
  if (!request.head().input(1).is_constant()) return specialize_live;
  TENON_TRY_ASSIGN(const Panels panels,
                   Panels::pack(request, request.head().input(1), right_matrices(request.pattern),
                                map_for(request)));
  return [panels](const Request& shaped) -> Result<Executable> {
    TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(shaped));
    TENON_TRY_ASSIGN(const Gemm gemm, Gemm::create(shaped, products_of(shaped.pattern), panels,
                                                   epilogue.activation()));
    return [=, a = shaped.index_of(shaped.pattern.input())](const RunArgs& args) {
      return epilogue.run(args, [&](const float* residual, float* out) {
        gemm.run(args, {args.input<float>(a), residual, out});
      });
    };
  };
}

}  // namespace

Operators matrix_products() {
  Operators operators;
  for (const char* name : {"MatMul", "Gemm"})
    operators.push_back({.name = name,
                         .objection = objection,
                         .fusions = fusions,
                         .pack = pack,
                         .takes = {types::float_products, is_float_product}});
  return operators;
}

}  // namespace tenon::cpu
