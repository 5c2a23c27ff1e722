// Quantised kernels, which must match `reference` exactly.
#include <cmath>
#include <limits>

#include "plugins/compare.hpp"
#include "plugins/random_window.hpp"

namespace tenon::test {
namespace {

// Types that span about [-1, 1], including two whose zero point is at an end of the range.
const TensorType activation_types[] = {
    quantized(TENON_INT8, 0.0071F, -3),   quantized(TENON_UINT8, 0.0078125F, 128),
    quantized(TENON_INT8, 0.0042F, -128), quantized(TENON_UINT8, 0.0053F, 255),
    quantized(TENON_UINT8, 0.009F, 101),  quantized(TENON_INT16, 0.00003F)};

const TensorType& activation_type(size_t seed) {
  return activation_types[seed % std::size(activation_types)];
}

// Signed or unsigned weights, per tensor or per axis, with or without zero points, by the seed.
ValueId weights_for(Network& net, const Dims& dims, int32_t axis, uint32_t seed) {
  const bool is_unsigned = seed % 4 == 1;
  const float depth = static_cast<float>(element_count(dims)) / static_cast<float>(dims[axis]);
  Quantization parameters{.axis = axis};
  for (int32_t c = 0; c < (seed % 5 < 3 ? dims[axis] : 1); ++c) {
    parameters.scales.push_back(0.01F * static_cast<float>(1 + c % 3) / std::sqrt(depth));
    parameters.zero_points.push_back(is_unsigned ? 120 + c % 17 : seed % 4 == 2 ? c % 7 - 4 : 0);
  }
  return net.integers({is_unsigned ? TENON_UINT8 : TENON_INT8, dims, {}, parameters});
}

ValueId bias_for(Network& net, int64_t channels, uint32_t seed) {
  if (seed % 3 == 0) return {};
  if (seed % 3 == 1) return net.weights({channels});
  return net.integers({TENON_INT32, {channels}, {}, Quantization{{1e-4F}}}, {-3001, 17, 2500, 0});
}

TEST_CASE("Quantised convolutions of any geometry and grouping are exact") {
  for (uint32_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 3);
    const bool is_depthwise = window.pick({0, 0, 1}) != 0;
    const int64_t groups =
        is_depthwise ? window.pick({2, 7, 16, 19, 45, 270}) : window.pick({1, 1, 2, 3});
    const int64_t inputs = is_depthwise ? 1 : window.pick({1, 3, 8, 13, 17});
    const int64_t outputs = groups * (is_depthwise ? 1 : window.pick({1, 2, 8, 17, 24, 35}));
    window.attributes.push_back({"group", groups});
    const TensorType& type = activation_type(window.random());
    const TensorType& input_type = activation_type(window.random());
    Network net;
    const ValueId x =
        net.cast(net.input(window.image(window.pick({1, 2}), groups * inputs)), input_type);
    const Dims filter = window.filter(outputs, inputs);
    ValueId y = net.op_as(type, "Conv",
                          {x, weights_for(net, filter, 0, seed), bias_for(net, outputs, seed)},
                          window.attributes);
    if (seed % 7 < 2) y = net.op_as(type, "Clip", {y, net.number(-0.2F), net.number(0.55F)});
    net.output(net.cast(y));
    compare_exactly(net);
  }
}

TEST_CASE("Quantised depthwise and narrow groups are exact on rows of many blocks") {
  // Inputs and outputs in each group, groups, and the row's length.
  const Dims cases[] = {{1, 1, 3, 1500}, {1, 1, 24, 301}, {1, 1, 200, 40}, {1, 2, 12, 30},
                        {4, 4, 6, 30},   {1, 8, 3, 30},   {2, 3, 4, 9},    {1, 4, 8, 9}};
  for (uint32_t seed = 0; seed < 32; ++seed) {
    CAPTURE(seed);
    const Dims& sizes = cases[seed % std::size(cases)];
    const int64_t outputs = sizes[1] * sizes[2];
    Network net;
    const ValueId x =
        net.cast(net.input({1, sizes[0] * sizes[2], 3, sizes[3]}), activation_type(seed));
    const ValueId weights = weights_for(net, {outputs, sizes[0], seed < 16 ? 3 : 1, 5}, 0, seed);
    net.output(net.cast(net.op_as(activation_type(seed + 1), "Conv",
                                  {x, weights, bias_for(net, outputs, seed)},
                                  {{"group", sizes[2]},
                                   {"pads", Dims{1, 2, 0, 2}},
                                   {"strides", Dims{1, 1 + seed % 3 / 2}}})));
    compare_exactly(net);
  }
}

TEST_CASE("Quantised convolutions to a few channels are exact with pixels side by side") {
  for (uint32_t seed = 0; seed < 36; ++seed) {
    CAPTURE(seed);
    RandomWindow dice(seed, 2);
    const int64_t inputs = dice.pick({1, 3, 18});
    const int64_t outputs = dice.pick({1, 2, 3, 8});
    const int64_t stride = dice.pick({1, 1, 2});
    const int64_t side = dice.pick({3, 5});
    Network net;
    const ValueId x = net.cast(net.input({2, inputs, 4, stride * dice.pick({16, 30, 35})}),
                               activation_type(seed));
    const ValueId weights = weights_for(net, {outputs, inputs, 2, side}, 0, seed);
    net.output(net.cast(
        net.op_as(activation_type(seed / 2), "Conv", {x, weights, bias_for(net, outputs, seed / 3)},
                  {{"pads", Dims{1, side / 2, 0, side / 2}}, {"strides", Dims{1, stride}}})));
    compare_exactly(net);
  }
}

TEST_CASE("Sums of 16-bit inputs are exact beyond 32 bits") {
  Network net;
  const ValueId x = net.cast(net.input({11, 1301}), quantized(TENON_INT16, 0x1p-15F));
  const ValueId weights = net.integers({TENON_INT8, {1301, 35}, {}, Quantization{{0x1p-17F}}},
                                       {127, -128, 127, 100, 127, -5, 127});
  net.output(net.op("MatMul", {x, weights}));
  net.output(net.cast(net.op_as(quantized(TENON_INT16, 0x1p-14F), "MatMul", {x, weights})));
  Arrays inputs = net.inputs();
  std::fill_n(inputs[0].items.begin(), 1301, -1.F);
  compare_with_reference(net, inputs, 0);
}

TEST_CASE("Quantised transposed convolutions of any geometry are exact") {
  for (uint32_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 2);
    const int64_t inputs = window.pick({1, 5, 16});
    const int64_t outputs = window.pick({1, 8, 19});
    const TensorType& type = activation_type(window.random());
    Network net;
    const ValueId x = net.cast(net.input(window.image(2, inputs)), activation_type(seed));
    const ValueId weights = weights_for(net, window.filter(inputs, outputs), 1, seed);
    const ValueId y = net.op_as(type, "ConvTranspose", {x, weights, bias_for(net, outputs, seed)},
                                window.attributes);
    net.output(net.cast(seed % 2 ? net.op_as(type, "Relu", {y}) : y));
    compare_exactly(net);
  }
}

