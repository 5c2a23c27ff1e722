#include <ostream>

#include "plugins/cpu/compare.hpp"
#include "plugins/cpu/random_window.hpp"

namespace tenon::test {
namespace {

TEST_CASE("Convolutions of any geometry and grouping match the reference") {
  for (uint32_t seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 3);
    const bool is_depthwise = seed % 3 == 0;
    const int64_t groups =
        is_depthwise ? window.pick({2, 7, 8, 19, 45, 72}) : window.pick({1, 1, 2, 3});
    const int64_t inputs = is_depthwise ? 1 : window.pick({1, 3, 8, 13});
    const int64_t outputs = groups * (is_depthwise ? 1 : window.pick({1, 2, 8, 17, 24, 35}));
    window.attributes.push_back({"group", groups});
    Network net;
    const ValueId x =
        net.input(RandomWindow::with_front(window.size, window.pick({1, 2}), groups * inputs));
    const ValueId weights = net.weights(RandomWindow::with_front(window.kernel, outputs, inputs));
    net.output(net.op("Conv", {x, weights, seed % 2 ? net.weights({outputs}) : ValueId()},
                      window.attributes));
    compare_with_reference(net);
  }
}

TEST_CASE("Convolutions too large for one block match the reference") {
  const Dims cases[] = {
      {96, 200, 9, 3}, {64, 72, 30, 3}, {300, 260, 20, 1}, {4, 24, 70, 1}, {33, 50, 17, 3}};
  for (const Dims& sizes : cases) {
    CAPTURE(concat(sizes));
    Network net;
    const ValueId convolved =
        net.conv(net.input({1, sizes[0], sizes[2], sizes[2]}), sizes[1], sizes[3]);
    net.output(net.op("HardSwish",
                      {net.op("Add", {convolved, net.input({1, sizes[1], sizes[2], sizes[2]})})}));
    compare_with_reference(net);
  }
}

TEST_CASE("Large 3x3 convolutions take the Winograd path, and match the reference at every edge") {
  for (uint32_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    RandomWindow dice(seed, 2);
    const int64_t inputs = dice.pick({16, 19, 64});
    const int64_t outputs = dice.pick({16, 27, 40});
    const Dims pads{dice.pick({0, 1, 2}), dice.pick({0, 1}), dice.pick({0, 1}),
                    dice.pick({0, 1, 3})};
    Network net;
    const ValueId x =
        net.input({dice.pick({1, 2}), inputs, dice.pick({22, 23, 25}), dice.pick({22, 24, 31})});
    const ValueId convolved =
        net.op("Conv", {x, net.weights({outputs, inputs, 3, 3}), net.weights({outputs})},
               {{"pads", pads}});
    const ValueId residual = net.input(net.builder().describe(convolved).dims().to_vector());
    net.output(net.op(
        seed % 2 ? "Relu" : "LeakyRelu",
        {net.op("Add", {net.op("Mul", {convolved, net.weights({outputs, 1, 1})}), residual})}));
    compare_with_reference(net);
    CHECK(Explanation(must(Session::create(net.model(make_runtime())))).packed_bytes >=
          inputs * outputs * 36 * sizeof(float));
  }
}

TEST_CASE("Depthwise convolutions of the usual widths match the reference at every edge") {
  for (const auto& [side, stride] : {std::pair(3, 1), {3, 2}, {5, 1}, {5, 2}, {7, 1}}) {
    for (const int64_t width : {7, 14, 16, 23}) {
      for (const int64_t before : {0, side / 2}) {
        CAPTURE(concat(side, " ", stride, " ", width, " ", before));
        const int64_t channels = width + 10;
        Network net;
        const ValueId sums = net.op("Conv",
                                    {net.input({2, channels, 6, width}),
                                     net.weights({channels, 1, 3, side}), net.weights({channels})},
                                    {{"group", channels},
                                     {"strides", Dims{1, stride}},
                                     {"dilations", Dims{2, 1}},
                                     {"pads", Dims{2, before, 1, side / 2}}});
        net.output(net.op("Relu", {sums}));
        compare_with_reference(net);
      }
    }
  }
}

TEST_CASE("Winograd with few tiles splits its output channels among the threads") {
  Network net;
  const ValueId sums =
      net.op("Conv", {net.input({1, 17, 13, 14}), net.weights({141, 17, 3, 3}), net.weights({141})},
             {{"pads", Dims(4, 1)}});
  net.output(net.op("Tanh", {net.op("Add", {sums, net.input({1, 141, 13, 14})})}));
  compare_with_reference(net);
}

TEST_CASE("Transposed convolutions of any geometry match the reference") {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 2);
    const int64_t inputs = window.pick({1, 5, 16});
    const int64_t outputs = window.pick({1, 8, 19});
    Network net;
    const ValueId x = net.input(RandomWindow::with_front(window.size, window.pick({1, 2}), inputs));
    const ValueId weights = net.weights(RandomWindow::with_front(window.kernel, inputs, outputs));
    const ValueId spread =
        net.op("ConvTranspose", {x, weights, seed % 2 ? net.weights({outputs}) : ValueId()},
               window.attributes);
    net.output(net.op("Relu", {net.op("Mul", {spread, net.number(-2)})}));
    check_mentions(compare_with_reference(net), "ConvTransposeChannelsLast+Mul+Relu");
  }
}

