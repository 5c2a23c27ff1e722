// The kernels of language models: block-quantised products, causal attention and its cache.
#include <cmath>
#include <random>

#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

struct PackedFormat {
  const char* name;
  int64_t length;
  int64_t bytes;
  Dims halves;  // Where its float16 fields are.
};

std::vector<PackedFormat> packed_formats() {
  return {{"gguf:q4_0", 32, 18, {0}},      {"gguf:q4_1", 32, 20, {0, 2}},
          {"gguf:q5_0", 32, 22, {0}},      {"gguf:q5_1", 32, 24, {0, 2}},
          {"gguf:q8_0", 32, 34, {0}},      {"gguf:q4_k", 256, 144, {0, 2}},
          {"gguf:q5_k", 256, 176, {0, 2}}, {"gguf:q6_k", 256, 210, {208}}};
}

// Random bytes, except that each float16 has a moderate exponent.
ValueId packed_rows(Network& net, const PackedFormat& format, int64_t rows, int64_t depth) {
  const int64_t row_bytes = depth / format.length * format.bytes;
  std::minstd_rand random(rows);
  Dims bytes(rows * row_bytes);
  for (int64_t& byte : bytes) byte = static_cast<int64_t>(random() % 256);
  for (int64_t record = 0; record < std::ssize(bytes); record += format.bytes)
    for (const int64_t half : format.halves)
      bytes[record + half + 1] = (bytes[record + half + 1] & 0x87) | 0x20;
  return net.integers({TENON_UINT8, {rows, row_bytes}}, bytes);
}

// Makes each block of 32 a multiple of integers whose largest magnitude is 127, so that rounding it
// to int8 loses nothing.
Arrays with_exact_blocks(Arrays inputs) {
  Floats& items = inputs[0].items;
  for (size_t i = 0; i < items.size(); ++i) {
    const float code = i % 32 == i / 32 % 32 ? -127 : std::round(items[i] * 127);
    items[i] = code * static_cast<float>(1 + i / 32 % 5) / 256;
  }
  return inputs;
}

TEST_CASE("MatMulNBits and DequantizeRows read each GGUF format as reference does") {
  for (const PackedFormat& format : packed_formats()) {
    for (const int64_t rows : {1, 11, 131}) {
      CAPTURE(concat(format.name, " ", rows));
      Network net;
      const ValueId x = net.input({1, rows, 512});
      const Attributes attributes{{"format", format.name}, {"K", 512}};
      const ValueId product = net.own_op(
          "MatMulNBits", {x, packed_rows(net, format, 41, 512), net.weights({41})}, attributes)[0];
      net.output(net.op("Add", {product, net.input({1, rows, 41})}));
      CHECK(compare_with_reference(net, with_exact_blocks(net.inputs())) == "cpu:MatMulNBits+Add");
    }
    Network net;
    const ValueId ids = net.op("Cast", {net.input({2, 3}, TENON_INT8)}, {{"to", TENON_INT64}});
    const ValueId bytes = net.op("Gather", {packed_rows(net, format, 128, 256), ids});
    net.outputs(net.own_op("DequantizeRows", {bytes}, {{"format", format.name}, {"K", 256}}));
    check_mentions(compare_exactly(net), "cpu:DequantizeRows");
  }
}

ValueId blockwise_weights(Network& net, tenon_element element, int64_t block, bool is_symmetric,
                          float step) {
  const int32_t levels = 1 << tenon_element_bits(element);
  const int32_t lowest = element == TENON_INT8 || element == TENON_INT4 ? -levels / 2 : 0;
  Quantization parameters{.axis = 1, .block_size = block};
  for (int32_t i = 0; i < 192 / block * 70; ++i) {
    parameters.scales.push_back(step * static_cast<float>(i % 11 - 3));
    parameters.zero_points.push_back(lowest + (is_symmetric ? levels / 2 : (i * 37 + 5) % levels));
  }
  return net.integers({element, {70, 192}, {}, parameters});
}

TEST_CASE("MatMulNBits takes blockwise types, and leaves other blocks to Gemm") {
  for (const tenon_element element : {TENON_INT8, TENON_UINT8, TENON_INT4, TENON_UINT4}) {
    for (const int64_t block : {16, 32, 64}) {
      CAPTURE(concat(element, " ", block));
      Network net;
      const ValueId x = net.input({9, 192});
      for (const auto& [is_symmetric, step] :
           {std::pair(true, 0x1p-6F), {true, 0x1p-16F}, {true, 0.01F}, {false, 0.01F}})
        net.outputs(net.own_op("MatMulNBits",
                               {x, blockwise_weights(net, element, block, is_symmetric, step)}));
      check_mentions(compare_with_reference(net, with_exact_blocks(net.inputs())),
                     block == 16 ? "cpu:Gemm" : "cpu:MatMulNBits");
    }
  }
}

TEST_CASE("MatMulNBits rounds activations by under half a step, and a NaN spoils only its row") {
  Network net;
  net.outputs(net.own_op(
      "MatMulNBits", {net.input({10, 192}), blockwise_weights(net, TENON_UINT4, 32, true, 0.01F)}));
  Arrays inputs = net.inputs();
  compare_with_reference(net, inputs, 1.F / 254);
  inputs[0].items[2 * 192 + 40] = NAN;
  std::fill_n(inputs[0].items.begin(), 192, 0.F);
  for (const Target& target : targets()) {
    const Floats found = run(net.session({}, target.runtime), inputs)[0].items;
    for (size_t i = 0; i < found.size(); ++i) CHECK(std::isnan(found[i]) == (i / 70 == 2));
    CHECK(found[69] == 0);
  }
}

