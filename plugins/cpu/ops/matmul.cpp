// MatMul and Gemm on float activations.
#include "ops/attention.hpp"
#include "fusion/epilogue.hpp"
#include "gemm/gemm.hpp"
#include "ops/dynamic_matmul.hpp"
#include "gemm/matmul_shapes.hpp"

namespace tenon::cpu {
namespace {

const char* objection(Node node) {
  if (const char* reason = product_objection(node)) return reason;
  if (!node.input(1).type().quantization()) return nullptr;
  return NarrowPanels::objection(node.input(1), right_matrices(Pattern(node)));
}

Fusions fusions(Node node) {
  return {.scores = node.is("MatMul") && !node.input(1).is_constant(),
          .transposes = true,
          .operand_scalars = !node.input(1).is_constant(),
          .added_bias = !node.input(1).is_constant() && node.input(1).rank() == 2,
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

Result<Specializer> pack(const Request& request) {
  if (request.pattern.scores) return specialize_attention;
  if (!request.head().input(1).is_constant() || request.pattern.live_bias())
    return specialize_live_product;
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

constexpr Operators table() {
  Operators operators;
  for (const char* name : {"MatMul", "Gemm"})
    operators.push_back({.name = name,
                         .objection = objection,
                         .fusions = fusions,
                         .pack = pack,
                         .takes = {types::float_products, is_float_product}});
  return operators;
}

}  // namespace

Operators matrix_products() { return kept<table>(); }

}  // namespace tenon::cpu