TEST_CASE("Quantised transposed convolutions are exact where phases have fewer taps, or none") {
  for (uint32_t seed = 0; seed < 48; ++seed) {
    CAPTURE(seed);
    RandomWindow dice(seed, 2);
    const Dims strides{dice.pick({1, 2, 3, 4}), dice.pick({2, 4, 6})};
    const Dims filter{dice.pick({3, 8}), dice.pick({1, 3, 40}), dice.pick({1, 2, 5}),
                      dice.pick({2, 3, 8})};
    Network net;
    const ValueId x = net.cast(net.input({2, filter[0], 5, 9}), activation_type(seed));
    const ValueId y = net.op_as(
        seed % 4 ? std::optional(activation_type(seed / 2)) : std::nullopt, "ConvTranspose",
        {x, weights_for(net, filter, 1, seed), bias_for(net, filter[1], seed)},
        {{"strides", strides},
         {"dilations", Dims{dice.pick({1, 2}), dice.pick({1, 3, 4})}},
         {"pads", Dims{dice.pick({0, 2}), dice.pick({0, 1, 7}), 1, dice.pick({0, 3})}},
         {"output_padding", Dims{strides[0] - 1, dice.pick({0, 1})}}});
    net.output(y);
    compare_exactly(net);
  }
}

TEST_CASE("Padding and Relu run inside a quantised convolution of many blocks") {
  for (const Dims& sizes : {Dims{3, 32, 41, 1}, Dims{160, 150, 8, 1}, Dims{48, 48, 30, 48}}) {
    CAPTURE(concat(sizes));
    Network net;
    const ValueId x = net.cast(net.input({1, sizes[2], sizes[2], sizes[0]}), activation_types[0]);
    const ValueId padded =
        net.op_as(activation_types[0], "Pad", {x, net.list({0, 0, 1, 0, 0, 1, 1, 0})});
    const ValueId weights = weights_for(net, {sizes[1], 3, 3, sizes[0] / sizes[3]}, 0, 0);
    const ValueId y = net.op_as(activation_types[4], "ConvChannelsLast", {padded, weights},
                                {{"weight_perm", Dims{0, 3, 1, 2}}, {"group", sizes[3]}});
    net.output(net.cast(net.op_as(activation_types[4], "Relu", {y})));
    check_mentions(compare_exactly(net), "cpu:Pad+ConvChannelsLast+Relu");
  }
}

