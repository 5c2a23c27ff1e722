// Operators on integers with their scales as inputs. Most become DequantizeLinear -> operator ->
// QuantizeLinear, which the core folds into one quantised operator.
#include <algorithm>
#include <numeric>

#include "ops/microsoft.hpp"
#include "ops/upgrade.hpp"

namespace tenon::onnx {
namespace {

// The integers are the input `first`, and their scale and zero point are the next two.
ValueId dequantized(Draft& draft, size_t first, int64_t axis = 1) {
  return draft.add({"DequantizeLinear",
                    {draft.input(first), draft.input(first + 1), draft.input(first + 2)},
                    {{"axis", axis}}});
}

// The zero point follows the input `scale`. Without one, the result has the type of `model`.
NewNode quantizing(Draft& draft, ValueId real, size_t scale, size_t model = 0) {
  ValueId zero_point = draft.input(scale + 1);
  if (!zero_point) zero_point = draft.number_like(0, draft.input(model));
  return {"QuantizeLinear", {real, draft.input(scale), zero_point}};
}

// The standard operator is named as this one is, without "QLinear", and takes its attributes.
NewNode standard_twin(Draft& draft, Values inputs) {
  return {draft.node.op.substr(std::string_view("QLinear").size()), std::move(inputs),
          draft.node.attributes};
}

void unary(Draft& draft) {
  draft.replace(quantizing(draft, draft.add(standard_twin(draft, {dequantized(draft, 0)})), 3));
}

void binary(Draft& draft) {
  const Values inputs{dequantized(draft, 0), dequantized(draft, 3)};
  draft.replace(quantizing(draft, draft.add(standard_twin(draft, inputs)), 6));
}

void where(Draft& draft) {
  const Values inputs{draft.input(0), dequantized(draft, 1), dequantized(draft, 4)};
  draft.replace(quantizing(draft, draft.add({"Where", inputs}), 7, 1));
}

void concatenation(Draft& draft) {
  Values inputs;
  for (size_t first = 2; first < draft.node.inputs.size(); first += 3)
    inputs.push_back(dequantized(draft, first));
  draft.replace(quantizing(draft, draft.add(standard_twin(draft, inputs)), 0, 2));
}

void softmax(Draft& draft) {
  const ValueId data = dequantized(draft, 0);
  const int64_t axis = draft.take_integer("axis", -1);
  const NewNode node = draft.take_integer("opset", 13) < 13
                           ? over_later_axes(draft, "Softmax", data, axis)
                           : NewNode{"Softmax", {data}, {{"axis", axis}}};
  draft.replace(quantizing(draft, draft.add(node), 3));
}

void reduce_mean(Draft& draft) {
  const ValueId axes = draft.list(draft.take<Dims>("axes").value_or(Dims()));
  const ValueId mean = draft.add(standard_twin(draft, {dequantized(draft, 0), axes}));
  draft.replace(quantizing(draft, mean, 3));
}

// Runs `Lower` between two transposes, if the node has its channels last.
template <void (*Lower)(Draft&)>
void channels_first(Draft& draft) {
  if (draft.take_integer("channels_last", 0) == 0) {
    Lower(draft);
    return;
  }
  const int64_t rank = draft.rank(draft.input(0)).value_or(0);
  if (rank < 3) {
    draft.fail(unsupported("channels_last needs an input that is known to have 3 or more axes"));
    return;
  }
  Dims there(static_cast<size_t>(rank));
  std::iota(there.begin(), there.end(), 0);
  Dims back = there;
  std::rotate(there.begin() + 1, there.end() - 1, there.end());
  std::rotate(back.begin() + 1, back.begin() + 2, back.end());
  draft.set_input(0, draft.add({"Transpose", {draft.input(0)}, {{"perm", there}}}));
  Lower(draft);
  const ValueId result = draft.add({draft.node.op, draft.node.inputs, draft.node.attributes});
  draft.replace({"Transpose", {result}, {{"perm", back}}});
}

void same_as_standard(Draft& draft) {
  draft.replace({draft.node.op, draft.node.inputs, draft.node.attributes});
}

// Its bias is an integer that is added to the sums before they are scaled.
void gemm(Draft& draft) {
  const int64_t transposes_b = draft.take_integer("transB", 0);
  const float alpha = draft.take<float>("alpha").value_or(1);
  NewNode product{"Gemm",
                  {dequantized(draft, 0), dequantized(draft, 3, transposes_b != 0 ? 0 : 1)},
                  {{"transA", draft.take_integer("transA", 0)},
                   {"transB", transposes_b},
                   {"alpha", alpha},
                   {"beta", alpha}}};
  if (draft.input(6)) {
    const ValueId step = draft.add({"Mul", {draft.input(1), draft.input(4)}});
    product.inputs.push_back(draft.add({"Mul", {draft.cast(draft.input(6), TENON_FLOAT32), step}}));
  }
  draft.replace(draft.input(7) ? quantizing(draft, draft.add(product), 7) : product);
}

// The inputs are A, B, their scales, their zero points, and a bias.
void integer_product_to_float(Draft& draft) {
  const ValueId sums = draft.add(
      {"MatMulInteger", {draft.input(0), draft.input(1), draft.input(4), draft.input(5)}});
  const ValueId step = draft.add({"Mul", {draft.input(2), draft.input(3)}});
  const NewNode scaled{"Mul", {draft.cast_like(sums, draft.input(2)), step}};
  draft.replace(draft.input(6) ? NewNode{"Add", {draft.add(scaled), draft.input(6)}} : scaled);
}

void dynamic_product(Draft& draft) {
  const Values a = draft.add({"DynamicQuantizeLinear", {draft.input(0)}}, 3);
  draft.node.inputs =
      Values{a[0], draft.input(1), a[1], draft.input(2), a[2], draft.input(3), draft.input(4)};
  integer_product_to_float(draft);
}

constexpr Adapter adapters[] = {
    {"DequantizeLinear", same_as_standard},
    {"DynamicQuantizeMatMul", dynamic_product},
    {"MatMulIntegerToFloat", integer_product_to_float},
    {"QGemm", gemm},
    {"QLinearAdd", binary},
    {"QLinearAveragePool", channels_first<unary>},
    {"QLinearConcat", concatenation},
    {"QLinearConv", channels_first<same_as_standard>},
    {"QLinearGlobalAveragePool", channels_first<unary>},
    {"QLinearLeakyRelu", unary},
    {"QLinearMul", binary},
    {"QLinearReduceMean", reduce_mean},
    {"QLinearSigmoid", unary},
    {"QLinearSoftmax", softmax},
    {"QLinearWhere", where},
    {"QuantizeLinear", same_as_standard},
};

}  // namespace

void lower_qlinear(Draft& draft) { adapt(draft, adapters); }

}  // namespace tenon::onnx
