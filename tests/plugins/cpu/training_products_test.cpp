#include <algorithm>
#include <numeric>

#include "plugins/compare.hpp"
#include "plugins/random_window.hpp"

namespace tenon::test {
namespace {

// A channels-last convolution whose weights are stored with their axes in a random order.
struct ConvLayer : RandomWindow {
  explicit ConvLayer(uint32_t seed) : RandomWindow(seed, 3), batch(pick({1, 2, 3})) {
    const bool is_depthwise = seed % 3 == 0;
    const int64_t groups = is_depthwise ? pick({2, 7, 16, 19, 45, 72}) : pick({1, 1, 2, 3});
    finish(groups, is_depthwise ? 1 : pick({1, 3, 8, 16, 21}),
           is_depthwise ? 1 : pick({1, 2, 8, 17, 24, 35}));
  }

  // {batch, side, kernel, stride, groups, inputs of a group, outputs of a group}
  ConvLayer(const Dims& sizes, uint32_t seed) : RandomWindow(seed, 2), batch(sizes[0]) {
    size = {sizes[1], sizes[1] + 1};
    kernel = {sizes[2], sizes[2]};
    attributes = {
        {"kernel_shape", kernel}, {"strides", Dims(2, sizes[3])}, {"pads", Dims(4, sizes[2] / 2)}};
    finish(sizes[4], sizes[5], sizes[6]);
  }

  void finish(int64_t groups, int64_t group_inputs, int64_t group_outputs) {
    is_grouped = groups > 1;
    inputs = groups * group_inputs;
    outputs = groups * group_outputs;
    const Dims logical = filter(outputs, group_inputs);
    Dims perm(logical.size());
    std::iota(perm.begin(), perm.end(), 0);
    if (pick({0, 1, 1})) std::shuffle(perm.begin(), perm.end(), random);
    stored.resize(logical.size());
    for (size_t axis = 0; axis < perm.size(); ++axis) stored[perm[axis]] = logical[axis];
    attributes.push_back({"group", groups});
    attributes.push_back({"weight_perm", perm});
  }

  Dims tensor(int64_t channels) const { return channels_last(batch, channels); }

  // The input, weights and bias. The seed decides which of the last two are constants.
  std::vector<ValueId> operands(Network& net, int64_t from, int64_t to, bool may_be_constant) {
    const int64_t kind = pick({0, 1, 2, 3, may_be_constant ? 4 : 0, may_be_constant ? 5 : 1});
    return {net.input(tensor(from)), kind < 3 ? net.input(stored) : net.weights(stored),
            kind % 3 == 0 ? net.input({to}) : (kind % 3 == 1 ? net.weights({to}) : ValueId())};
  }

