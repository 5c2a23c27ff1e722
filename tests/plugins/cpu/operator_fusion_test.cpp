// Fusion of activations and normalisations from their exported subgraphs, and near misses.
#include <numbers>

#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

constexpr float root_two = std::numbers::sqrt2_v<float>;

std::string steps_of_erf_gelu(float divisor, bool halves_first) {
  Network net;
  const ValueId x = net.input({3, 21});
  const ValueId curve = net.op("Erf", {net.op("Div", {x, net.number(divisor)})});
  const ValueId gate = net.op("Add", {curve, net.number(1)});
  net.output(halves_first ? net.op("Mul", {net.op("Mul", {net.number(0.5F), x}), gate})
                          : net.op("Mul", {net.op("Mul", {x, gate}), net.number(0.5F)}));
  return compare_with_reference(net);
}

std::string steps_of_layer_norm(int64_t axis, const Dims& parameters) {
  Network net;
  const ValueId x = net.input({2, 19, 19});
  const auto mean = [&](ValueId value) { return net.op("ReduceMean", {value, net.list({axis})}); };
  const ValueId centred = net.op("Sub", {x, mean(x)});
  const ValueId variance = mean(net.op("Pow", {centred, net.number(2)}));
  const ValueId deviation = net.op("Sqrt", {net.op("Add", {variance, net.number(0.25F)})});
  const ValueId scaled =
      net.op("Mul", {net.weights(parameters), net.op("Div", {centred, deviation})});
  net.output(net.op("Add", {scaled, net.weights(parameters)}));
  return compare_with_reference(net);
}

TEST_CASE("Gelu is recognised in any order of its factors, and only with its own constants") {
  CHECK(steps_of_erf_gelu(root_two, true) == "cpu:Gelu");
  CHECK(steps_of_erf_gelu(root_two, false) == "cpu:Gelu");
  check_mentions(steps_of_erf_gelu(root_two * 1.0001F, true), "Erf");
}

TEST_CASE("Gelu by Tanh is recognised, and fuses into the MatMul before it") {
  Network net;
  const ValueId x = net.op("MatMul", {net.input({3, 8}), net.weights({8, 21})});
  const ValueId cube = net.op("Mul", {net.op("Pow", {x, net.number(3)}), net.number(0.044715F)});
  const ValueId curve =
      net.op("Tanh", {net.op("Mul", {net.op("Add", {x, cube}), net.number(0.7978846F)})});
  net.output(
      net.op("Mul", {net.op("Mul", {x, net.number(0.5F)}), net.op("Add", {curve, net.number(1)})}));
  CHECK(compare_with_reference(net) == "cpu:MatMul+Gelu");
}

TEST_CASE("HardSwish and Mish are recognised, and fuse into the MatMul before them") {
  for (const float top : {6.F, 5.F}) {
    Network net;
    const auto product = [&] {
      return net.op("MatMul",
                    {net.input({3, 8}), net.op("Mul", {net.weights({8, 21}), net.number(4)})});
    };
    const ValueId x = product();
    const ValueId gate =
        net.op("Clip", {net.op("Add", {x, net.number(3)}), net.number(0), net.number(top)});
    net.output(net.op("Div", {net.op("Mul", {x, gate}), net.number(6)}));
    const ValueId y = product();
    net.output(net.op("Mul", {net.op("Tanh", {net.op("Softplus", {y})}), y}));
    CHECK(compare_with_reference(net) ==
          concat(top == 6 ? "cpu:MatMul+HardSwish" : "cpu:MatMul cpu:Add+Clip+Mul+Div",
                 " cpu:MatMul+Mish"));
  }
}

TEST_CASE("RMSNormalization is recognised along the last axis only") {
  for (const int64_t axis : {-1, 1}) {
    Network net;
    const ValueId x = net.input({2, 19, 19});
    const ValueId mean =
        net.op("ReduceMean", {net.op("Pow", {x, net.number(2)}), net.list({axis})});
    const ValueId inverse =
        net.op("Div", {net.number(1), net.op("Sqrt", {net.op("Add", {mean, net.number(0.25F)})})});
    net.output(net.op("Mul", {net.weights({19}), net.op("Mul", {x, inverse})}));
    check_mentions(compare_with_reference(net), axis == -1 ? "cpu:RMSNormalization" : "ReduceMean");
  }
}

TEST_CASE("LayerNormalization is recognised along the last axis only") {
  CHECK(steps_of_layer_norm(-1, {19}) == "cpu:LayerNormalization");
  check_mentions(steps_of_layer_norm(1, {19}), "ReduceMean");
  check_mentions(steps_of_layer_norm(-1, {19, 1}), "ReduceMean");
}

}  // namespace
}  // namespace tenon::test
