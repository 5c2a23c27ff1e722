#include "ir/verifier.hpp"
#include "passes/constant_folding.hpp"
#include "passes/layout.hpp"
#include "sketch.hpp"

namespace tenon::core::test {
namespace {

Result<std::vector<Constant>> no_backend(const Graph& /*graph*/, NodeId /*node*/) {
  return fail(TENON_UNSUPPORTED, "none is deployed");
}

Graph laid_out(const Graph& graph, tenon_channel_order order) {
  Graph result = must(fold_constants(must(choose_layout(graph, order)), zero_results));
  must(verify(result, infer_node));
  CHECK(result.values[result.outputs[0].value].type == graph.values[graph.outputs[0].value].type);
  return result;
}

TEST_CASE("Constant folding evaluates constants, and keeps nodes that no backend can run") {
  Sketch sketch;
  const ValueId x = sketch.input({2});
  sketch.op("Sin", {x});  // Dead.
  const Graph graph = sketch.finish(
      sketch.op("Add", {sketch.op("Identity", {x}), sketch.op("Neg", {sketch.zeros({2})})}));
  CHECK(operators(must(fold_constants(graph, zero_results))) == "Add");
  CHECK(operators(must(fold_constants(graph, no_backend))) == "Neg Add");
}

TEST_CASE("Shape arithmetic on fixed shapes folds without any backend") {
  Sketch sketch;
  const ValueId x = sketch.input({2, 3, 4});
  const ValueId rows =
      sketch.op("Gather", {sketch.op("Shape", {x}), sketch.builder.integers(Dims{1})});
  const ValueId shape =
      sketch.op("Concat", {rows, sketch.builder.integers(Dims{-1})}, {{"axis", 0}});
  const Graph folded =
      must(fold_constants(sketch.finish(sketch.op("Reshape", {x, shape})), no_backend));
  CHECK(operators(folded) == "Reshape");
  CHECK(to_string(folded.values[folded.outputs[0].value].type) == "float32[3, 8]");
}

TEST_CASE("An operator without a schema is never folded, since it may be random") {
  Sketch sketch;
  const auto dice = must(
      sketch.builder.add_node({{"example", "Dice", 1}}, {Value{"roll", {TENON_FLOAT32, {2}}}}));
  CHECK(operators(must(fold_constants(sketch.finish(dice[0]), zero_results))) == "Dice");
}

TEST_CASE("Transposes sink through the operators between convolutions, in both directions") {
  Sketch sketch;
  const ValueId first = sketch.op("Conv", {sketch.input({1, 3, 8, 8}), sketch.zeros({4, 3, 3, 3})});
  const ValueId scaled = sketch.op("Mul", {first, sketch.zeros({4, 1, 1})});
  const ValueId both = sketch.op("Concat", {first, scaled}, {{"axis", 1}});
  const Graph graph = sketch.finish(sketch.op("MaxPool", {both}, {{"kernel_shape", Dims{2, 2}}}));

  const Graph last = laid_out(graph, TENON_CHANNELS_LAST);
  CHECK(operators(last) == "Transpose ConvChannelsLast Mul Concat MaxPoolChannelsLast Transpose");
  CHECK(operators(laid_out(last, TENON_CHANNELS_FIRST)) == operators(graph));
}

TEST_CASE("A residual from the input reuses the transpose that the convolution needed") {
  Sketch sketch;
  const ValueId x = sketch.input({1, 4, 8, 8});
  const ValueId sum = sketch.op("Add", {x, sketch.op("Conv", {x, sketch.zeros({4, 4, 1, 1})})});
  CHECK(operators(laid_out(sketch.finish(sum), TENON_CHANNELS_LAST)) ==
        "Transpose ConvChannelsLast Add Transpose");
}

TEST_CASE("A model's own transposes cancel those that the pass adds") {
  Sketch sketch;
  const ValueId planes =
      sketch.op("Transpose", {sketch.input({1, 8, 8, 3})}, {{"perm", Dims{0, 3, 1, 2}}});
  const ValueId convolved = sketch.op("Conv", {planes, sketch.zeros({4, 3, 3, 3})});
  const Graph graph =
      sketch.finish(sketch.op("Transpose", {convolved}, {{"perm", Dims{0, 2, 3, 1}}}));
  CHECK(operators(laid_out(graph, TENON_CHANNELS_LAST)) == "ConvChannelsLast");
}

TEST_CASE("A transpose is not sunk if that takes a softmax off the last axis") {
  Sketch sketch;
  const ValueId scores =
      sketch.op("Transpose", {sketch.input({1, 5, 7})}, {{"perm", Dims{0, 2, 1}}});
  CHECK(operators(laid_out(sketch.finish(sketch.op("Softmax", {scores})), TENON_CHANNELS_LAST)) ==
        "Transpose Softmax");
}

TEST_CASE("Reading a shape does not transpose the data") {
  Sketch sketch;
  const ValueId turned =
      sketch.op("Transpose", {sketch.input({2, 3, 4})}, {{"perm", Dims{2, 0, 1}}});
  const Graph graph = must(choose_layout(
      sketch.finish(sketch.op("Shape", {turned}, {{"start", -2}})), TENON_CHANNELS_LAST));
  CHECK(operators(graph) == "Shape Gather");
  CHECK(read_integers(*graph.values[graph.outputs[0].value].data, TENON_INT64) == Dims{2, 3});
}

TEST_CASE("A transpose that moves no element becomes a view, or nothing") {
  Sketch sketch;
  const ValueId convolved =
      sketch.op("Conv", {sketch.input({open_dim, 1, 8, 8}), sketch.zeros({4, 1, 3, 3})});
  const Graph graph = sketch.finish(
      sketch.op("ReduceMean", {convolved, sketch.builder.integers(Dims{2, 3})}, {{"keepdims", 0}}));
  CHECK(operators(laid_out(graph, TENON_CHANNELS_LAST)) == "Reshape ConvChannelsLast ReduceMean");
}

}  // namespace
}  // namespace tenon::core::test
