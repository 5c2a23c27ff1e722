// Quantised operators that take their scales and zero points as inputs. Most become QDQ
// (DequantizeLinear -> operator -> QuantizeLinear), which the core fuses into one quantised node.
#include <algorithm>
#include <numeric>

#include "ops/microsoft.hpp"
#include "ops/upgrade.hpp"

namespace tenon::onnx {
namespace {

// Input `first` is the quantised tensor, and the next two are its scale and zero point.
ValueId dequantized(Rewriter& rewriter, size_t first, int64_t axis = 1) {
  return rewriter.add(
      {"DequantizeLinear",
       {rewriter.input(first), rewriter.input(first + 1), rewriter.input(first + 2)},
       {{"axis", axis}}});
}

// The zero point is input `scale + 1`. If it is omitted, the result has the type of input `like`.
NewNode quantize_node(Rewriter& rewriter, ValueId real, size_t scale, size_t like = 0) {
  ValueId zero_point = rewriter.input(scale + 1);
  if (!zero_point) zero_point = rewriter.number_like(0, rewriter.input(like));
  return {"QuantizeLinear", {real, rewriter.input(scale), zero_point}};
}

// The standard operator with the same attributes and the name without "QLinear".
NewNode standard_node(Rewriter& rewriter, Values inputs) {
  return {rewriter.node.op.substr(std::string_view("QLinear").size()), std::move(inputs),
          rewriter.node.attributes};
}

void unary(Rewriter& rewriter) {
  rewriter.replace(quantize_node(
      rewriter, rewriter.add(standard_node(rewriter, {dequantized(rewriter, 0)})), 3));
}

void binary(Rewriter& rewriter) {
  const Values inputs{dequantized(rewriter, 0), dequantized(rewriter, 3)};
  rewriter.replace(quantize_node(rewriter, rewriter.add(standard_node(rewriter, inputs)), 6));
}

void where(Rewriter& rewriter) {
  const Values inputs{rewriter.input(0), dequantized(rewriter, 1), dequantized(rewriter, 4)};
  rewriter.replace(quantize_node(rewriter, rewriter.add({"Where", inputs}), 7, 1));
}

void concatenation(Rewriter& rewriter) {
  Values inputs;
  for (size_t first = 2; first < rewriter.node.inputs.size(); first += 3)
    inputs.push_back(dequantized(rewriter, first));
  rewriter.replace(quantize_node(rewriter, rewriter.add(standard_node(rewriter, inputs)), 0, 2));
}

void softmax(Rewriter& rewriter) {
  const ValueId data = dequantized(rewriter, 0);
  const int64_t axis = rewriter.take_integer("axis", -1);
  const NewNode node = rewriter.take_integer("opset", 13) < 13
                           ? flattened_softmax(rewriter, "Softmax", data, axis)
                           : NewNode{"Softmax", {data}, {{"axis", axis}}};
  rewriter.replace(quantize_node(rewriter, rewriter.add(node), 3));
}

void reduce_mean(Rewriter& rewriter) {
  const ValueId axes = rewriter.list(rewriter.take<Dims>("axes").value_or(Dims()));
  const ValueId mean = rewriter.add(standard_node(rewriter, {dequantized(rewriter, 0), axes}));
  rewriter.replace(quantize_node(rewriter, mean, 3));
}

// Wraps `Lower` in NHWC <-> NCHW transposes if the node has channels_last=1.
template <void (*Lower)(Rewriter&)>
void channels_first(Rewriter& rewriter) {
  if (rewriter.take_integer("channels_last", 0) == 0) {
    Lower(rewriter);
    return;
  }
  const int64_t rank = rewriter.rank(rewriter.input(0)).value_or(0);
  if (rank < 3) {
    rewriter.fail(unsupported("channels_last needs an input that is known to have 3 or more axes"));
    return;
  }
  Dims to_nchw(static_cast<size_t>(rank));
  std::iota(to_nchw.begin(), to_nchw.end(), 0);
  Dims to_nhwc = to_nchw;
  std::rotate(to_nchw.begin() + 1, to_nchw.end() - 1, to_nchw.end());
  std::rotate(to_nhwc.begin() + 1, to_nhwc.begin() + 2, to_nhwc.end());
  rewriter.set_input(0, rewriter.add({"Transpose", {rewriter.input(0)}, {{"perm", to_nchw}}}));
  Lower(rewriter);
  const ValueId result =
      rewriter.add({rewriter.node.op, rewriter.node.inputs, rewriter.node.attributes});
  rewriter.replace({"Transpose", {result}, {{"perm", to_nhwc}}});
}

void same_as_standard(Rewriter& rewriter) {
  rewriter.replace({rewriter.node.op, rewriter.node.inputs, rewriter.node.attributes});
}

// QGemm's bias is int32, with the scale a_scale * b_scale.
void gemm(Rewriter& rewriter) {
  const int64_t transposes_b = rewriter.take_integer("transB", 0);
  const float alpha = rewriter.take<float>("alpha").value_or(1);
  NewNode product{"Gemm",
                  {dequantized(rewriter, 0), dequantized(rewriter, 3, transposes_b != 0 ? 0 : 1)},
                  {{"transA", rewriter.take_integer("transA", 0)},
                   {"transB", transposes_b},
                   {"alpha", alpha},
                   {"beta", alpha}}};
  if (rewriter.input(6)) {
    const ValueId step = rewriter.add({"Mul", {rewriter.input(1), rewriter.input(4)}});
    product.inputs.push_back(
        rewriter.add({"Mul", {rewriter.cast(rewriter.input(6), TENON_FLOAT32), step}}));
  }
  rewriter.replace(rewriter.input(7) ? quantize_node(rewriter, rewriter.add(product), 7) : product);
}

// The inputs are A, B, their scales, their zero points, and a bias.
void matmul_integer_to_float(Rewriter& rewriter) {
  const ValueId sums =
      rewriter.add({"MatMulInteger",
                    {rewriter.input(0), rewriter.input(1), rewriter.input(4), rewriter.input(5)}});
  const ValueId step = rewriter.add({"Mul", {rewriter.input(2), rewriter.input(3)}});
  const NewNode scaled{"Mul", {rewriter.cast_like(sums, rewriter.input(2)), step}};
  rewriter.replace(rewriter.input(6) ? NewNode{"Add", {rewriter.add(scaled), rewriter.input(6)}}
                                     : scaled);
}

void dynamic_quantize_matmul(Rewriter& rewriter) {
  const Values a = rewriter.add({"DynamicQuantizeLinear", {rewriter.input(0)}}, 3);
  rewriter.node.inputs = Values{
      a[0], rewriter.input(1), a[1], rewriter.input(2), a[2], rewriter.input(3), rewriter.input(4)};
  matmul_integer_to_float(rewriter);
}

constexpr Adapter qlinear_adapters[] = {
    {"DequantizeLinear", same_as_standard},
    {"DynamicQuantizeMatMul", dynamic_quantize_matmul},
    {"MatMulIntegerToFloat", matmul_integer_to_float},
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

void lower_qlinear(Rewriter& rewriter) { adapt(rewriter, qlinear_adapters); }

}  // namespace tenon::onnx
