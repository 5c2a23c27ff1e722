// Branches, loops, and shapes that are known only while running.
#include "support/network.hpp"

namespace tenon::test {
namespace {

// Builds an If's branch or a Loop's body.
struct Subgraph {
  explicit Subgraph(const Builder& outer) : builder(must(outer.add_graph())) {}
  ValueId input(tenon_element element = TENON_FLOAT32) const {
    return must(builder.add_input("", {.element = element, .has_rank = false}));
  }
  ValueId op(const std::string& name, std::vector<ValueId> inputs,
             Attributes attributes = {}) const {
    return must(builder.apply(name, std::move(inputs), std::move(attributes)));
  }
  ValueId list(const Dims& items) const { return must(builder.constant(items)); }
  void give(const std::vector<ValueId>& results) const {
    for (const ValueId result : results) must(builder.add_output("", result));
  }
  Builder builder;
};

// Computes `then(x)` if x sums to more than 0, and otherwise -x.
template <class Then>
ValueId if_positive(Network& net, ValueId x, const Then& then) {
  const Subgraph yes(net.builder());
  yes.give({then(yes, yes.input())});
  const Subgraph no(net.builder());
  no.give({no.op("Neg", {no.input()})});
  const ValueId is_positive = net.op("Greater", {net.op("ReduceSum", {x}), net.number(0)});
  return net.own_op("If", {is_positive, x},
                    {{"then_branch", yes.builder}, {"else_branch", no.builder}})[0];
}

TEST_CASE("The branches of an If may differ in rank, and later nodes handle both") {
  Network net;
  const ValueId chosen = if_positive(net, net.input({1, 2}), [](const Subgraph& branch, ValueId x) {
    return branch.op("Squeeze", {x, branch.list({0})});
  });
  net.output(net.op("Add", {chosen, net.number(10)}));
  const Session session = net.session();
  for (int round = 0; round < 2; ++round) {
    check_close(run(session, {{{1, 2}, {1, 2}}}), {{{2}, {11, 12}}}, 0);
    check_close(run(session, {{{1, 2}, {1, -2}}}), {{{1, 2}, {9, 12}}}, 0);
  }
}

TEST_CASE("A branch that does not fit the shapes fails only when it is taken") {
  Network net;
  net.output(if_positive(net, net.input({3}), [](const Subgraph& branch, ValueId x) {
    return branch.op("Reshape", {x, branch.list({2, 2})});
  }));
  const Session session = net.session();
  check_close(run(session, {{{3}, {-1, -2, -3}}}), {{{3}, {1, 2, 3}}}, 0);
  check_mentions(run_error(session, {{{3}, {1, 2, 3}}}), "cannot reshape [3] to [2, 2]");
}

TEST_CASE("An If whose condition depends only on shapes is replaced by its branch") {
  Network net;
  const ValueId x = net.input({2});
  const Subgraph yes(net.builder());
  yes.give({yes.op("Relu", {yes.input()})});
  const Subgraph no(net.builder());
  no.give({must(
      no.builder.add_node({.op = "Spindle", .inputs = {no.input()}, .domain = "example"}))[0]});
  const ValueId is_pair = net.op("Equal", {net.op("Shape", {x}), net.list({2})});
  net.output(net.own_op("If", {is_pair, x},
                        {{"then_branch", yes.builder}, {"else_branch", no.builder}})[0]);
  CHECK(Explanation(net.session()).steps == "cpu:Relu");
}

TEST_CASE("An unknown operator inside a branch is named before anything runs") {
  Network net;
  net.output(if_positive(net, net.input({3}), [](const Subgraph& branch, ValueId x) {
    return must(branch.builder.add_node({.op = "Spindle", .inputs = {x}, .domain = "example"}))[0];
  }));
  CHECK(failure(net.try_session(), TENON_UNSUPPORTED) ==
        "these operators are not supported:\n  example.Spindle (node 'Spindle_0'): tenon does not "
        "know this operator, and no backend claims it");
}

TEST_CASE("A Loop grows one value, stacks another, and stops by trip count or by condition") {
  // Appends `step` to a list, while the list sums to less than 10.
  Network net;
  const ValueId list = net.input({TENON_OPEN_DIM});
  const ValueId step = net.input({1});
  const ValueId most = net.op("Cast", {net.input({})}, {{"to", int64_t{TENON_INT64}}});
  const Subgraph body(net.builder());
  body.input(TENON_INT64);
  body.input(TENON_BOOL);
  const ValueId carried = body.input();
  const ValueId longer = body.op("Concat", {carried, body.input()}, {{"axis", 0}});
  const ValueId sum = body.op("ReduceSum", {longer});
  body.give({body.op("Less", {sum, must(body.builder.scalar(10.0F))}), longer, sum});
  net.outputs(
      net.own_op("Loop", {most, {}, list, step}, {{"body", body.builder}, {"carried", 1}}, 2));

  for (const bool unoptimized : {false, true}) {
    const Session session = net.session({.unoptimized = unoptimized});
    const auto after = [&](float iterations) {
      return run(session, {{{1}, {1}}, {{1}, {4}}, {{}, {iterations}}});
    };
    check_close(after(2), {{{3}, {1, 4, 4}}, {{2, 1}, {5, 9}}}, 0);
    check_close(after(100), {{{4}, {1, 4, 4, 4}}, {{3, 1}, {5, 9, 13}}}, 0);
    check_close(after(0), {{{1}, {1}}, {{0, 1}, {}}}, 0);
  }
}

TEST_CASE("A Loop that swaps its carried values loses neither") {
  Network net;
  const Subgraph body(net.builder());
  body.input(TENON_INT64);
  const ValueId goes_on = body.input(TENON_BOOL);
  const ValueId a = body.input();
  const ValueId b = body.input();
  body.give({goes_on, b, body.op("Add", {a, b})});
  const ValueId count = must(net.builder().scalar(int64_t{10}));
  net.outputs(net.own_op("Loop", {count, {}, net.number(0), net.input({})},
                         {{"body", body.builder}, {"carried", 2}}, 2));
  check_close(run(net.session(), {{{}, {1}}}), {{{}, {55}}, {{}, {89}}}, 0);  // Fibonacci.
}

// A Loop whose trip count is the second input. Its scan output stacks `row(x)`, and its carried
// value starts as a scalar and becomes x.
template <class Row>
Network repeating(const Dims& dims, const Row& row) {
  Network net;
  const ValueId x = net.input(dims);
  const ValueId count = net.op("Cast", {net.input({})}, {{"to", int64_t{TENON_INT64}}});
  const Subgraph body(net.builder());
  body.input(TENON_INT64);
  const ValueId goes_on = body.input(TENON_BOOL);
  body.input();
  const ValueId given = body.input();
  body.give({goes_on, given, row(body, given)});
  net.outputs(net.own_op("Loop", {count, {}, net.number(0), x},
                         {{"body", body.builder}, {"carried", 1}}, 2));
  return net;
}

TEST_CASE("A carried value may change rank, and an empty scan output keeps its row shape") {
  const auto negate = [](const Subgraph& body, ValueId x) { return body.op("Neg", {x}); };
  const Session session = repeating({TENON_OPEN_DIM}, negate).session();
  const Array x{{2}, {1, 2}};
  check_close(run(session, {x, {{}, {2}}}), {x, {{2, 2}, {-1, -2, -1, -2}}}, 0);
  check_close(run(session, {x, {{}, {0}}}), {{{}, {0}}, {{0, 2}, {}}}, 0);
}

TEST_CASE("A body that does not fit the shapes fails only when it runs") {
  const auto reshape = [](const Subgraph& body, ValueId x) {
    return body.op("Reshape", {x, body.list({2})});
  };
  const Session session = repeating({1}, reshape).session();
  const Floats zero{0};
  const Floats one{1};
  Bindings bindings = must(Bindings::create(session));
  must(bindings.set_input(0, {1}, one));
  must(bindings.set_input(1, {}, zero));
  must(bindings.run());
  must(bindings.set_input(1, {}, one));
  check_mentions(failure(bindings.run(), TENON_INVALID), "cannot reshape [1] to [2]");
}

TEST_CASE("Heavy nodes that a shape depends on run on a backend, and not during planning") {
  Network net;
  const ValueId scores = net.op("Mul", {net.input({3}), net.weights({100, 3})});
  const ValueId length =
      net.op("ArgMax", {net.op("ReduceSum", {scores, net.list({1})}, {{"keepdims", 0}})});
  net.output(net.op("ConstantOfShape", {length}));
  check_mentions(Explanation(net.session()).steps, "cpu:Mul");
}

TEST_CASE("An input may have no declared rank") {
  Network net;
  net.output(net.op(
      "Neg", {must(net.builder().add_input("x", {.element = TENON_FLOAT32, .has_rank = false}))}));
  const Session session = net.session();
  check_close(run(session, {{{}, {1}}}), {{{}, {-1}}}, 0);
  check_close(run(session, {{{1, 2}, {1, 2}}}), {{{1, 2}, {-1, -2}}}, 0);
}

TEST_CASE("A data-dependent output shape propagates to later nodes") {
  Network net;
  const ValueId x = net.input({5});
  const ValueId places = net.op("Squeeze", {net.op("NonZero", {x}), net.list({0})});
  const ValueId kept = net.op("Gather", {x, places});
  net.output(kept);
  net.output(net.op("Expand", {net.number(7), net.op("Shape", {kept})}));
  net.output(kept);
  net.output(x);
  const Session session = net.session();
  const Array sparse{{5}, {0, 3, 0, 4, 0}};
  check_close(run(session, {sparse}), {{{2}, {3, 4}}, {{2}, {7, 7}}, {{2}, {3, 4}}, sparse}, 0);
  const Array zeros{{5}, Floats(5)};
  check_close(run(session, {zeros}), {{{0}, {}}, {{0}, {}}, {{0}, {}}, zeros}, 0);

  Bindings bindings = must(Bindings::create(session));
  Floats room(1);
  must(bindings.set_input(0, sparse.dims, sparse.items));
  must(bindings.set_output(1, room.data(), sizeof(float)));
  check_mentions(failure(bindings.run(), TENON_INVALID), "takes 8 bytes, but its buffer has 4");
}

TEST_CASE("A shape may be computed from a tensor's contents") {
  Network net;
  const ValueId x = net.input({2, 2});
  const ValueId sums = net.op("ReduceSum", {x, net.list({1})}, {{"keepdims", 0}});
  net.output(
      net.op("Expand", {net.number(1), net.op("Cast", {sums}, {{"to", int64_t{TENON_INT64}}})}));
  const Session session = net.session();
  check_close(run(session, {{{2, 2}, {1, 0, 1, 2}}}), {{{1, 3}, Floats(3, 1)}}, 0);
  check_close(run(session, {{{2, 2}, {1, 1, 1, 1}}}), {{{2, 2}, Floats(4, 1)}}, 0);
}

TEST_CASE("A rank may depend on a dynamic dimension") {
  Network net;
  net.output(net.op("Neg", {net.op("Squeeze", {net.input({TENON_OPEN_DIM, 2})})}));
  const Session session = net.session();
  check_close(run(session, {{{1, 2}, {1, 2}}}), {{{2}, {-1, -2}}}, 0);
  check_close(run(session, {{{2, 2}, {1, 2, 3, 4}}}), {{{2, 2}, {-1, -2, -3, -4}}}, 0);
}

}  // namespace
}  // namespace tenon::test
