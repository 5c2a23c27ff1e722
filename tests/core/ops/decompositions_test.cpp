#include "one_node.hpp"

namespace tenon::core::test {

TEST_CASE("A decomposition gives its operator's types, even with dynamic dimensions") {
  for (const tenon_element element : {TENON_FLOAT32, TENON_FLOAT16, TENON_FLOAT64}) {
    const Operand x{{element, {open_dim, 4, open_dim}}};
    const Operand channels{{element, {4}}};
    const Operand single{{element, {1}}};
    std::vector<OneNode> nodes{
        {"BatchNormalization", {x, channels, channels, channels, channels}},
        {"InstanceNormalization", {x, channels, channels}},
        {"GroupNormalization", {x, channels, channels}, {{"num_groups", 2}}},
        {"LayerNormalization", {x, single}, {}, 3},
        {"BatchNormalization",
         {x, channels, channels, channels, channels},
         {{"training_mode", 1}},
         3},
        {"MeanVarianceNormalization", {x}, {{"axes", Dims{0, 2}}}},
        {"GlobalLpPool", {x}, {{"p", 3}}},
        {"SoftmaxCrossEntropyLoss", {x, integers({open_dim, open_dim}), channels}, {}, 2},
        {"CastLike", {integers({2}), x}},
        {"Mean", {x, single, x}},
    };
    for (const char* op :
         {"Elu", "Celu", "Selu", "Softsign", "Mish", "ThresholdedRelu", "Sum", "LogSoftmax",
          "GlobalAveragePool", "GlobalMaxPool", "Swish", "Shrink", "LpNormalization", "Bernoulli"})
      nodes.push_back({op, {x}});
    for (const char* op :
         {"ReduceL1", "ReduceL2", "ReduceSumSquare", "ReduceLogSum", "ReduceLogSumExp"})
      nodes.push_back({op, {x, list({-1})}, {{"keepdims", 0}}});
    for (OneNode& node : nodes) CHECK(node.decomposed() == node.outcome());
  }
}

TEST_CASE("Batch normalisation touches its input with one Mul and one Add") {
  const Operand channels = reals({1, 2});
  OneNode node("BatchNormalization",
               {tensor({1, 2, 3, 3}), channels, channels, channels, channels});
  REQUIRE(node.decomposed() == "float32[1, 2, 3, 3]");
  std::vector<std::string> full_sized;
  for (const Node& part : node.graph().nodes)
    if (node.graph().values[part.outputs[0]].type.rank() == 4) full_sized.push_back(part.op.name);
  CHECK(joined(full_sized) == "BatchNormalization, Mul, Add");
}

TEST_CASE("Normalisations check their parameters before they are decomposed") {
  const Operand x = tensor({1, 6, 2});
  const Operand six = tensor({6});
  CHECK(infer("InstanceNormalization", {x, six, tensor({1})}) ==
        "input 2 has shape [1], but needs one number for each channel of [1, 6, 2]");
  CHECK(infer("GroupNormalization", {x, six, six}, {{"num_groups", 4}}) ==
        "the channels of [1, 6, 2] do not divide into 4 groups");
  CHECK(infer("BatchNormalization", {x, six, six, six, six}, {}, 3) ==
        "it gives running statistics only in training mode");
}

}  // namespace tenon::core::test
