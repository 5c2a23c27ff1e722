#include <algorithm>

#include "plugins/opencl/targets.hpp"

namespace tenon::test {
namespace {

TEST_CASE("Transpose takes every permutation") {
  Dims perm{0, 1, 2, 3};
  Network net;
  const ValueId x = net.input({3, 35, 9, 41});
  do {
    net.output(net.op("Transpose", {x}, {{"perm", perm}}));
  } while (std::ranges::next_permutation(perm).found);
  compare_exactly(net);
}

TEST_CASE("Slice, Split, Expand, Tile and the block moves copy exactly") {
  Network net;
  const ValueId x = net.input({2, 18, 6, 9});
  net.output(net.op(
      "Slice", {x, net.list({1, -1}), net.list({17, -100}), net.list({1, 3}), net.list({3, -1})}));
  net.output(net.op(
      "Slice", {x, net.list({4}), net.list({5}), net.list({3}), net.list({int64_t{1} << 62})}));
  net.outputs(net.op_with_outputs(3, "Split", {x, net.list({1, 0, 8})}, {{"axis", 3}}));
  net.output(net.op("Expand", {net.input({5, 1}), net.list({2, 5, 11})}));
  net.output(net.cast(net.cast(x)));
  net.output(net.op("Tile", {x, net.list({2, 1, 3, 2})}));
  for (const char* mode : {"DCR", "CRD"})
    net.output(net.op("DepthToSpace", {x}, {{"blocksize", 3}, {"mode", mode}}));
  net.output(net.op("SpaceToDepth", {x}, {{"blocksize", 3}}));
  compare_exactly(net);
}

TEST_CASE("Concat takes a hundred inputs, empty ones among them") {
  for (const int64_t axis : {0, 1}) {
    Network net;
    std::vector<ValueId> parts;
    parts.reserve(100);
    for (int64_t i = 0; i < 100; ++i)
      parts.push_back(net.input(axis == 0 ? Dims{i % 11, 3} : Dims{3, i % 11}));
    net.output(net.op("Concat", parts, {{"axis", axis}}));
    CHECK(compare_exactly(net) == "opencl:Concat");
  }
}

TEST_CASE("Pad grows and crops in each mode") {
  for (const char* mode : {"constant", "edge", "reflect", "wrap"}) {
    for (const Dims& pads : {Dims{0, 0, 0, 0, 0, 0}, Dims{1, 2, 3, 0, 4, 1},
                             Dims{0, -2, 2, 1, 1, -3}, Dims{0, 0, -1, 0, 0, 1}}) {
      CAPTURE(concat(mode, pads));
      Network net;
      const ValueId x = net.input({2, 5, 11});
      net.output(net.op("Pad", {x, net.list(pads)}, {{"mode", mode}}));
      net.output(net.op("Pad", {x, net.list(pads), net.input({})}, {{"mode", mode}}));
      compare_exactly(net);
    }
  }
}

TEST_CASE("Gather takes constant indices, and those of each run") {
  for (const int64_t axis : {0, 1, 2}) {
    Network net;
    const ValueId x = net.input({5, 6, 11});
    net.output(net.op("Gather", {x, net.list({-1})}, {{"axis", axis}}));
    net.output(net.op("Gather", {x, net.input({2, 2}, TENON_INT32)}, {{"axis", axis}}));
    Arrays inputs = net.inputs();
    inputs[1].items = {4, -5, 0, 4};
    compare_with_reference(net, inputs, 0);
  }
}

TEST_CASE("An index out of range is an error, after which the session goes on") {
  Network net;
  net.output(net.op("Gather", {net.weights({5, 3}), net.input({1}, TENON_INT64)}));
  const Session session = net.session({.backends = {"opencl"}}, tuned_runtime());
  check_mentions(run_error(session, {{{1}, {5}}}), "index 5 is outside an axis of 5");
  const Arrays inputs{{{1}, {4}}};
  CHECK(run(session, inputs) == run_on_reference(net, inputs));
}

}  // namespace
}  // namespace tenon::test
