#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

struct RecurrentLayer {
  std::string op;
  int64_t gates;
  Attributes attributes{};
};

// Batch size 3 and input size 5. `is_full` adds every optional input.
Network recurrent_network(const RecurrentLayer& layer, const std::string& direction, int64_t layout,
                          int64_t steps, int64_t hidden, bool is_full) {
  Network net;
  const int64_t directions = direction == "bidirectional" ? 2 : 1;
  const auto small = [&](const Dims& dims) {
    return net.op("Mul", {net.weights(dims), net.number(0.2F)});
  };
  std::vector<ValueId> inputs{net.input(layout == 0 ? Dims{steps, 3, 5} : Dims{3, steps, 5}),
                              net.weights({directions, layer.gates * hidden, 5}),
                              small({directions, layer.gates * hidden, hidden})};
  if (is_full) {
    const Dims state = layout == 0 ? Dims{directions, 3, hidden} : Dims{3, directions, hidden};
    const auto length = static_cast<int32_t>(steps);
    inputs.push_back(net.weights({directions, 2 * layer.gates * hidden}));
    inputs.push_back(must(net.builder().constant(std::vector<int32_t>{length / 2, length, 0})));
    inputs.push_back(net.input(state));
    if (layer.op == "LSTM") inputs.push_back(net.weights(state));
    if (layer.op == "LSTM") inputs.push_back(net.weights({directions, 3 * hidden}));
  }
  Attributes attributes = layer.attributes;
  attributes.insert(attributes.end(), {{"direction", direction}, {"layout", layout}});
  net.outputs(net.op_with_outputs(layer.op == "LSTM" ? 3 : 2, layer.op, inputs, attributes));
  return net;
}

TEST_CASE("LSTM, GRU and RNN agree with reference in each direction and layout") {
  for (const RecurrentLayer& layer :
       {RecurrentLayer{"LSTM", 4}, RecurrentLayer{"GRU", 3}, RecurrentLayer{"RNN", 1},
        RecurrentLayer{"GRU", 3, {{"linear_before_reset", 1}}}}) {
    for (const char* direction : {"forward", "reverse", "bidirectional"}) {
      for (const int64_t layout : {0, 1}) {
        CAPTURE(concat(layer.op, layer.attributes.size(), " ", direction, " ", layout));
        CHECK(compare_with_reference(recurrent_network(layer, direction, layout, 7, 37, true)) ==
              "cpu:" + layer.op);
        compare_with_reference(recurrent_network(layer, direction, layout, 1, 2, false));
        compare_with_reference(recurrent_network(layer, direction, layout, 0, 4, true));
      }
    }
  }
}

TEST_CASE("Recurrent layers agree with reference with any activation, clip and input_forget") {
  using Names = std::vector<std::string>;
  for (const char* name : {"Affine", "Elu", "HardSigmoid", "LeakyRelu", "Relu", "ScaledTanh",
                           "Sigmoid", "Softplus", "Softsign", "Tanh", "ThresholdedRelu"}) {
    CAPTURE(name);
    const RecurrentLayer layers[] = {
        {"RNN", 1, {{"activations", Names{"Tanh", name}}, {"activation_alpha", Floats{0.3F}}}},
        {"GRU", 3, {{"activations", Names{name, "Tanh", "Sigmoid", name}}, {"clip", 0.9F}}},
        {"LSTM",
         4,
         {{"activations", Names{"Sigmoid", name, "Tanh", "HardSigmoid", "Tanh", name}},
          {"clip", 1.5F},
          {"input_forget", 1}}}};
    for (const RecurrentLayer& layer : layers)
      compare_with_reference(recurrent_network(layer, "bidirectional", 0, 3, 19, true));
  }
}

TEST_CASE("The two directions of a large layer give the same results on any number of threads") {
  compare_with_reference(recurrent_network({"LSTM", 4}, "bidirectional", 0, 20, 48, true));
}

TEST_CASE("A Gemm with one row agrees with reference at any width") {
  for (const int64_t columns : {15, 64, 100, 128, 300}) {
    Network net;
    const ValueId product =
        net.op("Gemm", {net.input({1, 9}), net.weights({9, columns}), net.weights({columns})});
    net.output(net.op("Relu", {net.op("Add", {product, net.input({1, columns})})}));
    CHECK(compare_with_reference(net) == "cpu:Gemm+Add+Relu");
  }
}

}  // namespace
}  // namespace tenon::test
