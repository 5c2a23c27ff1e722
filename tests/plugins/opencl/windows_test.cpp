#include <ostream>

#include "plugins/cpu/random_window.hpp"
#include "plugins/opencl/compare.hpp"

namespace tenon::test {
namespace {

// Every third convolution is depthwise.
void compare_random_convolutions(const std::string& op, uint32_t count) {
  for (uint32_t seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 2);
    const bool is_depthwise = seed % 3 == 0;
    const int64_t groups = is_depthwise ? window.pick({2, 7, 8, 45}) : window.pick({1, 1, 2, 3});
    const int64_t inputs = is_depthwise ? 1 : window.pick({1, 3, 8, 19});
    const int64_t outputs = is_depthwise ? 1 : window.pick({1, 2, 8, 17, 35});
    window.attributes.push_back({"group", groups});
    Network net;
    const ValueId x =
        net.input(RandomWindow::with_front(window.size, window.pick({1, 2}), groups * inputs));
    const ValueId weights = net.weights(
        op == "Conv" ? RandomWindow::with_front(window.kernel, groups * outputs, inputs)
                     : RandomWindow::with_front(window.kernel, groups * inputs, outputs));
    const ValueId bias = seed % 2 ? net.weights({groups * outputs}) : ValueId();
    net.output(net.op(op, {x, weights, bias}, window.attributes));
    compare_on_opencl(net);
  }
}

TEST_CASE("Convolutions of any geometry and grouping match the reference") {
  compare_random_convolutions("Conv", 90);
}

TEST_CASE("Transposed convolutions of any geometry and grouping match the reference") {
  compare_random_convolutions("ConvTranspose", 90);
}

TEST_CASE("A transposed convolution fills the outputs that no tap reaches") {
  const Attributes growths[] = {{{"strides", Dims{4, 2}}, {"output_padding", Dims{3, 1}}},
                                {{"strides", Dims{2, 2}}, {"dilations", Dims{2, 4}}},
                                {{"strides", Dims{3, 3}}, {"output_shape", Dims{15, 13}}}};
  for (const Attributes& attributes : growths) {
    Network net;
    net.output(net.op("ConvTranspose",
                      {net.input({1, 3, 5, 4}), net.weights({3, 5, 2, 2}), net.weights({5})},
                      attributes));
    compare_on_opencl(net);
  }
}

TEST_CASE("Convolutions of many tiles, and of more channels than an item takes, match") {
  Network net;
  net.output(net.conv(net.input({1, 5, 37, 36}), 70, 3));
  net.output(net.conv(net.input({1, 1031, 3, 5}), 1031, 3, 1031));
  compare_on_opencl(net);
}

TEST_CASE("Weights are read in the order that the file has them") {
  Network net;
  const ValueId mixed =
      net.op("ConvChannelsLast", {net.input({1, 9, 8, 5}), net.weights({10, 3, 2, 5})},
             {{"weight_perm", Dims{0, 3, 1, 2}}});
  net.output(net.op("ConvChannelsLast", {mixed, net.weights({1, 3, 3, 10})},
                    {{"weight_perm", Dims{3, 0, 1, 2}},
                     {"group", 10},
                     {"auto_pad", "SAME_UPPER"},
                     {"strides", Dims{2, 2}}}));
  CHECK(compare_on_opencl(net) == "opencl:ConvChannelsLast opencl:ConvChannelsLast");
}

TEST_CASE("A convolution fuses a Pad, a normalisation, a residual and an activation") {
  for (const int64_t groups : {1, 11}) {
    for (const std::string activation : {"Relu", "LeakyRelu", "Sigmoid", "HardSwish"}) {
      Network net;
      // This is the residual's last use, so the convolution overwrites it in place.
      const ValueId x = net.conv(net.input({2, 3, 7, 9}), 11, 1);
      const ValueId residual = net.conv(x, 11, 1);
      const ValueId padded = net.op("Pad", {x, net.list({0, 0, 2, 0, 0, 0, 0, 2})});
      ValueId y = net.op("Conv", {padded, net.weights({11, 11 / groups, 3, 3}), net.weights({11})},
                         {{"group", groups}});
      y = net.op("Add", {net.op("Mul", {y, net.weights({11, 1, 1})}), net.weights({11, 1, 1})});
      net.output(net.op(activation, {net.op("Add", {y, net.op("Neg", {residual})})}));
      check_mentions(compare_on_opencl(net),
                     "opencl:Pad+ConvChannelsLast+Mul+Add+Add+" + activation);
    }
  }
}

TEST_CASE("SiLU and hard-swish are fused from their exported subgraphs") {
  for (const std::string gate : {"Sigmoid", "HardSigmoid"}) {
    Network net;
    const ValueId y = net.conv(net.input({1, 3, 5, 5}), 9, 3);
    net.output(net.op("Mul", {y, net.op(gate, {y})}));
    check_mentions(compare_on_opencl(net), "ConvChannelsLast+" + gate + "+Mul");
  }
}

TEST_CASE("Pools of any geometry match the reference") {
  for (uint32_t seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 2);
    window.attributes.push_back({"ceil_mode", window.pick({0, 1})});
    if (seed % 2) window.attributes.push_back({"count_include_pad", window.pick({0, 1})});
    Network net;
    const ValueId x = net.input(
        RandomWindow::with_front(window.size, window.pick({1, 2}), window.pick({1, 3, 8, 21})));
    net.output(net.op(seed % 2 ? "AveragePool" : "MaxPool", {x}, window.attributes));
    net.output(net.op(seed % 2 ? "GlobalAveragePool" : "GlobalMaxPool", {x}));
    compare_on_opencl(net);
  }
}

}  // namespace
}  // namespace tenon::test
