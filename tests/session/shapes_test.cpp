#include "support/network.hpp"

namespace tenon::test {
namespace {

TEST_CASE("One session handles more batch sizes than its plan cache holds") {
  const Network net = small_cnn(8, TENON_OPEN_DIM);
  const Session session = net.session();
  for (const int64_t batch : {2, 1, 5, 0, 3, 4, 6, 7, 8, 9, 2, 1}) {
    CAPTURE(batch);
    const Arrays input{{{batch, 3, 20, 20}, noise({batch, 3, 20, 20}, 1)}};
    check_close(run(session, input), run_on_reference(net, input), 1e-4F);
  }
}

TEST_CASE("A plan that is reused for other shapes updates everything that depends on them") {
  Network net;
  const ValueId grows = net.input({TENON_OPEN_DIM, 4});
  const ValueId stays = net.op("Relu", {net.input({TENON_OPEN_DIM, 3})});
  const ValueId count = net.op("Cast", {net.op("Size", {grows})}, {{"to", int64_t{TENON_FLOAT32}}});
  net.output(net.op("Mul", {stays, net.op("Reshape", {count, net.list({1})})}));
  net.output(net.op(
      "Concat",
      {net.op("Reshape", {grows, net.list({-1})}), net.op("Reshape", {stays, net.list({-1})})},
      {{"axis", 0}}));
  net.output(net.op("Add", {net.op("Flatten", {net.op("Neg", {grows})}), net.weights({4})}));
  for (const char* executor : {"linear", "parallel"}) {
    for (const char* first : {"cpu", "npu"}) {
      const Session session = net.session({.backends = {first, "reference"}, .executor = executor});
      for (int64_t step = 0; step < 30; ++step) {
        const Dims a{step % 13, 4};
        const Dims b{1 + step / 20, 3};
        const Arrays inputs{{a, noise(a, step)}, {b, noise(b, step)}};
        check_close(run(session, inputs), run_on_reference(net, inputs));
      }
    }
  }
}

TEST_CASE("Shape arithmetic is resolved by the core, and never placed") {
  Network net;
  const ValueId x = net.input({TENON_OPEN_DIM, 2, 2});
  const ValueId rows = net.op("Gather", {net.op("Shape", {x}), net.list({0})});
  net.output(net.op("Reshape",
                    {net.op("Neg", {x}), net.op("Concat", {rows, net.list({-1})}, {{"axis", 0}})}));
  const Session session = net.session({.backends = {"cpu"}, .strict = true});
  check_close(run(session, {{{1, 2, 2}, Floats(4, 1)}}), {{{1, 4}, Floats(4, -1)}}, 0);
  check_close(run(session, {{{3, 2, 2}, Floats(12, 1)}}), {{{3, 4}, Floats(12, -1)}}, 0);
}

TEST_CASE("The values of a shape input select the plan") {
  Network net;
  const ValueId x = net.input({6});
  net.output(net.op("Reshape", {x, must(net.builder().add_input("shape", {TENON_INT64, {2}}))}));
  Bindings bindings = must(Bindings::create(net.session()));
  const Floats items(6);
  Dims shape{2, 3};
  must(bindings.set_input(0, {6}, items));
  must(bindings.set_input(1, {2}, shape));
  for (const int64_t rows : {2, 6, 2}) {
    shape[0] = rows;
    shape[1] = 6 / rows;
    must(bindings.run());
    CHECK(must(bindings.output(0)).type().dims().to_vector() == shape);
  }
}

TEST_CASE("A shape that fails deep in the graph names the input and the node") {
  Network net;
  net.output(
      net.op("MatMul", {net.op("Relu", {net.input({1, TENON_OPEN_DIM})}), net.weights({3, 2})}));
  const Model model = net.model(make_runtime());
  check_mentions(run_error(must(Session::create(model)), {{{1, 4}, Floats(4)}}),
                 "with input 'x0' as [1, 4]: node 'MatMul_1' (MatMul): ");
  CHECK(failure(Session::create(model, {.shapes = {{"x0", {2, 3}}}}), TENON_INVALID) ==
        "input 'x0': the shape [2, 3] does not fit float32[1, ?]");
}

TEST_CASE("A residual that turns out to broadcast stays on its backend") {
  Network net;
  const ValueId product = net.op("MatMul", {net.input({TENON_OPEN_DIM, 1}),
                                            must(net.builder().constant(Floats{1, 2}, {1, 2}))});
  net.output(net.op("Add", {product, net.input({TENON_OPEN_DIM, 2})}));
  const Session session = net.session({.strict = true});
  check_close(run(session, {{{1, 1}, {3}}, {{2, 2}, {10, 20, 30, 40}}}),
              {{{2, 2}, {13, 26, 33, 46}}}, 0);
  check_close(run(session, {{{2, 1}, {3, 4}}, {{1, 2}, {10, 20}}}), {{{2, 2}, {13, 26, 14, 28}}},
              0);
}

TEST_CASE("All unsupported operators are listed at once, before anything runs") {
  Network net;
  ValueId value = net.input({2});
  for (const char* op : {"Fold", "Spindle", "Fold"})
    value = net.op("Relu", {net.node({.op = op, .inputs = {value}, .domain = "example"})});
  net.output(value);
  CHECK(failure(net.try_session(), TENON_UNSUPPORTED) ==
        "these operators are not supported:\n"
        "  example.Fold (node 'Fold_0' and 1 more): tenon does not know this operator, and no "
        "backend claims it\n"
        "  example.Spindle (node 'Spindle_2'): tenon does not know this operator, and no backend "
        "claims it");
}

}  // namespace
}  // namespace tenon::test
