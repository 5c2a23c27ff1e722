#include <cmath>
#include <numeric>
#include <set>

#include "ir/verifier.hpp"
#include "passes/constant_folding.hpp"
#include "passes/decompose.hpp"
#include "passes/layout.hpp"
#include "passes/qdq.hpp"
#include "passes/quantized_types.hpp"
#include "sketch.hpp"

namespace tenon::core::test {
namespace {

// The scales are 1, 2, 3 and so on.
TensorType quantized(Dims dims, size_t count = 1, int32_t axis = 0, int64_t block_size = 0) {
  std::vector<float> scales(count);
  std::iota(scales.begin(), scales.end(), 1.0F);
  Quantization parameters{axis, block_size, scales, std::vector<int32_t>(count)};
  return {TENON_INT8, std::move(dims), true, std::move(parameters)};
}

TEST_CASE("Types differ if any one of their many parameters does") {
  const auto type = [](size_t scale, size_t zero_point) {
    std::vector<float> scales(20, 1);
    std::vector<int32_t> zero_points(20, 8);
    if (scale < 20) scales[scale] = 2;
    if (zero_point < 20) zero_points[zero_point] = 9;
    return TensorType{TENON_INT8, {20}, true, Quantization{0, 0, scales, zero_points}};
  };
  std::set<std::string> keys{key_of(type(20, 20))};
  for (size_t i = 0; i < 20; ++i) keys.insert({key_of(type(i, 20)), key_of(type(20, i))});
  CHECK(keys.size() == 41);
  CHECK(type(3, 20) == type(3, 20));
}

struct QuantizedSketch : Sketch {
  ValueId constant(const TensorType& type) {
    return must(
        builder.add_constant("", type, Constant::of(std::vector<std::byte>(byte_size(type)))));
  }
  ValueId bytes(Dims dims) { return constant({TENON_INT8, std::move(dims)}); }
  ValueId widened(ValueId x) { return op("Cast", {x}, {{"to", int64_t{TENON_FLOAT32}}}); }
  ValueId quantize(ValueId x, float scale) {
    return op("QuantizeLinear", {x, builder.scalar(scale), bytes({})});
  }
  ValueId dequantize(ValueId x, float scale) {
    return op("DequantizeLinear", {x, builder.scalar(scale)});
  }
  ValueId rounded(ValueId x, float scale) { return dequantize(quantize(x, scale), scale); }
  ValueId qlinear_conv(ValueId x, const Dims& weights) {
    const ValueId scale = builder.scalar(1);
    const ValueId zero = bytes({});
    return op("QLinearConv", {x, scale, zero, bytes(weights), scale, zero, scale, zero});
  }
};

Graph folded(const Graph& graph) {
  const Graph typed = must(fold_qdq(must(fold_constants(graph, zero_results))));
  Graph result = must(fold_constants(typed, zero_results));
  must(verify(result, infer_node));
  CHECK(result.values[result.outputs[0].value].type == graph.values[graph.outputs[0].value].type);
  return result;
}

const TensorType& input_type(const Graph& graph, size_t node, size_t input) {
  return graph.values[graph.nodes[NodeId(node)].inputs[input]].type;
}

TEST_CASE("Quantisation parameters have to fit their type") {
  must(check_type(quantized({3, 10}, 9, 1, 4)));
  CHECK(failure(check_type(quantized({3, 10}, 6, 1, 4))) ==
        "quantised int8[3, 10] has 9 blocks of 4 along axis 1, but 6 scales");
  CHECK(failure(check_type(quantized({3, 10}, 3, 1))) ==
        "quantised int8[3, 10] has 3 scales along axis 1, but needs 10");
  CHECK(failure(check_type(quantized({3, 10}, 3, 0, -2))) ==
        "quantised int8[3, 10] has the invalid block size -2");

  const auto scalar = [](tenon_element element, float scale, int32_t zero_point) {
    return check_type({element, {}, true, Quantization{0, 0, {scale}, {zero_point}}});
  };
  must(scalar(TENON_UINT4, -0.5F, 15));
  must(scalar(TENON_INT64, 0, INT32_MIN));
  CHECK(failure(scalar(TENON_INT8, NAN, 0)) == "quantised int8[] has a scale that is not finite");
  CHECK(failure(scalar(TENON_INT4, 1, 8)) == "quantised int4[] cannot hold its zero point 8");
  CHECK(failure(scalar(TENON_FLOAT32, 1, 0)) ==
        "float32 is not an integer type, so it cannot be quantised");
}

TEST_CASE("Types and their keys differ when their parameters do") {
  CHECK(quantized({2, 2}, 2) == quantized({2, 2}, 2));
  CHECK(quantized({2, 2}, 1, 0) == quantized({2, 2}, 1, 1));
  CHECK(quantized({2, 2}, 2, 0) != quantized({2, 2}, 2, 1));
  CHECK(key_of(quantized({2, 2}, 2)) == key_of(quantized({2, 2}, 2)));
  CHECK(key_of(quantized({2, 2}, 2)) != key_of(quantized({2, 2}, 1)));
}

TEST_CASE("Only float outputs can be declared quantised, and Reinterpret keeps the element type") {
  QuantizedSketch sketch;
  const auto declared = [&](Operator op) {
    return failure(
        sketch.builder.apply({std::move(op), {sketch.input({2})}, {}, "n"}, quantized({2})));
  };
  CHECK(declared(Operator::onnx("ArgMax"))
            .ends_with("int64, which cannot be stored as quantised int8"));
  CHECK(declared(Operator::tenon("Reinterpret"))
            .ends_with("float32, which cannot be stored as quantised int8"));
}

TEST_CASE("Parameters follow their elements through transposes and reshapes") {
  CHECK(permuted_type(quantized({2, 3, 4}, 2), {1, 2, 0}) == quantized({3, 4, 2}, 2, 2));
  CHECK(*permuted_type(quantized({2, 5}, 6, 1, 2), {1, 0}).quantization ==
        Quantization{0, 2, {1, 4, 2, 5, 3, 6}, {0, 0, 0, 0, 0, 0}});
  CHECK(reshaped_type(quantized({2, 3, 4}, 3, 1), {1, 2, 3, 2, 2}) ==
        quantized({1, 2, 3, 2, 2}, 3, 2));
  CHECK(reshaped_type(quantized({2, 3, 4}, 6, 2, 4), {2, 12}) == quantized({2, 12}, 6, 1, 4));
  CHECK(reshaped_type(quantized({6, 4}, 6), {2, 12}) == quantized({2, 12}, 6, 1, 4));
  CHECK_FALSE(reshaped_type(quantized({4, 6}, 6, 1), {6, 4}));
}

TEST_CASE("Constant folding lets a layer read its quantised weights directly") {
  QuantizedSketch sketch;
  const ValueId weights = sketch.widened(sketch.constant(quantized({90, 1, 80}, 90)));
  const ValueId matrix = sketch.op("Squeeze", {sketch.op("Transpose", {weights})});
  const Graph graph = sketch.finish(sketch.op("MatMul", {sketch.input({2, 80}), matrix}));
  const Graph result = folded(graph);
  REQUIRE(operators(result) == "MatMul");
  CHECK(input_type(result, 0, 1) == quantized({80, 90}, 90, 1));
  CHECK(operators(must(fold_constants(graph, zero_results, DequantizedWeights::stay))) ==
        "Cast Transpose Squeeze MatMul");
}

TEST_CASE("Constant folding dequantises a bias, but not a large tensor") {
  const auto added = [](const Dims& dims) {
    QuantizedSketch sketch;
    const ValueId addend = sketch.dequantize(sketch.bytes(dims), 2);
    return operators(folded(sketch.finish(sketch.op("Add", {sketch.input(dims), addend}))));
  };
  CHECK(added({1, 10000}) == "Add");
  CHECK(added({100, 100}) == "Cast Add");
}

TEST_CASE("A chain of QDQ groups becomes operators on quantised types") {
  QuantizedSketch sketch;
  const ValueId x = sketch.rounded(sketch.input({1, 3, 8, 8}), 1);
  const ValueId conv = sketch.op("Conv", {x, sketch.rounded(sketch.zeros({3, 3, 1, 1}), 2)});
  const ValueId sum = sketch.op("Add", {x, sketch.rounded(sketch.op("Relu", {conv}), 3)});
  const Graph graph = folded(sketch.finish(sketch.quantize(sum, 4)));
  REQUIRE(operators(graph) == "Cast Conv Relu Add Reinterpret");
  CHECK(to_string(input_type(graph, 1, 1)) == "quantised int8[3, 3, 1, 1]");
  CHECK(input_type(graph, 2, 0) == input_type(graph, 3, 1));
  CHECK(input_type(graph, 2, 0).quantization->scales[0] == 3);
}

TEST_CASE("A result that is also needed as float is not quantised early") {
  QuantizedSketch sketch;
  const ValueId sine = sketch.op("Sin", {sketch.rounded(sketch.input({4}), 1)});
  const ValueId error = sketch.op("Sub", {sine, sketch.rounded(sine, 2)});
  CHECK(operators(folded(sketch.finish(error))) == "Cast Cast Sin Cast Cast Sub");
}

TEST_CASE("Reading a shape does not stop a group from folding") {
  QuantizedSketch sketch;
  const ValueId sine = sketch.op("Sin", {sketch.rounded(sketch.input({open_dim}), 1)});
  const ValueId y = sketch.op("Reshape", {sketch.quantize(sine, 2), sketch.op("Shape", {sine})});
  CHECK(operators(folded(sketch.finish(y))) == "Cast Sin Shape Reshape Reinterpret");
}

TEST_CASE("Parameters that a type cannot represent stay as inputs") {
  QuantizedSketch sketch;
  const ValueId y = sketch.op("QuantizeLinear", {sketch.input({4}), sketch.input({})});
  CHECK(operators(folded(sketch.finish(sketch.dequantize(y, INFINITY)))) ==
        "QuantizeLinear DequantizeLinear");
}

TEST_CASE("QLinear convolutions turn channels-last with no transposes between them") {
  QuantizedSketch sketch;
  const ValueId x = must(sketch.builder.add_input("x", {TENON_INT8, {1, 3, 8, 8}}));
  const ValueId pooled =
      sketch.op("MaxPool", {sketch.qlinear_conv(x, {4, 3, 3, 3})}, {{"kernel_shape", Dims{2, 2}}});
  const Graph graph = folded(sketch.finish(sketch.qlinear_conv(pooled, {2, 4, 1, 1})));
  CHECK(operators(folded(must(choose_layout(graph, TENON_CHANNELS_LAST)))) ==
        "Reinterpret Transpose ConvChannelsLast MaxPoolChannelsLast ConvChannelsLast Reinterpret "
        "Transpose");
}

TEST_CASE("The layout pass keeps a broadcast constant quantised along the right axis") {
  QuantizedSketch sketch;
  const ValueId conv = sketch.op("Conv", {sketch.input({1, 3, 8, 8}), sketch.zeros({4, 3, 1, 1})});
  const Graph graph =
      sketch.finish(sketch.op("Mul", {conv, sketch.constant(quantized({4, 8, 1}, 4))}));
  const Graph last = folded(must(choose_layout(graph, TENON_CHANNELS_LAST)));
  REQUIRE(operators(last) == "Transpose ConvChannelsLast Mul Transpose");
  CHECK(input_type(last, 2, 1) == quantized({1, 8, 1, 4}, 4, 3));
}

TEST_CASE("A quantised node decomposes into Casts around it, or into one quantised node") {
  const auto decomposed = [](std::string_view op) {
    QuantizedSketch sketch;
    const ValueId x = must(sketch.builder.add_input("x", quantized({1, 2, 3, 3})));
    const Graph graph =
        sketch.finish(must(sketch.builder.apply({Operator::onnx(op), {x}}, quantized({}))));
    REQUIRE(can_dequantize(graph, NodeId(0)));
    const Graph result = must(decompose(graph, std::vector{NodeId(0)}));
    CHECK(result.values[result.outputs[0].value].type == graph.values[graph.outputs[0].value].type);
    return operators(result);
  };
  CHECK(decomposed("Tanh") == "Cast Tanh Cast");
  CHECK(decomposed("Mish") == "Cast Mish Cast");
  CHECK(decomposed("GlobalAveragePool") == "ReduceMean");
}

}  // namespace
}  // namespace tenon::core::test
