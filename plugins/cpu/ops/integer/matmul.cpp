#include "gemm/matmul_shapes.hpp"
#include "gemm/small_products.hpp"
#include "ops/integer/quantized_gemm.hpp"

namespace tenon::cpu {
namespace {

Result<Executable> quantized_matmul(const Request& request, const QuantizedBinder& bind) {
  TENON_TRY_ASSIGN(const IntegerGemm gemm,
                   IntegerGemm::create(request, bind.kernels(), gemm_batch_of(request.pattern),
                                       formats_of(request.pattern)));
  return [=](const RunArgs& args) {
    gemm.run(args, bind(args));
    return Status();
  };
}

const char* quantized_matmul_unsupported_reason(Node node) {
  if (const char* reason = matmul_shape_unsupported_reason(node)) return reason;
  if (node.is("Gemm") && (node.real("alpha") != 1 || node.real("beta") != 1))
    return "its kernel needs alpha and beta to be 1";
  const Value b = node.input(1);
  if (!b.is_constant()) return nullptr;
  if (b.type().count() == 0) return "its weights are empty";
  return quantized_weights_unsupported_reason(
      node, node.integer("transB") != 0 ? 0 : std::ssize(b.dims()) - 1,
      right_matrices(Pattern(node)));
}

Fusions quantized_matmul_fusions(Node /*node*/) { return {.transposes = true, .activation = true}; }

// Reads an 8-bit operand as its distance from the zero point.
auto steps_of(const uint8_t* bytes, const Encoding& encoding) {
  const int32_t flip = encoding.storage == Storage::int8 ? 128 : 0;
  return [=, zero = encoding.zero + flip](size_t i) { return (bytes[i] ^ flip) - zero; };
}

Executable multiply_small_bytes(const Request& request, SmallProducts products, float multiplier) {
  const Value a = request.pattern.input();
  const Value b = request.pattern.operands[1].source;
  return [products = std::move(products), multiplier, simd = request.machine.simd,
          formats = formats_of(request.pattern),
          inputs = std::array{request.index_of(a), request.index_of(b)},
          encodings = std::array{*encoding_of(request.head().input(0)),
                                 *encoding_of(request.head().input(1))}](const RunArgs& args) {
    products.run(steps_of(args.input<uint8_t>(inputs[0]), encodings[0]),
                 steps_of(args.input<uint8_t>(inputs[1]), encodings[1]),
                 [&](const int32_t* sums, size_t at, size_t count) {
                   formats.store(
                       *simd, {.multipliers = &multiplier, .out = args.output<void>()},
                       {.sums = sums, .rows = 1, .columns = count, .multiplies_by_row = true}, 0,
                       at);
                 });
    return Status();
  };
}

Result<Executable> quantized_matmul_dynamic(const Request& request) {
  MatrixStack stack = right_matrices(request.pattern);
  auto channels = QuantizedChannels::of(request.head(), stack);
  if (!channels) return unsupported(overflow_reason);
  if (const GemmBatch batch = gemm_batch_of(request.pattern);
      is_kept("MatMul") && element_size(request.pattern.input()) == 1 &&
      SmallProducts::suits(batch, stack))
    return multiply_small_bytes(request, {request.machine, batch, stack}, channels->multipliers[0]);
  TENON_TRY_ASSIGN(IntegerPanels panels, IntegerPanels::pack_at_run(request, std::move(stack)));
  return quantized_matmul(request,
                          {request, std::move(panels),
                           std::make_shared<const QuantizedChannels>(std::move(*channels))});
}

Result<Specializer> pack_quantized_matmul(const Request& request) {
  if (!request.head().input(1).is_constant()) return quantized_matmul_dynamic;
  const MatrixStack stack = right_matrices(request.pattern);
  return pack_quantized_gemm(quantized_matmul, request, stack,
                             QuantizedChannels::of(request.head(), stack));
}

constexpr Operators integer_matmuls_table() {
  Operators operators;
  for (const char* name : {"MatMul", "Gemm"})
    operators.push_back({.name = name,
                         .unsupported_reason = quantized_matmul_unsupported_reason,
                         .fusions = quantized_matmul_fusions,
                         .pack = pack_quantized_matmul,
                         .takes = {types::quantized, is_quantized_gemm}});
  return operators;
}

}  // namespace

Operators integer_matmuls() { return kept<integer_matmuls_table>(); }

}  // namespace tenon::cpu
