// Float operators that ONNX Runtime's optimiser makes of several standard ones.
#include <algorithm>
#include <numeric>

#include "ops/microsoft.hpp"

namespace tenon::onnx {
namespace {

ValueId plus_input(Draft& draft, ValueId value, size_t optional_input) {
  const ValueId addend = draft.input(optional_input);
  return addend ? draft.add({"Add", {value, addend}}) : value;
}

void gelu(Draft& draft) { draft.replace({"Gelu", {plus_input(draft, draft.input(0), 1)}}); }

void fast_gelu(Draft& draft) {
  gelu(draft);
  draft.set("approximate", "tanh");
}

void quick_gelu(Draft& draft) {
  const ValueId alpha = draft.scalar(draft.take<float>("alpha").value_or(1.702F));
  const ValueId gate = draft.add({"Sigmoid", {draft.add({"Mul", {draft.input(0), alpha}})}});
  draft.replace({"Mul", {draft.input(0), gate}});
}

// With transBatch the rows are the first axis, and the batch comes after them.
ValueId matrix_operand(Draft& draft, size_t input, std::string_view letter) {
  const bool swaps = draft.take_integer(concat("trans", letter), 0) != 0;
  const bool has_rows_first = draft.take_integer(concat("transBatch", letter), 0) != 0;
  const ValueId operand = draft.input(input);
  if (!swaps && !has_rows_first) return operand;
  const std::optional<int64_t> rank = draft.rank(operand);
  if (!rank) draft.fail(unsupported("the rank of ", letter, " is not known when it is loaded"));
  if (rank.value_or(0) < 2) return operand;
  Dims perm(static_cast<size_t>(rank.value_or(0)));
  std::iota(perm.begin(), perm.end(), 0);
  if (has_rows_first) std::rotate(perm.begin(), perm.begin() + 1, perm.end() - 1);
  if (swaps) std::iter_swap(perm.end() - 2, perm.end() - 1);
  return draft.add({"Transpose", {operand}, {{"perm", perm}}});
}

void fused_matmul(Draft& draft) {
  const NewNode product{"MatMul", {matrix_operand(draft, 0, "A"), matrix_operand(draft, 1, "B")}};
  const float alpha = draft.take<float>("alpha").value_or(1);
  draft.replace(alpha == 1 ? product : NewNode{"Mul", {draft.add(product), draft.scalar(alpha)}});
}

// The outputs after the first are for training.
void drop_statistics(Draft& draft) {
  while (draft.node.outputs.size() > 1) {
    if (!draft.node.outputs.back().is_left_out)
      draft.fail(unsupported("its outputs for training are not supported"));
    draft.give_last_output({});
  }
}

void simplified_normalization(Draft& draft) {
  drop_statistics(draft);
  draft.replace({"RMSNormalization", draft.node.inputs, draft.node.attributes});
}

// The inputs are two addends, the normalisation's parameters, and a third addend. The fourth output
// is the sum.
void normalize_sum(Draft& draft, std::string op, size_t parameter_count) {
  const ValueId pair = draft.add({"Add", {draft.input(0), draft.input(1)}});
  Values inputs{plus_input(draft, pair, 2 + parameter_count)};
  for (size_t i = 0; i < parameter_count; ++i) inputs.push_back(draft.input(2 + i));
  if (draft.node.outputs.size() == 4) draft.give_last_output(inputs[0]);
  drop_statistics(draft);
  const float epsilon = draft.take<float>("epsilon").value_or(1e-12F);
  draft.replace({std::move(op), inputs, {{"epsilon", epsilon}}});
}

void skip_layer_normalization(Draft& draft) { normalize_sum(draft, "LayerNormalization", 2); }
void skip_simplified_normalization(Draft& draft) { normalize_sum(draft, "RMSNormalization", 1); }

constexpr Adapter adapters[] = {
    {"BiasGelu", gelu},
    {"FastGelu", fast_gelu},
    {"FusedMatMul", fused_matmul},
    {"Gelu", gelu},
    {"QuickGelu", quick_gelu},
    {"SimplifiedLayerNormalization", simplified_normalization},
    {"SkipLayerNormalization", skip_layer_normalization},
    {"SkipSimplifiedLayerNormalization", skip_simplified_normalization},
};

}  // namespace

void lower_fused(Draft& draft) { adapt(draft, adapters); }

}  // namespace tenon::onnx
