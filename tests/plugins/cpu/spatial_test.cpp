#include <cmath>

#include "plugins/compare.hpp"
#include "plugins/random_window.hpp"

namespace tenon::test {
namespace {

TEST_CASE("Convolutions of any geometry and grouping match the reference") {
  compare_random_convolutions("Conv", 150, 3);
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
    const ValueId residual = net.input(net.dims_of(convolved));
    net.output(net.op(
        seed % 2 ? "Relu" : "LeakyRelu",
        {net.op("Add", {net.op("Mul", {convolved, net.weights({outputs, 1, 1})}), residual})}));
    compare_with_reference(net);
    CHECK(Explanation(net.session()).packed_bytes >= inputs * outputs * 36 * sizeof(float));
  }
}

TEST_CASE("Winograd takes dilations and dynamic shapes, the latter without larger weights") {
  for (const Dims& dilations : {Dims{1, 1}, Dims{2, 3}}) {
    for (const Dims& dynamic : {Dims(), Dims{2, 3}}) {
      CAPTURE(concat(dilations, dynamic));
      Network net;
      const ValueId x = net.input({1, 16, 23, 29}, TENON_FLOAT32, dynamic);
      net.output(
          net.op("LeakyRelu", {net.op("Conv", {x, net.weights({32, 16, 3, 3}), net.weights({32})},
                                      {{"dilations", dilations}, {"pads", Dims{2, 1, 0, 3}}})}));
      Arrays inputs = net.inputs();
      inputs[0].items[100] = NAN;
      compare_with_reference(net, inputs);
      const size_t packed = Explanation(net.session(), inputs).packed_bytes;
      CHECK((packed > size_t{32} * 16 * 36 * sizeof(float)) == dynamic.empty());
    }
  }
}

TEST_CASE("Convolutions of few channels keep a NaN or an infinity to the windows that hold it") {
  // Inputs and outputs in each group, and groups.
  for (const Dims& sizes :
       {Dims{1, 1, 1}, {1, 1, 3}, {1, 2, 12}, {4, 4, 9}, {3, 3, 1}, {24, 1, 1}, {18, 7, 1}}) {
    for (const int64_t stride : {1, 2}) {
      CAPTURE(concat(sizes, stride));
      Network net;
      const ValueId x = net.input({1, sizes[0] * sizes[2], 5, 77});
      const ValueId y =
          net.op("Conv", {x, net.weights({sizes[1] * sizes[2], sizes[0], 3, 3})},
                 {{"group", sizes[2]}, {"strides", Dims{1, stride}}, {"pads", Dims{1, 1, 1, 1}}});
      net.output(net.op("Relu", {net.op("Add", {y, net.input(net.dims_of(y))})}));
      Arrays inputs = net.inputs();
      inputs[0].items[20] = NAN;
      inputs[0].items.back() = INFINITY;
      compare_with_reference(net, inputs);
    }
  }
}

TEST_CASE("A product deeper than the cache is summed in parts, before its residual is added") {
  Network net;
  const ValueId residual = net.op("Neg", {net.input({19, 50})});
  net.output(net.op(
      "Abs", {net.op("Add", {net.op("MatMul", {net.input({19, 6000}), net.weights({6000, 50})}),
                             residual})}));
  compare_with_reference(net);
}

TEST_CASE("A long batch of small products packs each matrix as it comes to it") {
  Network net;
  const ValueId products = net.op("MatMul", {net.input({5, 6, 7, 9}), net.input({5, 6, 9, 35})});
  net.output(net.op("Relu", {net.op("Add", {products, net.input({5, 6, 7, 35})})}));
  compare_with_reference(net);
}

TEST_CASE("Batches of tiny products take strides, broadcasts and every fusion") {
  for (const Dims& sizes :
       {Dims{3, 3, 3}, {1, 1, 1}, {4, 4, 4}, {1, 3, 16}, {13, 2, 5}, {9, 7, 11}}) {
    CAPTURE(concat(sizes));
    Network net;
    const ValueId a = net.input({70, 3, sizes[0], sizes[1]});
    const ValueId b =
        net.op("Transpose", {net.input({70, 1, sizes[2], sizes[1]})}, {{"perm", Dims{0, 1, 3, 2}}});
    const ValueId scaled = net.op("Mul", {net.op("MatMul", {a, b}), net.weights({sizes[2]})});
    net.output(net.op("Relu", {net.op("Add", {scaled, net.input(net.dims_of(scaled))})}));
    Arrays inputs = net.inputs();
    inputs[0].items[5] = NAN;
    inputs[1].items.back() = INFINITY;
    compare_with_reference(net, inputs);
  }
}

TEST_CASE("MatMul takes float64 and wide integers, which wrap around") {
  const std::pair<Dims, Dims> shapes[] = {
      {{37, 9}, {9, 41}}, {{2, 1, 5, 3}, {3, 3, 2}}, {{7}, {2, 7, 19}}, {{3, 0}, {0, 4}}};
  for (const tenon_element element : {TENON_FLOAT64, TENON_INT32, TENON_INT64}) {
    for (const auto& [a, b] : shapes) {
      CAPTURE(concat(element, a, b));
      Network net;
      const ValueId left = net.op("Cast", {net.input(a, TENON_INT32)}, {{"to", element}});
      const ValueId right = net.op("Cast", {net.input(b, TENON_INT32)}, {{"to", element}});
      const ValueId cubes = net.op("Mul", {net.op("Mul", {left, left}), left});
      const ValueId sums = net.op("MatMul", {cubes, net.op("Mul", {right, right})});
      net.output(
          net.op("Mod", {net.op("Cast", {sums}, {{"to", TENON_INT64}}), net.list({1'000'003})}));
      check_mentions(compare_exactly(net), "cpu:MatMul");
    }
  }
}

TEST_CASE("Transposed convolutions of long rows are cut into patches") {
  for (const int64_t outputs : {1, 3, 33}) {
    for (const auto& [taps, stride] : {std::pair(3, 2), {8, 4}, {2, 3}}) {
      CAPTURE(concat(outputs, " ", taps, " ", stride));
      Network net;
      net.output(
          net.op("ConvTranspose",
                 {net.input({1, 2, 1100}), net.weights({2, outputs, taps}), net.weights({outputs})},
                 {{"strides", Dims{stride}}, {"pads", Dims{1, 0}}}));
      compare_with_reference(net);
    }
  }
}

TEST_CASE("Transposed convolutions to a few channels take all their taps in one GEMM") {
  for (const Dims& sizes : {Dims{1, 3, 41, 37}, {3, 4, 41, 37}, {1, 2, 9, 5}, {2, 3, 3, 1100}}) {
    for (const int64_t stride : {2, 3}) {
      CAPTURE(concat(sizes, stride));
      Network net;
      net.output(net.op("ConvTranspose",
                        {net.input({2, 5, sizes[2], sizes[3]}),
                         net.weights({5, sizes[0], sizes[1], sizes[1]}), net.weights({sizes[0]})},
                        {{"strides", Dims{stride, 2}}, {"pads", Dims{1, 0, 0, 1}}}));
      Arrays inputs = net.inputs();
      inputs[0].items[20] = NAN;
      inputs[0].items.back() = INFINITY;
      compare_with_reference(net, inputs);
    }
  }
}

TEST_CASE("LpPool takes any geometry, and powers beyond the range of float32") {
  for (uint32_t seed = 0; seed < 18; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 3);
    window.attributes.push_back({"p", window.pick({1, 2, 2, 3})});
    Network net;
    const ValueId x = net.op("Mul", {net.input(window.image(2, 3)), net.number(1e25F)});
    net.output(net.op("LpPool", {x}, window.attributes));
    check_mentions(compare_with_reference(net), "cpu:LpPool");
  }
  Network net;
  net.output(net.op("LpPool", {net.input({1, 2, 1100})},
                    {{"kernel_shape", Dims{4}}, {"strides", Dims{2}}, {"pads", Dims{3, 1}}}));
  Arrays inputs = net.inputs();
  inputs[0].items[511] = NAN;
  compare_with_reference(net, inputs);
}

