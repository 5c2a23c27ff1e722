#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

TEST_CASE("Convolutions of any geometry and grouping match the reference") {
  compare_random_convolutions("Conv", 90, 2);
}

TEST_CASE("Transposed convolutions of any geometry and grouping match the reference") {
  compare_random_convolutions("ConvTranspose", 90, 2);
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
    compare_with_reference(net);
  }
}

TEST_CASE("Convolutions of many tiles, and of more channels than an item takes, match") {
  Network net;
  net.output(net.conv(net.input({1, 5, 37, 36}), 70, 3));
  net.output(net.conv(net.input({1, 1031, 3, 5}), 1031, 3, 1031));
  compare_with_reference(net);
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
      check_mentions(compare_with_reference(net),
                     "opencl:Pad+ConvChannelsLast+Mul+Add+Add+" + activation);
    }
  }
}

TEST_CASE("SiLU and hard-swish are fused from their exported subgraphs") {
  for (const std::string gate : {"Sigmoid", "HardSigmoid"}) {
    Network net;
    const ValueId y = net.conv(net.input({1, 3, 5, 5}), 9, 3);
    net.output(net.op("Mul", {y, net.op(gate, {y})}));
    check_mentions(compare_with_reference(net), "ConvChannelsLast+" + gate + "+Mul");
  }
}

}  // namespace
}  // namespace tenon::test
