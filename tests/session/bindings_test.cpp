#include "support/network.hpp"

namespace tenon::test {
namespace {

TEST_CASE("One session serves many bindings, in the caller's own buffers") {
  const Session session = chain_of({"Neg"}, {3}).session();
  CHECK(Explanation(session).transfers.empty());
  CHECK(Explanation(session).arena_bytes == 0);

  Floats first{1, 2, 3};
  const Floats second{4, 5, 6};
  Floats out(6);
  Bindings a = must(Bindings::create(session));
  Bindings b = must(Bindings::create(session));
  must(a.set_input(0, {3}, first));
  must(a.set_output(0, out.data(), 3 * sizeof(float)));
  must(b.set_input(0, {3}, second));
  must(b.set_output(0, &out[3], 3 * sizeof(float)));
  first[0] = 100;  // Read at the run, not when it was bound.
  must(a.run());
  must(b.run());
  CHECK(out == Floats{-100, -2, -3, -4, -5, -6});
  CHECK(must(a.output(0)).items<float>().data() == out.data());
  CHECK(first == Floats{100, 2, 3});
}

TEST_CASE("An output may be an input, a constant, a view or another output") {
  Network net;
  const ValueId x = net.input({2});
  const ValueId negated = net.op("Neg", {x});
  for (const ValueId value :
       {x, net.number(7), net.op("Unsqueeze", {negated, net.list({0})}), negated, negated})
    net.output(value);
  check_close(run(net.session(), {{{2}, {1, 2}}}),
              {{{2}, {1, 2}}, {{}, {7}}, {{1, 2}, {-1, -2}}, {{2}, {-1, -2}}, {{2}, {-1, -2}}}, 0);
}

TEST_CASE("A binding that does not fit is refused, and says what was wanted") {
  Bindings bindings = must(Bindings::create(chain_of({"Neg"}, {TENON_OPEN_DIM, 2}).session()));
  Floats items(4);
  const std::vector<int32_t> integers(4);
  CHECK(failure(bindings.run(), TENON_INVALID) == "input 'x0' is not bound");
  CHECK(failure(bindings.set_input(0, {1, 4}, items), TENON_INVALID) ==
        "input 'x0': it takes float32[?, 2], not float32[1, 4]");
  CHECK(failure(bindings.set_input(0, {2, 2}, integers), TENON_INVALID) ==
        "input 'x0': it takes float32[?, 2], not int32[2, 2]");
  CHECK(failure(bindings.set_input(0, {3, 2}, items), TENON_INVALID) ==
        "input 'x0': float32[3, 2] takes 24 bytes, but the buffer has 16");
  CHECK(failure(bindings.set_input(1, {2, 2}, items), TENON_INVALID) ==
        "there is no input 1: the model has 1");

  must(bindings.set_input(0, {2, 2}, items));
  must(bindings.set_output(0, items.data(), 16));
  CHECK(failure(bindings.run(), TENON_INVALID) == "output 'y0' overlaps input 'x0'");
  Floats small(3);
  must(bindings.set_output(0, small.data(), 12));
  CHECK(failure(bindings.run(), TENON_INVALID) ==
        "output 'y0' takes 16 bytes, but its buffer has 12");
  check_mentions(failure(bindings.output(0), TENON_INVALID), "until a run has succeeded");
}

TEST_CASE("An input with a default is a constant, unless the session lists it") {
  Network net;
  const Floats fallback{10, 20};
  const ValueId x = net.input({2});
  const ValueId bias =
      must(net.builder().add_input("bias", {TENON_FLOAT32, {2}}, as_bytes(fallback)));
  net.output(net.op("Add", {x, bias}));
  const Model model = net.model(make_runtime());
  const Array ones{{2}, {1, 1}};

  const Session frozen = must(Session::create(model));
  check_close(run(frozen, {ones}), {{{2}, {11, 21}}}, 0);
  check_mentions(failure(must(Bindings::create(frozen)).set_input(1, {2}, fallback), TENON_INVALID),
                 "fixed to its default");

  const Session listed = must(Session::create(model, {.shapes = {{"bias", {2}}}}));
  check_close(run(listed, {ones}), {{{2}, {11, 21}}}, 0);
  check_close(run(listed, {ones, ones}), {{{2}, {2, 2}}}, 0);
}

}  // namespace
}  // namespace tenon::test