  int64_t batch;
  bool is_grouped = false;
  int64_t inputs = 0;
  int64_t outputs = 0;
  Dims stored;
};

// Random geometries, followed by layers large enough to be split into many tasks.
std::vector<ConvLayer> conv_layers() {
  constexpr uint32_t seeds = 75;
  std::vector<ConvLayer> all;
  all.reserve(seeds);
  for (uint32_t seed = 0; seed < seeds; ++seed) all.emplace_back(seed);
  const Dims large[] = {
      {4, 28, 3, 1, 1, 1, 16},   {2, 33, 3, 2, 1, 3, 32},   {5, 30, 1, 1, 1, 16, 24},
      {2, 4, 3, 1, 1, 130, 140}, {2, 9, 1, 2, 1, 300, 290}, {3, 28, 3, 1, 40, 1, 1},
      {3, 29, 3, 2, 96, 1, 1},   {2, 12, 5, 1, 33, 1, 1},   {4, 14, 3, 1, 2, 16, 20}};
  for (const Dims& sizes : large) all.emplace_back(sizes, all.size());
  return all;
}

TEST_CASE("Convolutions whose weights change at each run match the reference, with their fusions") {
  for (ConvLayer& layer : conv_layers()) {
    CAPTURE(concat(layer.tensor(layer.inputs), " ", layer.stored));
    Network net;
    const ValueId convolved =
        net.op("ConvChannelsLast", layer.operands(net, layer.inputs, layer.outputs, false),
               layer.attributes);
    const ValueId scaled = net.op("Mul", {convolved, net.weights({layer.outputs})});
    const std::string activation = layer.pick({0, 1}) ? "Relu" : "LeakyRelu";
    net.output(net.op(activation, {net.op("Add", {scaled, net.input(net.dims_of(scaled))})}));
    CHECK(compare_with_reference(net) == "cpu:ConvChannelsLast+Mul+Add+" + activation);
  }
}

TEST_CASE("ConvTranspose of any grouping matches the reference, and fuses Add and ClipGradient") {
  for (ConvLayer& layer : conv_layers()) {
    CAPTURE(concat(layer.tensor(layer.outputs), " ", layer.stored));
    Network net;
    const ValueId upsampled = net.op(
        "ConvTransposeChannelsLast",
        layer.operands(net, layer.outputs, layer.inputs, layer.is_grouped), layer.attributes);
    const Dims dims = net.dims_of(upsampled);
    const ValueId sum = net.op("Add", {net.input(dims), upsampled});
    // An intermediate value, so that the kernel may overwrite it in place.
    const ValueId saved = net.op("Neg", {net.input(dims)});
    const ValueId masked =
        net.own_op("ClipGradient", {saved, sum}, {{"min", -0.5F}, {"max", 0.5F}}, 1)[0];
    net.output(net.op("Abs", {masked}));
    CHECK(compare_with_reference(net) ==
          "cpu:Neg cpu:ConvTransposeChannelsLast+Add+ClipGradient cpu:Abs");
  }
}

TEST_CASE("Gradients of weights and biases match the reference") {
  for (ConvLayer& layer : conv_layers()) {
    CAPTURE(concat(layer.tensor(layer.inputs), " ", layer.stored));
    Network forward;
    const Dims result = forward.dims_of(
        forward.op("ConvChannelsLast",
                   {forward.input(layer.tensor(layer.inputs)), forward.input(layer.stored)},
                   layer.attributes));
    Network net;
    net.outputs(net.own_op("ConvWeightGradient",
                           {net.input(layer.tensor(layer.inputs)), net.input(result)},
                           layer.attributes, layer.pick({1, 2, 2})));
    CHECK(compare_with_reference(net) == "cpu:ConvWeightGradient");
  }
}

TEST_CASE("Gemm takes operands and a bias that change at each run, in every transposition") {
  const Dims cases[] = {{1, 9, 70}, {3, 40, 5}, {16, 130, 100}, {400, 21, 35}, {37, 700, 45}};
  for (const Dims& sizes : cases) {
    for (int64_t flips = 0; flips < 4; ++flips) {
      CAPTURE(concat(sizes, " ", flips));
      const auto matrix = [&](size_t first, int64_t flipped) {
        return flipped ? Dims{sizes[first + 1], sizes[first]}
                       : Dims{sizes[first], sizes[first + 1]};
      };
      Network net;
      const ValueId a = net.input(matrix(0, flips % 2));
      const ValueId b = net.input(matrix(1, flips / 2));
      Attributes attributes{{"transA", flips % 2}, {"transB", flips / 2}};
      net.output(net.op("Gemm", {a, b}, attributes));
      attributes.insert(attributes.end(), {{"alpha", 0.5F}, {"beta", -2.F}});
      const ValueId right = flips == 2 ? net.weights(matrix(1, 1)) : b;
      const ValueId c = net.input({flips == 3 ? 1 : sizes[2]});
      net.output(net.op("Relu", {net.op("Gemm", {a, right, c}, attributes)}));
      CHECK(compare_with_reference(net) == "cpu:Gemm cpu:Gemm+Relu");
    }
  }
}

TEST_CASE("MatMul fuses a bias that changes at each run, and then a residual") {
  Network net;
  const ValueId product = net.op("MatMul", {net.input({2, 9, 20}), net.input({20, 37})});
  const ValueId biased = net.op("Add", {net.input({37}), product});
  net.output(net.op("Relu", {net.op("Add", {biased, net.input({2, 9, 37})})}));
  CHECK(compare_with_reference(net) == "cpu:MatMul+Add+Add+Relu");
}

TEST_CASE("Non-constant weights are packed again on each run") {
  Network net;
  const ValueId weights = net.input({20, 4, 3, 3});
  const Attributes stored{{"weight_perm", Dims{0, 1, 2, 3}}};
  const ValueId y =
      net.op("ConvChannelsLast", {net.input({2, 6, 6, 4}), weights, net.input({20})}, stored);
  net.output(net.op("ConvTransposeChannelsLast", {y, weights}, stored));
  const Session fast = on_cpu(net);
  for (const uint32_t seed : {1, 20})
    check_close(run(fast, net.inputs(seed)), run_on_reference(net, net.inputs(seed)));
}

}  // namespace
}  // namespace tenon::test
