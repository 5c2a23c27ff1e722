// MatMul and Gemm on quantised types.
#include "ops/integer/quantized_gemm.hpp"
#include "gemm/matmul_shapes.hpp"

namespace tenon::cpu {
namespace {

Result<Executable> multiply(const Request& request, const ProductBinder& bind) {
  TENON_TRY_ASSIGN(
      const IntegerGemm gemm,
      IntegerGemm::create(request, products_of(request.pattern), ends_of(request.pattern)));
  return [=](const RunArgs& args) {
    gemm.run(args, bind(args));
    return Status();
  };
}

const char* matrix_objection(Node node) {
  if (const char* reason = product_objection(node)) return reason;
  if (node.is("Gemm") && (node.real("alpha") != 1 || node.real("beta") != 1))
    return "its kernel needs alpha and beta to be 1";
  const Value b = node.input(1);
  if (!b.is_constant()) return nullptr;
  if (b.type().count() == 0) return "its weights are empty";
  return weights_objection(node, node.integer("transB") != 0 ? 0 : std::ssize(b.dims()) - 1,
                           right_matrices(Pattern(node)));
}

Fusions matrix_fusions(Node /*node*/) { return {.transposes = true, .activation = true}; }

Result<Executable> multiply_live(const Request& request) {
  MatrixStack stack = right_matrices(request.pattern);
  auto channels = QuantizedChannels::of(request.head(), stack);
  if (!channels) return unsupported(overflow_reason);
  TENON_TRY_ASSIGN(IntegerPanels panels, IntegerPanels::pack_at_run(request, std::move(stack)));
  return multiply(request, {request, std::move(panels),
                            std::make_shared<const QuantizedChannels>(std::move(*channels))});
}

Result<Specializer> pack_matrices(const Request& request) {
  if (!request.head().input(1).is_constant()) return multiply_live;
  const MatrixStack stack = right_matrices(request.pattern);
  return pack_for(multiply, request, stack, *QuantizedChannels::of(request.head(), stack));
}

constexpr Operators table() {
  Operators operators;
  for (const char* name : {"MatMul", "Gemm"})
    operators.push_back({.name = name,
                         .objection = matrix_objection,
                         .fusions = matrix_fusions,
                         .pack = pack_matrices,
                         .takes = {types::quantized, is_quantized_product}});
  return operators;
}

}  // namespace

Operators integer_matrix_products() { return kept<table>(); }

}  // namespace tenon::cpu