TEST_CASE("Quantised matrix products are exact, with constant and with run-time weights") {
  const std::pair<Dims, Dims> shapes[] = {{{1, 7}, {7, 1}},           {{13, 33}, {33, 41}},
                                          {{2, 3, 5, 9}, {9, 20}},    {{9}, {3, 9, 4}},
                                          {{1, 64}, {64, 70}},        {{2, 1, 5, 9}, {3, 9, 18}},
                                          {{70, 300}, {300, 90}},     {{150, 3, 3}, {150, 3, 3}},
                                          {{4, 1, 7, 5}, {3, 5, 13}}, {{2, 20, 30}, {2, 30, 49}}};
  uint32_t seed = 0;
  for (const auto& [a, b] : shapes) {
    for (int round = 0; round < 6; ++round, ++seed) {
      CAPTURE(seed);
      Network net;
      const ValueId left = net.cast(net.input(a), activation_type(seed + seed / 6));
      const ValueId right = round < 4 || a.back() > 200
                                ? weights_for(net, b, static_cast<int32_t>(b.size()) - 1, seed)
                                : net.cast(net.input(b), activation_types[seed % 5]);
      net.output(net.cast(net.op_as(quantized(TENON_INT8, 0.03F, 5), "MatMul", {left, right})));
      net.output(net.op("MatMul", {left, right}));
      compare_exactly(net);
    }
  }
}

TEST_CASE("Quantised Gemm transposes either operand") {
  for (uint32_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const int64_t trans_a = seed % 2;
    const int64_t trans_b = seed / 2 % 2;
    Network net;
    const ValueId a =
        net.cast(net.input(trans_a ? Dims{11, 5} : Dims{5, 11}), activation_type(seed));
    const ValueId b =
        weights_for(net, trans_b ? Dims{19, 11} : Dims{11, 19}, trans_b ? 0 : 1, seed);
    net.output(
        net.cast(net.op_as(activation_type(seed / 2), "Gemm", {a, b, bias_for(net, 19, seed)},
                           {{"transA", trans_a}, {"transB", trans_b}})));
    compare_exactly(net);
  }
}

