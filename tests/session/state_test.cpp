// A model's own state, and outputs that are fed back.
#include <array>

#include "support/network.hpp"

namespace tenon::test {
namespace {

// Binds the first input, runs, and returns the first output.
Array step(Bindings& bindings, const Array& input) {
  must(bindings.set_input(0, input.dims, input.items));
  must(bindings.run());
  return output_of(bindings);
}

// y0 = x0 + x1, and y1 = x1.
Network running_sum(const Dims& dims) {
  Network net;
  const ValueId x = net.input(dims);
  const ValueId sum = net.input(dims);
  net.output(net.op("Add", {x, sum}));
  net.output(sum);
  return net;
}

// Keys of [1, 2, steps, 2] are appended to a cache, y1, and y0 is their product with a query.
Network cached_attention() {
  Network net;
  const ValueId keys = net.input({1, 2, TENON_OPEN_DIM, 2});
  const ValueId cache =
      net.op("Concat", {net.input({1, 2, TENON_OPEN_DIM, 2}), keys}, {{"axis", -2}});
  const ValueId query = must(net.builder().constant(Floats{1, 10, 1, 10}, {1, 2, 1, 2}));
  net.output(net.op("MatMul", {query, net.op("Transpose", {cache}, {{"perm", Dims{0, 1, 3, 2}}})}));
  net.output(cache);
  return net;
}

TEST_CASE("A model's state is hidden, belongs to each session, and can be reset") {
  Network net;
  const Floats initial{100};
  const ValueId total =
      must(net.builder().add_state("total", {TENON_FLOAT32, {1}}, as_bytes(initial)));
  must(net.builder().set_state(total, net.op("Add", {total, net.input({1})})));
  net.output(total);
  const Model model = net.model(make_runtime());
  const Session session = must(Session::create(model));
  CHECK(session.signature().inputs().size() == 1);
  CHECK(session.signature().outputs().size() == 1);
  CHECK(session.signature().states().size() == 1);

  const Arrays one{{{1}, {1}}};
  CHECK(run(session, one)[0].items == Floats{100});
  CHECK(run(session, one)[0].items == Floats{101});
  CHECK(run(must(Session::create(model)), one)[0].items == Floats{100});
  CHECK(run(session, one)[0].items == Floats{102});
  session.reset();
  CHECK(run(session, one)[0].items == Floats{100});
}

TEST_CASE("A fed input starts as zeros, or as what is bound to it") {
  const Session session = running_sum({TENON_OPEN_DIM}).session({.feeds = {{"y0", "x1"}}});
  CHECK(session.signature().inputs()[1].is_fed());
  CHECK(!session.signature().outputs()[1].is_fed());
  Bindings bindings = must(Bindings::create(session));
  const Array pair{{2}, {1, 2}};
  CHECK(step(bindings, pair).items == Floats{1, 2});
  CHECK(output_of(bindings, 1) == Array{{1}, {0}});  // An axis that does not grow starts at 1.
  CHECK(step(bindings, pair).items == Floats{2, 4});

  const Floats start{10, 20};
  must(bindings.set_input(1, {2}, start));
  CHECK(step(bindings, pair).items == Floats{3, 6});
  session.reset();
  Floats bound(2);
  must(bindings.set_output(0, bound.data(), 2 * sizeof(float)));
  step(bindings, pair);
  CHECK(bound == Floats{11, 22});
}

TEST_CASE("A run that fails leaves the state as it was") {
  const Session session = running_sum({TENON_OPEN_DIM}).session({.feeds = {{"y0", "x1"}}});
  Bindings bindings = must(Bindings::create(session));
  const Array pair{{2}, {1, 2}};
  step(bindings, pair);
  const Floats three(3);
  must(bindings.set_input(0, {3}, three));
  check_mentions(failure(bindings.run(), TENON_INVALID),
                 "with input 'x0' as [3], 'x1' as [2]: node");
  CHECK(step(bindings, pair).items == Floats{2, 4});
}

TEST_CASE("A cache starts empty, and grows in place with no copy of it in the arena") {
  const Session session =
      cached_attention().session({.shapes = {{"x0", {1, 2, 1, 2}}}, .feeds = {{"y1", "x1"}}});
  Bindings bindings = must(Bindings::create(session));
  std::array<Floats, 2> products;
  for (int count = 1; count <= 200; ++count) {
    const auto n = static_cast<float>(count);
    products[0].push_back(n + 10 * 1);
    products[1].push_back(2 + 10 * n);
    Floats expected = products[0];
    expected.insert(expected.end(), products[1].begin(), products[1].end());
    REQUIRE(step(bindings, {{1, 2, 1, 2}, {n, 1, 2, n}}) == Array{{1, 2, 1, count}, expected});
  }
  const Explanation plan(session);
  check_mentions(plan.steps, "core:Append");
  CHECK(plan.transfers.empty());
  CHECK(plan.arena_bytes < sizeof(float) * 2 * 200 * 2);

  session.reset();
  step(bindings, {{1, 2, 1, 2}, {1, 2, 3, 4}});
  step(bindings, {{1, 2, 1, 2}, {5, 6, 7, 8}});
  CHECK(output_of(bindings, 1) == Array{{1, 2, 2, 2}, {1, 2, 5, 6, 3, 4, 7, 8}});
}

TEST_CASE("A cache is not copied in the forms that PyTorch's exporters give it") {
  Network net;
  const ValueId keys = net.input({1, 2, 1, 8});
  const ValueId past = net.op("Concat", {net.input({1, 2, TENON_OPEN_DIM, 8})}, {{"axis", 2}});
  const ValueId cache = net.op("Concat", {past, keys}, {{"axis", 2}});
  const ValueId shape = net.op("Shape", {cache});
  const auto part = [&](int64_t start, int64_t end) {
    return net.op("Slice", {shape, net.list({start}), net.list({end})});
  };
  const auto reshape = [&](ValueId value, std::vector<ValueId> parts) {
    return net.op("Reshape", {value, net.op("Concat", std::move(parts), {{"axis", 0}})});
  };
  const ValueId merged = reshape(cache, {net.list({-1}), part(-2, -1), part(-1, 9)});
  const ValueId turned = net.op("Transpose", {merged}, {{"perm", Dims{0, 2, 1}}});
  const ValueId parted = reshape(turned, {part(0, -2), part(-1, 9), part(-2, -1)});
  net.output(net.op("MatMul", {keys, net.op("Mul", {parted, net.number(0.5F)})}));
  net.output(cache);

  const Model model = net.model(make_runtime());
  const Session session = must(Session::create(model, {.feeds = {{"y1", "x1"}}}));
  Bindings fast = must(Bindings::create(session));
  Bindings plain = must(Bindings::create(must(Session::create(
      model, {.backends = {"reference"}, .feeds = {{"y1", "x1"}}, .unoptimized = true}))));
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const Array input{{1, 2, 1, 8}, noise({16}, seed)};
    check_close({step(fast, input)}, {step(plain, input)});
  }
  const Explanation plan(session);
  check_mentions(plan.steps, "core:Append");
  CHECK(plan.arena_bytes < sizeof(float) * 2 * 20 * 8);
}

TEST_CASE("A cache may start from a prompt, and grow by several rows at once") {
  for (const bool unoptimized : {false, true}) {
    Bindings bindings = must(Bindings::create(
        cached_attention().session({.feeds = {{"y1", "x1"}}, .unoptimized = unoptimized})));
    const Floats prompt{1, 2, 3, 4, 5, 6, 7, 8};
    must(bindings.set_input(1, {1, 2, 2, 2}, prompt));
    CHECK(step(bindings, {{1, 2, 2, 2}, {0, 1, 0, 2, 0, 3, 0, 4}}) ==
          Array{{1, 2, 1, 4}, {21, 43, 10, 20, 65, 87, 30, 40}});
  }
}

TEST_CASE("State that grows with each step starts empty, whichever operators grow it") {
  Network net;
  const ValueId x = net.input({1});
  const ValueId joined = net.op("Concat", {net.input({TENON_OPEN_DIM}), x}, {{"axis", 0}});
  net.output(net.op("Slice", {joined, net.list({-2}), net.list({INT64_MAX})}));
  Bindings bindings = must(Bindings::create(net.session({.feeds = {{"y0", "x1"}}})));
  CHECK(step(bindings, {{1}, {1}}).items == Floats{1});
  CHECK(step(bindings, {{1}, {2}}).items == Floats{1, 2});
  CHECK(step(bindings, {{1}, {3}}).items == Floats{2, 3});
}

TEST_CASE("An axis that only broadcasts to the batch does not start empty") {
  const Session session = running_sum({TENON_OPEN_DIM, 1})
                              .session({.shapes = {{"x0", {2, 1}}}, .feeds = {{"y0", "x1"}}});
  Bindings bindings = must(Bindings::create(session));
  step(bindings, {{2, 1}, {1, 2}});
  CHECK(step(bindings, {{2, 1}, {1, 2}}).items == Floats{2, 4});
}

TEST_CASE("State that grows by a data-dependent amount starts empty") {
  Network net;
  const ValueId distinct = net.op("Unique", {net.input({2})});
  net.output(
      net.op("Abs", {net.op("Concat", {net.input({TENON_OPEN_DIM}), distinct}, {{"axis", 0}})}));
  Bindings bindings = must(Bindings::create(net.session({.feeds = {{"y0", "x1"}}})));
  CHECK(step(bindings, {{2}, {3, 3}}).items == Floats{3});
  CHECK(step(bindings, {{2}, {4, 5}}).items == Floats{3, 4, 5});
}

TEST_CASE("The shape given for a fed input is only its initial shape") {
  const Session session =
      running_sum({TENON_OPEN_DIM}).session({.shapes = {{"x1", {1}}}, .feeds = {{"y0", "x1"}}});
  Bindings bindings = must(Bindings::create(session));
  CHECK(step(bindings, {{3}, {1, 2, 3}}).items == Floats{1, 2, 3});
  session.reset();
  check_mentions(failure(bindings.output(0), TENON_INVALID), "has been reset");
}

TEST_CASE("An error about a cache names it, with its axes in the model's order") {
  Network net;
  const ValueId keys = net.input({TENON_OPEN_DIM, 1, 3});
  net.output(
      net.op("Concat", {net.input({TENON_OPEN_DIM, TENON_OPEN_DIM, 3}), keys}, {{"axis", 1}}));
  const std::string message =
      run_error(net.session({.feeds = {{"y0", "x1"}}}), {{{2, 1, 3}, Floats(6)}});
  check_mentions(message, "'x1' as [1, 0, 3]");
  check_mentions(message, "[1, 0, 3] and [2, 1, 3]");
}

TEST_CASE("A feed that cannot work is refused, with the reason") {
  Network net;
  net.output(net.op("Concat", {net.input({2}), net.input({2})}, {{"axis", 0}}));
  const Model model = net.model(make_runtime());
  const auto refusal = [&](std::vector<Feed> feeds) {
    return failure(Session::create(model, {.feeds = std::move(feeds)}), TENON_INVALID);
  };
  CHECK(refusal({{"y0", "x1"}}) ==
        "output 'y0' is float32[4], so it cannot be fed to input 'x1', which takes float32[2]");
  check_mentions(refusal({{"y", "x1"}}), "there is no output 'y' to feed; ");
  CHECK(refusal({{"y0", "x0"}, {"y0", "x1"}}) == "output 'y0' is fed back twice");
}

}  // namespace
}  // namespace tenon::test