TEST_CASE("Pools take long rows, large windows and three axes") {
  const std::pair<Dims, Dims> cases[] = {
      {{1, 1, 9000}, {5}}, {{2, 20, 9, 11}, {7, 7}}, {{1, 3, 4, 5, 21}, {2, 3, 3}}};
  for (const auto& [image, window] : cases) {
    for (const int64_t stride : {1, 2}) {
      CAPTURE(concat(image, stride));
      Network net;
      const ValueId x = net.input(image);
      const Attributes attributes{{"kernel_shape", window},
                                  {"strides", Dims(window.size(), stride)},
                                  {"pads", Dims(2 * window.size(), 1)}};
      net.outputs({net.op("MaxPool", {x}, attributes), net.op("AveragePool", {x}, attributes)});
      const ValueId bytes = net.cast(x, quantized(TENON_INT8, 0.008F, 3));
      net.output(
          net.cast(net.op_as(quantized(TENON_UINT8, 0.003F, 10), "MaxPool", {bytes}, attributes)));
      compare_with_reference(net);
    }
  }
}

TEST_CASE("Pools of many rows keep NaN and infinities, in either channel order") {
  for (uint32_t seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    RandomWindow dice(seed, 2);
    const int64_t channels = dice.pick({1, 2, 3, 5, 17});
    const int64_t side = dice.pick({2, 3, 7});
    const Dims image{channels, dice.pick({15, 90}), dice.pick({15, 33, 70})};
    Attributes attributes{{"kernel_shape", Dims{3, side}},
                          {"strides", Dims{dice.pick({1, 2}), dice.pick({1, 2, 3})}},
                          {"dilations", Dims{dice.pick({1, 2}), dice.pick({1, 1, 2})}},
                          {"pads", Dims{1, side / 2, dice.pick({0, 2}), 1}},
                          {"ceil_mode", dice.pick({0, 1})}};
    Network net;
    for (const std::string op : {"MaxPool", "AveragePool"}) {
      net.output(net.op(op, {net.input({2, image[0], image[1], image[2]})}, attributes));
      net.output(net.own_op(op + "ChannelsLast", {net.input({2, image[1], image[2], image[0]})},
                            attributes)[0]);
      if (op == "MaxPool") attributes.push_back({"count_include_pad", dice.pick({0, 1})});
    }
    Arrays inputs = net.inputs();
    for (Array& input : inputs) {
      input.items[100] = NAN;
      input.items[input.items.size() / 2] = INFINITY;
      input.items.back() = -INFINITY;
    }
    compare_with_reference(net, inputs);
  }
}

TEST_CASE("Dilated depthwise convolutions match the reference in every phase") {
  for (const auto& [side, dilation] : {std::pair(3, 2), {5, 3}}) {
    for (const int64_t pad : {0, 1, side / 2 * dilation}) {
      Network net;
      net.output(net.op(
          "Conv", {net.input({1, 19, 2, 43}), net.weights({19, 1, 1, side})},
          {{"group", 19}, {"dilations", Dims{1, dilation}}, {"pads", Dims{0, pad, 0, pad}}}));
      compare_with_reference(net);
    }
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
    const ValueId x = net.input(window.image(window.pick({1, 2}), inputs));
    const ValueId weights = net.weights(window.filter(inputs, outputs));
    const ValueId spread =
        net.op("ConvTranspose", {x, weights, seed % 2 ? net.weights({outputs}) : ValueId()},
               window.attributes);
    net.output(net.op("Relu", {net.op("Mul", {spread, net.number(-2)})}));
    check_mentions(compare_with_reference(net), "ConvTransposeChannelsLast+Mul+Relu");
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