// One row of 255s times columns of -255 and of 255.
Network extreme_product(int64_t depth) {
  Network net;
  const ValueId x = net.cast(net.input({1, depth}), quantized(TENON_UINT8, 1));
  const TensorType weights{TENON_INT8, {depth, 2}, {}, Quantization{{1, 1}, {127, -128}, 1}};
  net.output(net.op("MatMul", {x, net.integers(weights, {-128, 127})}));
  return net;
}

TEST_CASE("Sums of extreme values do not saturate, and those beyond 32 bits are declined") {
  for (const int64_t depth : {33'025, 33'026}) {
    const Network net = extreme_product(depth);
    const Arrays inputs{{{1, depth}, Floats(depth, 255)}};
    const auto sum = static_cast<float>(depth * 255 * 255);
    const Session session = net.session();
    CHECK(run(session, inputs)[0].items == Floats{-sum, sum});
    if (depth * 255 * 255 <= INT32_MAX) {
      compare_with_reference(net, inputs, 0);
    } else {
      check_mentions(Explanation(session).reasons, "might overflow 32 bits");
    }
  }
}

TEST_CASE("A bias at the limits of 32 bits, or beyond them, does not wrap") {
  for (const int64_t groups : {1, 18}) {
    for (const int64_t factor : {1, 3}) {
      Network net;
      const ValueId x = net.cast(net.input({1, 18, 5, 5}), quantized(TENON_UINT8, 0x1p-7F, 99));
      const ValueId weights =
          net.integers({TENON_INT8, {18, 18 / groups, 3, 3}, {}, Quantization{{0x1p-27F}}});
      const ValueId bias =
          net.integers({TENON_INT64, {18}, {}, Quantization{{0x1p-34F}}},
                       {factor * INT32_MAX, factor * INT32_MIN, 7, INT32_MAX - 900});
      net.output(net.op("Conv", {x, weights, bias}, {{"group", groups}}));
      net.output(net.cast(
          net.op_as(activation_types[5], "Conv", {x, weights, bias}, {{"group", groups}})));
      if (groups == 1) net.output(net.op("ConvTranspose", {x, weights, bias}));
      compare_exactly(net);
    }
  }
}

TEST_CASE("Quantised pools and means are exact") {
  for (uint32_t seed = 0; seed < 90; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 3);
    const bool averages = seed % 2 != 0;
    window.attributes.push_back({"ceil_mode", window.pick({0, 1})});
    if (averages) window.attributes.push_back({"count_include_pad", window.pick({0, 1})});
    const TensorType& type = activation_type(window.random());
    const TensorType& result = averages ? activation_type(window.random()) : type;
    const Dims dims = window.image(window.pick({1, 2}), window.pick({1, 3, 16, 21, 40}));
    Network net;
    const ValueId x = net.cast(net.input(dims), type);
    net.output(
        net.cast(net.op_as(result, averages ? "AveragePool" : "MaxPool", {x}, window.attributes)));
    const ValueId other = net.cast(net.input(dims), type);
    net.output(net.cast(net.op_as(activation_type(window.random()), "ReduceMean",
                                  {other, net.list(seed % 3 ? Dims{seed % 3} : Dims{-2, -1})})));
    compare_exactly(net);
  }
}

TEST_CASE("Quantised binary operators broadcast either operand, and are exact") {
  const std::pair<Dims, Dims> shapes[] = {
      {{3, 19}, {3, 19}}, {{2, 5, 7}, {7}}, {{2, 5, 9}, {5, 1}},      {{4, 1, 3}, {1, 6, 1}},
      {{}, {5000}},       {{}, {}},         {{3, 40, 70}, {3, 1, 70}}};
  size_t seed = 0;
  for (const char* name : {"Add", "Sub", "Mul", "Div", "Min", "Max"}) {
    for (const auto& [a, b] : shapes) {
      CAPTURE(concat(name, a, b));
      Network net;
      const ValueId left = net.cast(net.input(a), activation_type(seed));
      const ValueId right = net.cast(net.input(b), activation_type(seed / 2));
      const TensorType& type = activation_type(++seed / 3);
      net.output(net.cast(net.op_as(type, name, {left, right})));
      net.output(net.cast(net.op_as(type, "Relu", {net.op_as(type, name, {right, left})})));
      check_mentions(compare_exactly(net), concat(name, "+Relu"));
    }
  }
}

