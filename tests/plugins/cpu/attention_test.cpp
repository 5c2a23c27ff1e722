// Transformer kernels: attention, strided MatMul, LayerNormalization, Gather and Where.
#include <algorithm>
#include <cmath>

#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

TEST_CASE("MatMul reads a cache of keys and values through its transposes and scalars") {
  for (const int64_t queries : {1, 3, 9}) {
    for (const int64_t length : {1, 7, 150}) {
      CAPTURE(concat(queries, " ", length));
      Network net;
      const auto transposed = [&](const Dims& dims, const Dims& perm) {
        return net.op("Transpose", {net.input(dims)}, {{"perm", perm}});
      };
      const ValueId q =
          net.op("Mul", {net.input({1}), transposed({2, queries, 3, 44}, {0, 2, 1, 3})});
      const ValueId k =
          net.op("Div", {transposed({length, 2, 3, 44}, {1, 2, 3, 0}), net.number(3)});
      const ValueId weights = net.op("Softmax", {net.op("MatMul", {q, k})});
      net.output(net.op("MatMul", {weights, transposed({length, 2, 3, 44}, {1, 2, 0, 3})}));
      const std::string steps = compare_with_reference(net);
      // With a size of 1, a Transpose becomes a Reshape and is not fused.
      if (queries > 1 && length > 1) CHECK_MESSAGE(std::ranges::count(steps, ' ') == 0, steps);
    }
  }
}

TEST_CASE("Attention is one kernel, with any mask and any broadcasting") {
  struct Shapes {
    Dims queries, keys, values, mask;
  };
  const Shapes all[] = {
      {{2, 3, 50, 20}, {2, 3, 20, 37}, {2, 3, 37, 24}, {2, 1, 1, 37}},
      {{1, 2, 31, 8}, {1, 1, 8, 600}, {1, 1, 600, 3}, {31, 600}},
      {{4, 1, 16}, {4, 16, 9}, {4, 9, 70}, {4, 1, 1}},
      {{1, 5}, {5, 1}, {2, 7, 4}, {3, 1, 6, 7}},
      {{3, 6, 1}, {1, 5}, {5, 1}, {}},
      {{2, 6, 4}, {2, 4, 0}, {2, 0, 3}, {6, 0}},
  };
  for (const auto& [queries, keys, values, mask] : all) {
    CAPTURE(concat(queries, keys, values, mask));
    Network net;
    const ValueId product = net.op("MatMul", {net.input(queries), net.input(keys)});
    const ValueId scores =
        net.op("Add", {net.input(mask), net.op("Div", {product, net.number(2)})});
    net.output(net.op("MatMul", {net.op("Softmax", {scores}), net.input(values)}));
    const std::string steps = compare_with_reference(net);
    if (keys.back() > 0) CHECK(steps == "cpu:MatMul+Div+Add+Softmax+MatMul");
  }
}

TEST_CASE("A query that may see no key gives NaN, or zeros if the model asks for them") {
  for (const bool zeroes_nan : {false, true}) {
    for (const int64_t queries : {2, 9}) {
      Network net;
      const ValueId mask = net.input({queries, 11});
      const ValueId product = net.op("MatMul", {net.input({queries, 4}), net.input({4, 11})});
      ValueId weights = net.op("Softmax", {net.op("Add", {product, mask})});
      if (zeroes_nan)
        weights = net.op("Where", {net.op("IsNaN", {weights}), net.number(0), weights});
      net.output(net.op("MatMul", {weights, net.input({11, 5})}));
      Arrays inputs = net.inputs();
      std::fill_n(inputs[0].items.begin(), 11 + 4, -INFINITY);
      CHECK(compare_with_reference(net, inputs).find(' ') == std::string::npos);
    }
  }
}

TEST_CASE("Attention is not fused if its softmax has another consumer") {
  Network net;
  const ValueId weights =
      net.op("Softmax", {net.op("MatMul", {net.input({7, 4}), net.input({4, 9})})});
  net.output(net.op("MatMul", {weights, net.input({9, 5})}));
  net.output(weights);
  CHECK(compare_with_reference(net) == "cpu:MatMul cpu:Softmax cpu:MatMul");
}

