// A batch's loss and gradients must be the sum of its samples', whatever the saved batch size.
#include <algorithm>

#include "train/support.hpp"

namespace tenon::test {
namespace {

constexpr int64_t sample_count = 3;

void check_sums_samples(Trainer& trainer, const Samples& samples) {
  Arrays sums;
  double loss = 0;
  for (int64_t i = 0; i < samples.inputs.dims[0]; ++i) {
    loss += must(trainer.evaluate(samples.one(i).batch())).loss;
    Arrays gradients = gradients_for(trainer, samples.one(i));
    for (size_t p = 0; p < sums.size(); ++p)
      std::ranges::transform(gradients[p].items, sums[p].items, gradients[p].items.begin(),
                             std::plus());
    sums = std::move(gradients);
  }
  CHECK(must(trainer.evaluate(samples.batch())).loss == doctest::Approx(loss));
  check_close(gradients_for(trainer, samples), sums, 1e-4F);
}

// Checks a model with `middle` after a layer of shape [1, 4, 6]. Returns the number of
// micro-batches.
int64_t check_around(const std::function<ValueId(Layers&, ValueId)>& middle) {
  Layers net;
  const ValueId first = net.op("MatMul", {net.input({1, 4, 5}), net.parameter("first", {5, 6})});
  const ValueId row = net.op("Reshape", {middle(net, first), net.list({1, -1})});
  net.output(net.dense("head", row, 3));
  Trainer trainer = make_trainer(net, {.reduction = "sum"});
  const Samples samples = Samples::of_classes({sample_count, 4, 5}, 3);
  check_sums_samples(trainer, samples);
  return StepReport(trainer, samples).parts;
}

TEST_CASE("A CNN with batch size 1 or a dynamic batch size runs a batch without splitting it") {
  for (const int64_t saved : {int64_t{1}, int64_t{TENON_OPEN_DIM}}) {
    Trainer trainer = make_trainer(image_classifier(saved), {.reduction = "sum"});
    const Samples samples = Samples::of_classes({sample_count, 3, 16, 16}, 5);
    check_sums_samples(trainer, samples);
    CHECK(StepReport(trainer, samples).parts == 1);
  }
}

TEST_CASE("Operators that act on the first axis of a batch-1 model do not mix samples") {
  using Middle = std::function<ValueId(Layers&, ValueId)>;
  const auto rows = [](Layers& net, ValueId x) { return net.op("Reshape", {x, net.list({4, 6})}); };
  const std::map<std::string, Middle> middles{
      {"softmax",
       [&](Layers& net, ValueId x) { return net.op("Softmax", {rows(net, x)}, {{"axis", 0}}); }},
      {"mean of all",
       [](Layers& net, ValueId x) {
         return net.op("Sub", {x, net.op("ReduceMean", {x}, {{"keepdims", 0}})});
       }},
      {"sequence first",
       [](Layers& net, ValueId x) {
         const ValueId turned = net.op("Transpose", {x}, {{"perm", Dims{1, 0, 2}}});
         return net.op("Add", {turned, net.parameter("positions", {4, 1, 6})});
       }},
      {"attention",
       [&](Layers& net, ValueId x) {
         const ValueId scores =
             net.op("MatMul", {rows(net, x), net.op("Transpose", {rows(net, x)})});
         return net.op("MatMul", {net.op("Softmax", {scores}), rows(net, x)});
       }},
      {"class token",
       [](Layers& net, ValueId x) {
         return net.op("Concat", {net.parameter("token", {1, 1, 6}), x}, {{"axis", 1}});
       }},
      {"concat",
       [](Layers& net, ValueId x) {
         return net.op("Concat", {x, net.op("Tanh", {x})}, {{"axis", 0}});
       }},
      {"slice",
       [&](Layers& net, ValueId x) {
         return net.op("Slice",
                       {rows(net, x), net.list({3}), net.list({0}), net.list({0}), net.list({-2})});
       }},
      {"gather", [&](Layers& net,
                     ValueId x) { return net.op("Gather", {rows(net, x), net.list({3, 3, 0})}); }},
      {"pad", [&](Layers& net,
                  ValueId x) { return net.op("Pad", {rows(net, x), net.list({1, 0, 2, 1})}); }},
      {"tile", [](Layers& net, ValueId x) { return net.op("Tile", {x, net.list({2, 1, 1})}); }},
      {"expand", [](Layers& net, ValueId x) { return net.op("Expand", {x, net.list({2, 4, 6})}); }},
      {"shape", [](Layers& net, ValueId x) {
         return net.op("Reshape", {net.op("Transpose", {x}), net.op("Shape", {x})});
       }}};
  for (const auto& [name, middle] : middles) {
    const std::string& shown = name;
    CAPTURE(shown);
    CHECK(check_around(middle) == 1);
  }
}

TEST_CASE("Where an operator cannot be given a batch axis, the samples run one by one") {
  const auto middle = [](Layers& net, ValueId x) {
    const ValueId rows = net.op("Reshape", {x, net.list({4, 6})});
    const ValueId places = net.op("ArgMax", {rows}, {{"axis", 0}});
    const ValueId picked = net.op("GatherElements", {net.weights({4, 6}), places});
    return net.op("Mul", {rows, picked});
  };
  CHECK(check_around(middle) == sample_count);
}

TEST_CASE("A model whose shapes are fixed for two samples takes multiples of two") {
  Layers net;
  const ValueId hidden = net.op("Tanh", {net.dense("body", net.input({2, 4}), 6)});
  net.output(net.dense("head", net.op("Reshape", {hidden, net.list({2, 6})}), 3));
  Trainer trainer = make_trainer(net);
  const Samples two = Samples::of_classes({2, 4}, 2);
  Samples twice = Samples::of_classes({4, 4}, 2);
  std::ranges::copy(two.inputs.items, twice.inputs.items.begin());
  std::ranges::copy(two.inputs.items, twice.inputs.items.begin() + 8);
  check_close(gradients_for(trainer, twice), gradients_for(trainer, two));
  check_mentions(failure(trainer.step(Samples::of_classes({3, 4}, 2).batch()), TENON_UNSUPPORTED),
                 "fixed for 2 samples");
}

}  // namespace
}  // namespace tenon::test
