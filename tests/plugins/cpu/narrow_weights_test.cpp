// Weight-only quantisation: float activations with 4- or 8-bit weights.
#include "plugins/compare.hpp"
#include "plugins/random_window.hpp"

namespace tenon::test {
namespace {

constexpr tenon_element weight_elements[] = {TENON_INT8, TENON_UINT8, TENON_INT4, TENON_UINT4};

// Quantised per tensor if `axis` is negative.
ValueId quantized_weights(Network& net, tenon_element element, const Dims& dims, int32_t axis,
                          int64_t block = 0) {
  int64_t count = axis < 0 ? 1 : dims[axis];
  if (block > 0) count = element_count(dims) / count * ((count + block - 1) / block);
  const int32_t levels = 1 << tenon_element_bits(element);
  const int32_t lowest = element == TENON_INT8 || element == TENON_INT4 ? -levels / 2 : 0;
  Quantization parameters{.axis = std::max(axis, 0), .block_size = block};
  for (int32_t i = 0; i < count; ++i) {
    parameters.scales.push_back(0.01F * static_cast<float>(1 + i % 11));
    parameters.zero_points.push_back(lowest + (i * 37 + 5) % levels);
  }
  return net.integers({element, dims, {}, parameters});
}

TEST_CASE("Gemm and MatMul accept weights that are quantised by tensor, axis or block") {
  for (const tenon_element element : weight_elements) {
    for (const int64_t rows : {1, 2, 7, 80}) {
      CAPTURE(concat(element, " ", rows));
      Network net;
      const ValueId x = net.input({rows, 75});
      const ValueId residual = net.input({rows, 41});
      for (const auto& [axis, block] : {std::pair(-1, 0), {0, 0}, {1, 32}, {1, 15}}) {
        const ValueId product = net.op(
            "Gemm", {x, quantized_weights(net, element, {41, 75}, axis, block), net.weights({41})},
            {{"transB", 1}});
        net.output(net.op("Relu", {net.op("Add", {product, residual})}));
      }
      net.output(net.op("Gemm",
                        {net.input({rows, 78}), quantized_weights(net, element, {41, 78}, 1, 32)},
                        {{"transB", 1}}));
      net.output(net.op("MatMul", {x, quantized_weights(net, element, {75, 9}, 1)}));
      net.output(net.op("MatMul", {x, quantized_weights(net, element, {3, 75, 17}, 1, 16)}));
      check_mentions(compare_with_reference(net), "cpu:Gemm+Add+Relu");
    }
  }
}

TEST_CASE("Convolutions of each kind accept quantised weights") {
  for (uint32_t seed = 0; seed < 48; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 2);
    const tenon_element element = weight_elements[seed % 4];
    const bool is_transposed = seed % 3 == 0;
    const bool is_depthwise = seed % 3 == 1;
    const int64_t groups = is_depthwise ? window.pick({3, 16, 37}) : is_transposed ? 1 : 2;
    const int64_t inputs = is_depthwise ? 1 : window.pick({1, 5, 20});
    const int64_t outputs = groups * (is_depthwise ? 1 : window.pick({1, 8, 19}));
    window.attributes.push_back({"group", groups});
    Network net;
    const ValueId x = net.input(window.image(2, groups * inputs));
    const ValueId weights = is_transposed
                                ? quantized_weights(net, element, window.filter(inputs, outputs), 1)
                                : quantized_weights(net, element, window.filter(outputs, inputs),
                                                    inputs == 20 ? 1 : 0, inputs == 20 ? 16 : 0);
    net.output(net.op(is_transposed ? "ConvTranspose" : "Conv",
                      {x, weights, net.weights({outputs})}, window.attributes));
    compare_with_reference(net);
  }
}

// The bits of small numbers of both signs, of zero, and of subnormal float16 numbers.
ValueId half_weights(Network& net, tenon_element element, const Dims& dims) {
  const Dims bits = element == TENON_FLOAT16
                        ? Dims{0x3555, 0xB801, 0x2C7F, 0, 0x0203, 0x83FF, 0x3A10}
                        : Dims{0x3EAA, 0xBF01, 0x3D8F, 0, 0x3803, 0xB87F, 0x3F42};
  return net.op("Cast", {net.integers({element, dims}, bits)}, {{"to", 1}});
}

TEST_CASE("16-bit weights are packed as they are, with their Cast fused") {
  for (const tenon_element element : {TENON_FLOAT16, TENON_BFLOAT16}) {
    for (const int64_t rows : {1, 2, 9}) {
      CAPTURE(concat(element, " ", rows));
      Network net;
      const ValueId product =
          net.op("MatMul", {net.input({rows, 130}), half_weights(net, element, {130, 127})});
      net.output(net.op("Mul", {product, net.weights({127})}));
      CHECK(compare_with_reference(net) == "cpu:Cast+MatMul+Mul");
      CHECK(Explanation(on_cpu(net)).packed_bytes < size_t{130} * 128 * 21 / 10);
    }
    Network net;
    net.output(
        net.op("Conv", {net.input({1, 40, 18, 20}), half_weights(net, element, {47, 40, 3, 3})}));
    net.output(net.op("Gemm", {net.input({3, 131}), half_weights(net, element, {127, 131})},
                      {{"transB", 1}}));
    check_mentions(compare_with_reference(net), "Cast+ConvChannelsLast");
  }
}

TEST_CASE("The Cast of 16-bit weights that two layers share is folded") {
  Network net;
  const ValueId weights = half_weights(net, TENON_FLOAT16, {130, 127});
  for (const int64_t rows : {1, 5}) net.output(net.op("MatMul", {net.input({rows, 130}), weights}));
  CHECK(compare_with_reference(net) == "cpu:MatMul cpu:MatMul");
}

TEST_CASE("Packed weights stay at 4 or 8 bits") {
  const auto packed_bytes = [](tenon_element element, int64_t block, bool quantises_input) {
    Network net;
    ValueId x = net.input({8, 512});
    if (quantises_input) x = net.cast(x, quantized(TENON_INT8, 0.01F));
    net.output(net.op("Gemm",
                      {x, quantized_weights(net, element, {256, 512}, block > 0 ? 1 : 0, block)},
                      {{"transB", 1}}));
    return Explanation(on_cpu(net)).packed_bytes;
  };
  constexpr size_t count = size_t{256} * 512;
  CHECK(packed_bytes(TENON_INT8, 0, true) == count + 256 * sizeof(int32_t));  // And column sums.
  CHECK(packed_bytes(TENON_INT8, 0, false) < count * 21 / 20);
  // Each block of 32 has 16 bytes of weights, and 5 bytes of scale and zero point.
  CHECK(packed_bytes(TENON_UINT4, 32, false) < count / 32 * 22);
}

TEST_CASE("Gather dequantises only the rows that it picks") {
  for (const tenon_element element : weight_elements) {
    Network net;
    const ValueId indices = net.input({2, 5}, TENON_INT64);
    for (const auto& [axis, block] : {std::pair(-1, 0), {0, 0}, {1, 0}, {1, 8}})
      net.output(
          net.op("Gather", {quantized_weights(net, element, {128, 21}, axis, block), indices}));
    compare_exactly(net);
  }
}

}  // namespace
}  // namespace tenon::test
