#include "plugins/compare.hpp"
#include "plugins/random_window.hpp"

namespace tenon::test {
namespace {

tenon_element byte_type(uint32_t bit) { return bit % 2 ? TENON_INT8 : TENON_UINT8; }

// Absent, per tensor or per channel, depending on the seed.
ValueId zero_points(Network& net, tenon_element element, int64_t channels, uint32_t seed) {
  if (seed % 3 == 0) return {};
  return net.integers({element, seed % 3 == 1 ? Dims{} : Dims{channels}});
}

TEST_CASE("MatMulInteger is exact for any signs and zero points") {
  const std::pair<Dims, Dims> shapes[] = {
      {{1, 7}, {7, 1}}, {{2, 13, 33}, {33, 41}}, {{2, 1, 5, 9}, {3, 9, 18}}, {{4, 0}, {0, 3}}};
  for (const auto& [a, b] : shapes) {
    for (uint32_t seed = 0; seed < 12; ++seed) {
      CAPTURE(concat(a, b, seed));
      Network net;
      const tenon_element right = byte_type(seed / 2);
      net.output(net.op("MatMulInteger", {net.input(a, byte_type(seed)),
                                          seed < 8 ? net.integers({right, b}) : net.input(b, right),
                                          seed % 5 ? net.input({}, byte_type(seed)) : ValueId(),
                                          zero_points(net, right, b.back(), seed)}));
      compare_exactly(net);
    }
  }
}

// 7-bit weights use the u8 x s8 instructions. Without VNNI, two weights of 65 would saturate them.
TEST_CASE("Products with weights of 7 bits are exact, also at the ends of both ranges") {
  for (const Dims& items :
       {Dims{64}, Dims{-64}, Dims{65}, Dims{-65}, Dims{3, -64, 17, 0, 64, -9, 41}}) {
    for (const int64_t depth : {1, 6, 35, 200}) {
      for (const tenon_element left : {TENON_INT8, TENON_UINT8}) {
        CAPTURE(concat(items, depth, left));
        Network net;
        net.output(net.op("MatMulInteger",
                          {net.input({23, depth}, left),
                           net.integers({TENON_INT8, {depth, 41}}, items), net.input({}, left)}));
        net.output(
            net.op("ConvInteger",
                   {net.input({1, depth, 5, 6}, left),
                    net.integers({TENON_INT8, {9, depth, 2, 3}}, items), net.input({}, left)},
                   {{"pads", Dims(4, 1)}}));
        Arrays inputs = net.inputs();
        std::fill_n(inputs[0].items.begin(), depth, left == TENON_INT8 ? 127 : 255);
        compare_with_reference(net, inputs, 0);
      }
    }
  }
}

TEST_CASE("ConvInteger of any geometry is exact") {
  for (uint32_t seed = 0; seed < 36; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 3);
    const int64_t groups = window.pick({1, 1, 3});
    const int64_t inputs = window.pick({1, 3, 8});
    const int64_t outputs = groups * window.pick({1, 7, 17});
    window.attributes.push_back({"group", groups});
    const tenon_element right = byte_type(seed / 2);
    Network net;
    net.output(net.op("ConvInteger",
                      {net.input(window.image(2, groups * inputs), byte_type(seed)),
                       net.integers({right, window.filter(outputs, inputs)}),
                       net.input({}, byte_type(seed)), zero_points(net, right, outputs, seed)},
                      window.attributes));
    compare_exactly(net);
  }
}

TEST_CASE("DynamicQuantizeLinear covers any range of numbers") {
  for (const int64_t size : {0, 3, 20'001}) {
    for (const auto& [scale, shift] :
         {std::pair(1.F, 0.F), {0.F, 0.F}, {1e9F, 2e9F}, {1.F, -3.F}}) {
      Network net;
      net.outputs(net.op_with_outputs(3, "DynamicQuantizeLinear", {net.input({size})}));
      Arrays inputs = net.inputs();
      for (float& item : inputs[0].items) item = item * scale + shift;
      compare_with_reference(net, inputs, 0);
    }
  }
}

TEST_CASE("A dynamically quantised layer fuses its scales, bias, residual and activation") {
  for (const Dims& scales : {Dims{}, Dims{37}}) {
    Network net;
    const ValueId x = net.input({2, 9, 37});
    const std::vector<ValueId> parts = net.op_with_outputs(3, "DynamicQuantizeLinear", {x});
    const ValueId sums =
        net.op("MatMulInteger", {parts[0], net.integers({TENON_INT8, {37, 37}}), parts[2],
                                 net.integers({TENON_INT8, scales}, {0})});
    const ValueId scaled =
        net.op("Mul", {net.cast(sums), net.op("Mul", {parts[1], net.weights(scales)})});
    net.output(net.op("Relu", {net.op("Add", {net.op("Add", {net.weights({37}), scaled}), x})}));
    check_mentions(compare_exactly(net), "cpu:MatMulInteger+Cast+Mul+Add+Add+Relu");
  }
}

}  // namespace
}  // namespace tenon::test
