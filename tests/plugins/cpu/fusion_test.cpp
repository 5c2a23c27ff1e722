#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

TEST_CASE("Padding, batch normalisation, a residual and a clip run inside the convolution") {
  Network net;
  const ValueId x = net.conv(net.input({2, 3, 9, 7}), 11, 1);
  const ValueId padded = net.op("Pad", {x, net.list({0, 0, 2, 1, 0, 0, 0, 1})});
  const ValueId convolved =
      net.op("Conv", {padded, net.weights({11, 11, 3, 3}), net.weights({11})});
  const ValueId variance = net.op("Exp", {net.weights({11})});
  const ValueId normalised =
      net.op("BatchNormalization",
             {convolved, net.weights({11}), net.weights({11}), net.weights({11}), variance});
  net.output(net.op("Clip", {net.op("Add", {x, normalised}), net.number(-1), net.number(2)}));
  check_mentions(compare_with_reference(net), "Pad+ConvChannelsLast+Mul+Add+Add+Clip");
}

TEST_CASE("SiLU and hard-swish are recognised in their parts") {
  for (const std::string gate : {"Sigmoid", "HardSigmoid"}) {
    for (const int64_t groups : {1, 12}) {
      Network net;
      const ValueId convolved = net.conv(net.input({1, 12, 6, 6}), 12, 3, groups);
      net.output(net.op("Mul", {net.op(gate, {convolved}), convolved}));
      check_mentions(compare_with_reference(net), concat("ConvChannelsLast+", gate, "+Mul"));
    }
  }
}

TEST_CASE("A value that something else needs is not fused away or overwritten") {
  Network net;
  const ValueId x = net.op("Neg", {net.input({1, 8, 5, 5})});
  const ValueId shared = net.conv(x, 8, 1);
  const ValueId shown = net.conv(net.op("Relu", {shared}), 8, 1);
  const ValueId sum = net.op("Add", {net.conv(net.op("Relu", {shown}), 8, 1), shared});
  net.output(shown);
  net.output(net.op("Sub", {sum, shared}));
  // Here the residual is also the convolution's input, so the output must not overwrite it.
  net.output(net.op("Neg", {net.op("Add", {net.conv(x, 8, 3), x})}));
  compare_with_reference(net);
}

TEST_CASE("Only zero padding of the image is fused") {
  for (const bool pads_channels : {false, true}) {
    Network net;
    const ValueId pads = net.list({0, pads_channels ? 1 : 0, 1, 1, 0, 0, 1, 1});
    net.output(net.conv(
        net.op("Pad", {net.input({1, 4, 5, 5}), pads, net.number(pads_channels ? 0 : 1)}), 6, 3));
    CHECK(compare_with_reference(net).find("Pad+") == std::string::npos);
  }
}

TEST_CASE("Convolutions that share weights but not what is fused into them do not share a pack") {
  Network net;
  const ValueId x = net.input({1, 4, 5, 5});
  const ValueId weights = net.weights({6, 4, 1, 1});
  const ValueId constant = net.weights({6, 1, 1});
  for (const char* op : {"Mul", "Add"})
    net.output(net.op(op, {net.op("Conv", {x, weights}), constant}));
  compare_with_reference(net);
}

TEST_CASE("A network is transposed only where it starts") {
  const Explanation plan(small_cnn(8).session());
  CHECK(plan.steps.starts_with("cpu:Transpose+ConvChannelsLast+Relu"));
  CHECK(plan.steps.rfind("Transpose") == plan.steps.find("Transpose"));
  CHECK(plan.reasons.empty());
}

}  // namespace
}  // namespace tenon::test