TEST_CASE("Transposes of any two sizes are exact") {
  for (const int64_t rows : {2, 3, 4, 7, 45})
    for (const int64_t columns : {2, 3, 5, 8, 70}) {
      Network net;
      net.output(net.op("Transpose", {net.input({2, rows, columns})}, {{"perm", Dims{0, 2, 1}}}));
      compare_exactly(net);
    }
}

TEST_CASE("A step of decoding makes no copy of its cache") {
  Network net;
  const ValueId keys =
      net.op("Transpose", {net.input({500, 1, 4, 64})}, {{"perm", Dims{1, 2, 3, 0}}});
  net.output(net.op("MatMul", {net.input({1, 4, 1, 64}), keys}));
  CHECK(Explanation(net.session()).arena_bytes < sizeof(float) * 500 * 64);
}

TEST_CASE("MatMul takes any transpose of either operand") {
  Dims perm{0, 1, 2};
  do {
    CAPTURE(concat(perm));
    for (const int64_t size : {3, 11}) {
      Network net;
      const auto transposed = [&] {
        return net.op("Transpose", {net.input({size, size, size})}, {{"perm", perm}});
      };
      net.output(net.op("MatMul", {transposed(), net.weights({size, 5})}));
      net.output(net.op("MatMul", {net.input({2, size}), transposed()}));
      net.output(net.op("MatMul", {transposed(), transposed()}));
      net.output(net.op("Gemm", {net.input({size, 4}), net.input({6, size})},
                        {{"transA", 1}, {"transB", 1}}));
      CHECK(compare_with_reference(net).find("Transpose ") == std::string::npos);
    }
  } while (std::ranges::next_permutation(perm).found);
}

TEST_CASE("LayerNormalization runs as one kernel, also far from zero") {
  for (const Dims& row : {Dims{1}, Dims{37}, Dims{3, 200}}) {
    Dims dims = row;
    dims.insert(dims.begin(), 5);
    Network net;
    const ValueId x = net.op("Add", {net.input(dims), net.number(10)});
    net.output(
        net.op("LayerNormalization", {x, net.weights(row), net.weights(row)}, {{"axis", 1}}));
    net.output(net.op("LayerNormalization", {x, net.weights(row)}, {{"axis", 1}}));
    check_mentions(compare_with_reference(net), "cpu:LayerNormalization cpu:LayerNormalization");
  }
}

TEST_CASE("Elements of every width are moved and selected") {
  for (const tenon_element element : {TENON_BOOL, TENON_INT16, TENON_FLOAT32, TENON_INT64}) {
    CAPTURE(element);
    Network net;
    const ValueId x = net.input({3, 130, 9}, element);
    const ValueId one = net.input({}, element);
    net.output(net.op("Transpose", {x}, {{"perm", Dims{2, 0, 1}}}));
    net.output(net.op("Concat", {x, x}, {{"axis", 2}}));
    net.output(net.op("Pad", {x, net.list({1, 0, 2, 0, 1, 1}), one}));
    net.output(net.op("Expand", {one, net.list({4, 11})}));
    net.output(net.op("Gather", {x, net.input({4, 2}, TENON_INT32)}, {{"axis", 1}}));
    net.output(net.op("Gather", {x, net.list({8, -9})}, {{"axis", 2}}));
    net.output(net.op("Where", {net.input({130, 1}, TENON_BOOL), one, x}));
    net.output(net.op("Where", {net.input({3, 130, 9}, TENON_BOOL), x, one}));
    compare_exactly(net);
  }
}

TEST_CASE("Gather refuses an index outside its axis") {
  Network net;
  net.output(net.op("Gather", {net.weights({5, 3}), net.input({2}, TENON_INT64)}));
  const Session session = on_cpu(net);
  for (const int64_t index : {int64_t{5}, int64_t{-6}, INT64_MIN}) {
    check_mentions(run_error(session, {{{2}, {0, static_cast<float>(index)}}}),
                   concat("index ", index, " is outside an axis of 5 elements"));
  }
}

}  // namespace
}  // namespace tenon::test
