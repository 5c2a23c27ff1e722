// Convolutions and pools that run as one kernel, a few lines at a time.
#include "plugins/compare.hpp"
#include "plugins/random_window.hpp"

namespace tenon::test {
namespace {

size_t count_of(const std::string& part, const std::string& text) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST_CASE("An inverted residual block is one kernel, and its wide tensors take no memory") {
  Network net;
  const ValueId x = net.conv(net.input({2, 1, 41, 60}), 5, 1);
  const ValueId wide = net.op("Relu", {net.conv(x, 100, 1)});
  const ValueId filtered = net.op("HardSwish", {net.conv(wide, 100, 3, 100)});
  net.output(net.op("Add", {net.conv(filtered, 5, 1), x}));
  check_mentions(compare_with_reference(net),
                 "ConvChannelsLast+Relu+ConvChannelsLast+HardSwish+ConvChannelsLast+Add");
  const Session session = net.session({}, make_runtime(1));
  CHECK(Explanation(session).arena_bytes < size_t{2} * 41 * 60 * 100 * sizeof(float));
}

// Dynamic shapes are chained at any size.
TEST_CASE("A chain takes any geometry in its second layer, and any in its first") {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 2);
    const int64_t channels = window.pick({3, 8, 20});
    const Dims image = window.image(window.pick({1, 2}), channels);
    const Dims ones(image.size() - 2, 1);
    Network net;
    const auto pointwise = [&](ValueId x) {
      Dims filter{channels, channels};
      filter.insert(filter.end(), ones.begin(), ones.end());
      return net.op("PRelu", {net.op("Conv", {x, net.weights(filter)}),
                              net.weights(Dims(filter.begin() + 1, filter.end()))});
    };
    ValueId x = net.input(image, TENON_FLOAT32, image.size() == 4 ? Dims{2, 3} : Dims{2});
    if (seed % 2 == 0) x = pointwise(x);
    const int64_t groups = window.pick({1, channels, channels});
    window.attributes.push_back({"group", groups});
    x = net.op("Conv", {x, net.weights(window.filter(channels, channels / groups))},
               window.attributes);
    net.output(pointwise(x));
    const std::string steps = compare_with_reference(net);
    if (groups > 1) CHECK(count_of("cpu:", steps) == 1);
  }
}

TEST_CASE("A chain reads a gate or a Concat, and ends in a pool") {
  Network net;
  const ValueId a = net.conv(net.input({2, 1, 24, 25}), 150, 1);
  const ValueId b = net.op("Tanh", {net.conv(net.input({2, 1, 24, 25}), 21, 1)});
  const ValueId gate = net.op("Sigmoid", {net.op("GlobalAveragePool", {a})});
  net.output(net.conv(net.op("Mul", {gate, a}), 4, 1));
  const ValueId joined = net.op("Concat", {b, a, b}, {{"axis", 1}});
  net.output(net.conv(joined, 3, 1));
  for (const char* pool : {"MaxPool", "AveragePool"})
    net.output(net.op(pool, {net.conv(b, 170, 1)},
                      {{"kernel_shape", Dims{3, 3}},
                       {"strides", Dims{2, 2}},
                       {"pads", Dims{1, 1, 1, 1}},
                       {"ceil_mode", 1}}));
  const std::string steps = compare_with_reference(net);
  for (const char* chain :
       {"Mul+ConvChannelsLast", "Concat+ConvChannelsLast", "ConvChannelsLast+MaxPoolChannelsLast",
        "ConvChannelsLast+AveragePoolChannelsLast"})
    check_mentions(steps, chain);
}

TEST_CASE("A chain's residual may turn out to broadcast") {
  Network net;
  const ValueId x = net.input({2, 16, 1, 1}, TENON_FLOAT32, {2, 3});
  const ValueId y = net.conv(net.op("Relu", {net.conv(x, 16, 1)}), 16, 1);
  const ValueId residual = net.conv(net.input({2, 1, 9, 8}, TENON_FLOAT32, {2, 3}), 16, 1);
  net.output(net.op("Add", {y, residual}));
  check_mentions(compare_with_reference(net), "Relu+ConvChannelsLast+Add");
}

TEST_CASE("A chain with 8-bit weights rounds alike however few lines each thread has") {
  Network net;
  ValueId x = net.input({1, 256, 4}, TENON_FLOAT32, {2});
  for (int layer = 0; layer < 2; ++layer)
    x = net.op("Conv", {x, net.integers({TENON_INT8, {256, 256, 1}, {}, Quantization{{0.0007F}}})});
  net.output(x);
  check_mentions(compare_with_reference(net), "ConvChannelsLast+ConvChannelsLast");
}

TEST_CASE("A PRelu is fused with the slopes of each group and each block of channels") {
  for (const auto& [side, groups] : {std::pair(3, 1), {1, 1}, {1, 2}, {3, 20}}) {
    Network net;
    const int64_t outputs = side == 1 ? 440 : 40;
    const ValueId y = net.conv(net.input({1, 20, 13, 14}), outputs, side, groups);
    net.output(net.op("PRelu", {y, net.weights({outputs, 1, 1})}));
    check_mentions(compare_with_reference(net), "ConvChannelsLast+PRelu");
  }
}

}  // namespace
}  // namespace tenon::test
