#include "fusion/epilogue.hpp"
#include "gemm/gemm.hpp"
#include "gemm/matmul_shapes.hpp"
#include "ops/attention.hpp"
#include "ops/dynamic_matmul.hpp"

namespace tenon::cpu {
namespace {

const char* matmul_unsupported_reason(Node node) {
  if (const char* reason = matmul_shape_unsupported_reason(node)) return reason;
  if (node.is("Gemm") && !is_foldable_factor(node.real("alpha")))
    return "its alpha is too large to fold into the weights";
  if (!node.input(1).type().quantization()) return nullptr;
  return QuantizedPanels::unsupported_reason(node.input(1), right_matrices(Pattern(node)));
}

Fusions matmul_fusions(Node node) {
  return {.scores = node.is("MatMul") && !constant_weights(node),
          .transposes = true,
          .operand_scalars = !constant_weights(node),
          .added_bias = !constant_weights(node) && node.input(1).rank() == 2,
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

// How many elements of a row of A are sure to be contiguous.
size_t run_length_of(const Pattern& pattern) {
  const bool is_transposed =
      pattern.head.integer("transA") != 0 || !pattern.operands[0].transposes.empty();
  const DimsView b = pattern.head.input(1).dims();
  return is_transposed ? 0 : b[b.size() - (pattern.head.integer("transB") != 0 ? 1 : 2)];
}

Result<Specializer> pack_matmul(const Request& request) {
  if (request.pattern.scores) return specialize_attention;
  if (!constant_weights(request.head()) || request.pattern.dynamic_bias())
    return specialize_dynamic_matmul;
  TENON_TRY_ASSIGN(
      const Panels panels,
      Panels::pack(request, constant_weights(request.head()), right_matrices(request.pattern),
                   map_for(request), run_length_of(request.pattern)));
  return [panels](const Request& shaped) -> Result<Executable> {
    TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(shaped));
    TENON_TRY_ASSIGN(const Gemm gemm, Gemm::create(shaped, gemm_batch_of(shaped.pattern), panels,
                                                   epilogue.activation()));
    return [=, a = shaped.index_of(shaped.pattern.input())](const RunArgs& args) {
      return epilogue.run(args, [&](const float* residual, float* out) {
        gemm.run(args, {args.input<float>(a), residual, out});
      });
    };
  };
}

constexpr Operators matmuls_table() {
  Operators operators;
  for (const char* name : {"MatMul", "Gemm"})
    operators.push_back({.name = name,
                         .unsupported_reason = matmul_unsupported_reason,
                         .fusions = matmul_fusions,
                         .pack = pack_matmul,
                         .flushes_subnormals = true,
                         .takes = {types::float_gemm, is_float_gemm}});
  return operators;
}

}  // namespace

Operators matmuls() { return kept<matmuls_table>(); }

}  // namespace tenon::cpu
