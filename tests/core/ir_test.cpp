#include <tenon/cpp/float16.hpp>

#include <bit>

#include "ir/printer.hpp"
#include "ir/verifier.hpp"
#include "sketch.hpp"

namespace tenon::core::test {
namespace {

Graph two_nodes() {
  Sketch sketch;
  const ValueId leaked = sketch.op("LeakyRelu", {sketch.input({open_dim, 4})}, {{"alpha", 0.5F}});
  return sketch.finish(sketch.op("Reshape", {leaked, sketch.builder.integers(Dims{-1, 2})}));
}

TEST_CASE("The printer shows each node with its types and attributes") {
  CHECK(print(two_nodes()) ==
        "input %input_0: float32[?, 4]\n"
        "%LeakyRelu_0: float32[?, 4] = LeakyRelu(%input_0, alpha=0.5)\n"
        "%Reshape_1: float32[?, 2] = Reshape(%LeakyRelu_0, [-1, 2], allowzero=0)\n"
        "output y = %Reshape_1\n");
}

TEST_CASE("The verifier reports the errors that a faulty pass could introduce") {
  Graph graph = two_nodes();
  must(verify(graph, infer_node));
  const ValueId last = graph.outputs[0].value;
  SUBCASE("a stale type") {
    graph.values[last].type.dims = {3};
    CHECK(failure(verify(graph, infer_node)) ==
          "node 'Reshape_1' (Reshape) gives float32[?, 2], but 'Reshape_1' is float32[3]");
  }
  SUBCASE("a cycle") {
    graph.nodes[NodeId(0)].inputs[0] = last;
    CHECK(failure(verify(graph, infer_node)) ==
          "node 'LeakyRelu_0' (LeakyRelu) reads value 3 before it is defined");
  }
  SUBCASE("two writers") {
    graph.nodes[NodeId(1)].outputs = graph.nodes[NodeId(0)].outputs;
    CHECK(failure(verify(graph, infer_node)) ==
          "node 'Reshape_1' (Reshape) writes value 1, but is not its only producer");
  }
}

TEST_CASE("The builder rejects a node that violates its schema, and leaves the graph unchanged") {
  Sketch sketch;
  const ValueId x = sketch.input({2});
  const ValueId indices = sketch.builder.integers(Dims{1, 2});
  const auto refusal = [&](const char* op, std::vector<ValueId> inputs,
                           Attributes attributes = {}) {
    return failure(
        sketch.builder.apply({Operator::onnx(op), std::move(inputs), std::move(attributes), "n"}));
  };
  CHECK(refusal("Add", {x}) == "node 'n' (Add): its input 'B' is missing");
  CHECK(refusal("Add", {x, indices}) ==
        "node 'n' (Add): its input 'B' is int64, but 'A' is float32");
  CHECK(refusal("Relu", {x}, {{"alpha", 1.F}}) == "node 'n' (Relu): it takes no attribute 'alpha'");
  CHECK(refusal("LeakyRelu", {x}, {{"alpha", 1}}) ==
        "node 'n' (LeakyRelu): its attribute alpha=1 is of the wrong kind");
  CHECK(refusal("Relu", {ValueId(9)}) == "node 'n' (Relu) reads value 9, which does not exist");
  CHECK(failure(sketch.builder.add_constant("c", {TENON_FLOAT32, {3}},
                                            Constant::of(std::vector{1.F}))) ==
        "constant 'c': float32[3] takes 12 bytes, but 4 are given");
  CHECK(failure(sketch.builder.add_input("big",
                                         {TENON_FLOAT32, {int64_t{1} << 40, 0, int64_t{1} << 40}}))
            .ends_with("is too large"));
  CHECK(sketch.builder.graph().nodes.size() == 0);
  CHECK(sketch.builder.graph().values.size() == 2);
}

TEST_CASE("Both float16 decoders tell NaN from infinity") {
  CHECK(std::isnan(from_half_bits(0x7e00, TENON_FLOAT16)));
  CHECK(std::isinf(from_half_bits(0x7c00, TENON_FLOAT16)));
  CHECK(std::isnan(static_cast<float>(std::bit_cast<Float16>(uint16_t{0x7e00}))));
  CHECK(std::isinf(static_cast<float>(std::bit_cast<Float16>(uint16_t{0x7c00}))));
}

}  // namespace
}  // namespace tenon::core::test