TEST_CASE("Weights are read in the order that the file has them") {
  Network net;
  const ValueId x = net.input({1, 9, 8, 5});
  const ValueId mixed = net.op("ConvChannelsLast", {x, net.weights({10, 3, 2, 5})},
                               {{"weight_perm", Dims{0, 3, 1, 2}}});
  net.output(net.op("ConvChannelsLast", {mixed, net.weights({1, 3, 3, 10})},
                    {{"weight_perm", Dims{3, 0, 1, 2}},
                     {"group", 10},
                     {"auto_pad", "SAME_UPPER"},
                     {"strides", Dims{2, 2}}}));
  CHECK(compare_with_reference(net) == "cpu:ConvChannelsLast cpu:ConvChannelsLast");
}

TEST_CASE("Pools of any geometry match the reference") {
  for (uint32_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 2);
    window.attributes.push_back({"ceil_mode", window.pick({0, 1})});
    if (seed % 2) window.attributes.push_back({"count_include_pad", window.pick({0, 1})});
    Network net;
    const ValueId x = net.input(
        RandomWindow::with_front(window.size, window.pick({1, 2}), window.pick({1, 3, 8, 21, 40})));
    net.output(net.op(seed % 2 ? "AveragePool" : "MaxPool", {x}, window.attributes));
    compare_with_reference(net);
  }
}

TEST_CASE("Resize takes the reference's samples in each mode") {
  const Floats scales[] = {{1, 1, 2, 2}, {1, 0.6F, 2.5F, 1}, {1, 1, 1, 1}, {2, 1.05F, 0.2F, 3}};
  for (const char* transformation : {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                                     "align_corners", "asymmetric"}) {
    for (const Floats& factors : scales) {
      CAPTURE(concat(transformation, factors));
      Network net;
      const std::vector<ValueId> inputs{
          net.input({2, 10, 7, 5}), {}, must(net.builder().constant(factors))};
      const Attribute where{"coordinate_transformation_mode", transformation};
      net.output(net.op("Resize", inputs, {where, {"mode", "linear"}}));
      for (const char* rounding : {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})
        net.output(net.op("Resize", inputs, {where, {"nearest_mode", rounding}}));
      compare_with_reference(net);
    }
  }
}

TEST_CASE("DepthToSpace moves blocks in either mode") {
  for (const char* mode : {"DCR", "CRD"}) {
    Network net;
    net.output(
        net.op("DepthToSpace", {net.input({2, 18, 4, 5})}, {{"blocksize", 3}, {"mode", mode}}));
    CHECK(compare_exactly(net) == "cpu:DepthToSpace");
  }
}

}  // namespace
}  // namespace tenon::test