TEST_CASE("Scales so small that products underflow are still exact") {
  Network net;
  const TensorType tiny = quantized(TENON_UINT8, 3e-35F, 7);
  const ValueId x = net.cast(net.input({70}), activation_types[1]);
  const ValueId small = net.op_as(tiny, "Mul", {x, net.number(4e-33F)});
  net.output(net.cast(net.op_as(tiny, "Relu", {net.op_as(tiny, "Mul", {small, x})})));
  net.output(net.cast(net.op_as(tiny, "Mul", {small, small})));
  net.output(net.cast(net.op_as(tiny, "Add", {small, x})));
  compare_exactly(net);
}

TEST_CASE("Quantising rounds halves to even, saturates, and takes NaN to the zero point") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Network net;
  const ValueId x = net.input({11});
  net.output(net.cast(net.cast(x, quantized(TENON_INT8, 2, 3))));
  net.output(
      net.cast(net.cast(net.cast(x, quantized(TENON_UINT16, 0.5F, 9)), activation_types[1])));
  const Arrays inputs{
      {{11}, {1, 3, 5, -1, -3, 1e30F, -1e30F, infinity, -infinity, std::nanf(""), 2.9F}}};
  compare_with_reference(net, inputs, 0);
  CHECK(run(on_cpu(net), inputs)[0].items == Floats{0, 4, 4, 0, -4, 248, -262, 248, -262, 0, 2});
}

TEST_CASE("Quantised unary operators are exact for every byte") {
  for (const tenon_element element : {TENON_INT8, TENON_UINT8}) {
    Network net;
    const ValueId x =
        net.cast(net.input({256}), quantized(element, 0.04F, element == TENON_INT8 ? 0 : 128));
    for (const char* name : {"Relu", "LeakyRelu", "Sqrt", "Reciprocal", "Abs", "Neg", "Erf", "Exp",
                             "Gelu", "HardSigmoid", "HardSwish", "Log", "Sigmoid", "Tanh"})
      for (const TensorType& type : {activation_types[0], activation_types[4]})
        net.output(net.cast(net.op_as(type, name, {x})));
    net.output(net.cast(net.op_as(activation_types[1], "Gelu", {x}, {{"approximate", "tanh"}})));
    Arrays inputs = net.inputs();
    for (int i = 0; i < 256; ++i) inputs[0].items[i] = static_cast<float>(i - 128) * 0.04F;
    compare_with_reference(net, inputs, 0);
  }
}

TEST_CASE("Quantised tensors are moved, and requantised on the way if their types differ") {
  for (const size_t index : {0, 4, 5}) {
    const TensorType& type = activation_types[index];
    const TensorType& result = activation_types[index == 4 ? 2 : index];
    Network net;
    const ValueId x = net.cast(net.input({3, 17, 5, 20}), type);
    const auto show = [&](const TensorType& as, const char* name, std::vector<ValueId> inputs,
                          Attributes attributes = {}) {
      net.output(net.cast(net.op_as(as, name, std::move(inputs), std::move(attributes))));
    };
    show(result, "Transpose", {x}, {{"perm", Dims{0, 2, 3, 1}}});
    show(result, "Concat", {x, net.op_as(result, "Neg", {x})}, {{"axis", 1}});
    show(result, "Slice", {x, net.list({1}), net.list({9}), net.list({1})});
    show(type, "Pad", {x, net.list({1, 0, 2, 0, 0, 0, 1, 3})});
    show(type, "Pad", {x, net.list({0, 0, 0, 1, 0, 2, 0, 0}), net.number(-0.3F)});
    show(type, "Gather", {x, net.list({4, -1, 4})}, {{"axis", 1}});
    compare_exactly(net);
  }
}

}  // namespace
}  // namespace tenon::test