ValueId recent_attention(const Network& net, std::vector<ValueId> inputs, Attributes attributes) {
  return net.node({.op = "Attention",
                   .inputs = std::move(inputs),
                   .attributes = std::move(attributes),
                   .version = 29});
}

TEST_CASE("Attention reads the valid part of a cache, in each of its forms") {
  const std::vector<Attributes> options{
      {{"is_causal", 1}},
      {{"is_causal", 1}, {"left_window_size", 150}, {"softcap", 0.7F}, {"scale", 0.9F}},
      {{"left_window_size", 3}, {"right_window_size", 2}},
      {}};
  for (const int64_t size : {6, 16, 80}) {
    for (const int64_t count : {1, 2, 7, 40}) {
      CAPTURE(concat(size, " ", count));
      Network net;
      const Attributes swap{{"perm", Dims{0, 2, 1, 3}}};
      const ValueId k = net.op("Cast", {net.input({3, 2, 300, size})}, {{"to", TENON_FLOAT16}});
      const ValueId v = net.op("Cast", {net.input({3, 2, 300, size})}, {{"to", TENON_FLOAT16}});
      const ValueId wide = net.input({3, 2, 300, size});
      // The last sample has fewer keys than queries, so that some queries see none.
      const ValueId lengths = net.list({300, 171, count / 2});
      for (const Attributes& attributes : options) {
        const ValueId q = net.input({3, count, 6, size});
        const ValueId y = recent_attention(
            net, {net.op("Transpose", {q}, swap), net.cast(k), net.cast(v), {}, {}, {}, lengths},
            attributes);
        net.output(net.op("Transpose", {y}, swap));
      }
      net.output(recent_attention(
          net, {net.input({3, 2, count, size}), wide, wide, {}, {}, {}, lengths}, options[1]));
      // With one position, the Transposes move nothing and become Reshapes.
      check_mentions(
          compare_with_reference(net),
          count == 1 ? "cpu:Cast+Cast+Attention" : "cpu:Cast+Cast+Transpose+Attention+Transpose");
    }
  }
}

TEST_CASE("Causal attention takes heads that lie side by side, and values of another size") {
  for (const int64_t count : {1, 70}) {
    Network net;
    net.output(net.op("Attention",
                      {net.input({2, count, 128}), net.input({2, 75, 32}), net.input({2, 75, 48})},
                      {{"is_causal", 1}, {"q_num_heads", 4}, {"kv_num_heads", 1}}));
    CHECK(compare_with_reference(net) == "cpu:Attention");
  }
}

TEST_CASE("Attention averages values whose sum would overflow") {
  for (const int64_t count : {1, 40}) {
    Network net;
    const ValueId values = net.op("Add", {net.input({1, 1, 40, 16}), net.number(3e38F)});
    net.output(recent_attention(net,
                                {net.input({1, 2, count, 16}),
                                 net.input({1, 1, 40, 16}),
                                 values,
                                 {},
                                 {},
                                 {},
                                 net.list({40})},
                                {}));
    check_mentions(compare_with_reference(net), "cpu:Attention");
  }
}

TEST_CASE("RotaryEmbedding agrees with its decomposition") {
  for (const int interleaved : {0, 1}) {
    Network net;
    const Attributes part{{"interleaved", interleaved}, {"rotary_embedding_dim", 6}};
    const ValueId ids = net.integers({TENON_INT64, {1, 5}}, {3, 0, 8, -1, 2});
    net.output(net.op("RotaryEmbedding",
                      {net.input({2, 3, 5, 10}), net.weights({9, 3}), net.weights({9, 3}), ids},
                      part));
    net.output(net.op("RotaryEmbedding",
                      {net.input({2, 5, 60}), net.input({2, 5, 10}), net.input({2, 5, 10})},
                      {{"interleaved", interleaved}, {"num_heads", 3}}));
    CHECK(compare_with_reference(net) == "cpu:RotaryEmbedding cpu:RotaryEmbedding");
  }
}

TEST_CASE("A position outside a rotary table or a cache is an error") {
  Network rotary;
  const ValueId table = rotary.weights({4, 1});
  rotary.output(rotary.op("RotaryEmbedding", {rotary.input({1, 1, 1, 2}), table, table,
                                              rotary.integers({TENON_INT64, {1, 1}}, {4})}));
  check_mentions(run_error(on_cpu(rotary), rotary.inputs()), "position 4 is outside a table of 4");

  for (const int64_t start : {5, 6, -1}) {
    Network net;
    net.output(net.op("TensorScatter", {net.op("Neg", {net.input({2, 3, 7, 4})}),
                                        net.input({2, 3, 2, 4}), net.list({1, start})}));
    if (start == 5) {
      check_mentions(compare_exactly(net), "cpu:TensorScatter");
    } else {
      check_mentions(run_error(on_cpu(net), net.inputs()), "outside an axis of 7");
    }
  }
}

}  // namespace
}  // namespace tenon::test
