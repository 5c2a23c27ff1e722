#include <cmath>
#include <numbers>

#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

Network cross_entropy(int64_t rows, int64_t classes, bool has_labels, size_t outputs = 3) {
  Network net;
  const ValueId logits = net.op("Mul", {net.input({rows, classes}), net.number(30)});
  const ValueId targets = has_labels ? net.input({rows}, TENON_INT64) : net.input({rows, classes});
  net.outputs(net.own_op("CrossEntropy", {logits, targets, net.number(0.25F)}, {}, outputs));
  return net;
}

TEST_CASE("Cross-entropy matches the reference on labels and on probabilities") {
  for (const auto& [rows, classes] : {std::pair(1, 1), {5, 3}, {131, 10}, {33, 1001}}) {
    for (const bool has_labels : {true, false}) {
      INFO(rows, " x ", classes, has_labels ? " labels" : " probabilities");
      const Network net = cross_entropy(rows, classes, has_labels, rows == 5 ? 2 : 3);
      Arrays inputs = net.inputs();
      for (float& logit : inputs[0].items) logit = std::round(logit * 8) / 8;
      for (float& target : inputs[1].items)
        target = has_labels ? std::fmod(std::abs(target), static_cast<float>(classes))
                            : std::max(target, 0.F);
      compare_with_reference(net, inputs);
    }
  }
}

TEST_CASE("Cross-entropy ignores a masked class, passes on NaN, and refuses an unknown label") {
  const Network net = cross_entropy(1, 3, false);
  const Array targets{{1, 3}, {0, 1, 0}};
  const Arrays masked = run(on_cpu(net), {{{1, 3}, {-INFINITY, 1, 1}}, targets});
  check_close(
      masked,
      {{{}, {0.25F * std::numbers::ln2_v<float>}}, {{}, {1}}, {{1, 3}, {0, -0.125F, 0.125F}}});
  CHECK(std::isnan(run(on_cpu(net), {{{1, 3}, {0, 1, NAN}}, targets})[0].items[0]));

  const Session labelled = on_cpu(cross_entropy(1, 3, true));
  for (const int64_t label : {-1, 3})
    check_mentions(run_error(labelled, {targets, {{1}, {static_cast<float>(label)}}}),
                   concat("class ", label, " is outside"));
}

TEST_CASE("The gradients' scale is NaN only if a number is not finite") {
  for (const float limit : {0.F, 2.F, 1000.F}) {
    Network net;
    net.outputs(net.own_op("GradientScale",
                           {net.input({}), net.input({3}), net.input({0}), net.input({301, 203})},
                           {{"clip_norm", limit}}));
    compare_with_reference(net);
    for (const size_t input : {0, 1, 3}) {
      for (const float item : {-1e30F, INFINITY, NAN}) {
        INFO("limit ", limit, ", ", item, " in input ", input);
        Arrays inputs = net.inputs();
        inputs[input].items.back() = item;
        compare_with_reference(net, inputs);
        CHECK(std::isnan(run(on_cpu(net), inputs)[0].items[0]) == !std::isfinite(item));
      }
    }
  }
}

// The inputs are the weights, the gradient, the scale, and then the state.
Network optimizer_step(const std::string& op, int64_t size, size_t states,
                       const Attributes& attributes, bool is_in_place = false) {
  Network net;
  const auto updated = [&] {
    return is_in_place ? net.op("Abs", {net.input({size})}) : net.input({size});
  };
  std::vector<ValueId> inputs{updated(), net.input({size}), net.input({}), net.number(0.5F)};
  if (op == "AdamStep") inputs.push_back(net.number(3));
  for (size_t i = 0; i < states; ++i) inputs.push_back(updated());
  for (const ValueId output : net.own_op(op, inputs, attributes, 1 + states))
    net.output(is_in_place ? net.op("Neg", {output}) : output);
  return net;
}

TEST_CASE("Optimisers' steps match the reference, and a scale of NaN changes nothing") {
  const std::tuple<std::string, size_t, Attributes> cases[] = {
      {"SgdStep", 0, {}},
      {"SgdStep", 1, {{"momentum", 0.9F}, {"weight_decay", 0.1F}}},
      {"SgdStep", 1, {{"momentum", 0.5F}, {"nesterov", 1}}},
      {"AdamStep", 2, {}},
      {"AdamStep", 2, {{"weight_decay", 0.2F}, {"beta1", 0.5F}, {"epsilon", 0.1F}}},
      {"AdamStep", 2, {{"weight_decay", 0.2F}, {"beta2", 0.9F}, {"decoupled", 1}}}};
  for (const auto& [op, states, attributes] : cases) {
    for (const auto& [size, is_in_place] : {std::pair(5, true), {20'011, true}, {20'011, false}}) {
      INFO(op, " on ", size, " with ", attributes.size(), " settings");
      const Network net = optimizer_step(op, size, states, attributes, is_in_place);
      Arrays inputs = net.inputs();
      if (op == "AdamStep")
        for (float& square : inputs.back().items) square = 0.1F + std::abs(square);
      compare_with_reference(net, inputs);
      inputs[2].items[0] = NAN;
      compare_with_reference(net, inputs, 0);
    }
  }
}

TEST_CASE("An optimiser's state decays to zero, and not into the denormals") {
  const Array least{{1}, {std::numeric_limits<float>::min()}};
  const Array zero{{1}, {0}};
  const Array one{{1}, {1}};
  const Array scale{{}, {1}};
  CHECK(run(on_cpu(optimizer_step("AdamStep", 1, 2, {})), {one, zero, scale, least, least}) ==
        Arrays{one, zero, zero});
  CHECK(run(on_cpu(optimizer_step("SgdStep", 1, 1, {{"momentum", 0.9F}})),
            {one, zero, scale, least}) == Arrays{one, zero});
}

}  // namespace
}  // namespace tenon::test
