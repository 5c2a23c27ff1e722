// Which nodes need gradients, and the gradients at points where a function is not differentiable.
#include <tenon/cpp/train.hpp>

#include "gradients/probe.hpp"

namespace tenon::test {
namespace {

ValueId named(const Probe& p, const std::string& name, const std::string& op,
              std::vector<ValueId> inputs) {
  return p.node({.op = op, .inputs = std::move(inputs), .name = name});
}

Result<Trainer> trainer_of(const Probe& p, std::vector<std::string> trainable = {}) {
  return Trainer::create(p.model(make_runtime()),
                         {.loss = "mse", .reduction = "sum", .trainable = std::move(trainable)});
}

// A batch of one sample, with the input 1 and an all-zero target.
struct Sample {
  explicit Sample(const Trainer& trainer) : target(trainer.signature().outputs()[0].dims()[1]) {}
  Batch batch() const {
    return {{BatchTensor::of({1, 1}, input)}, {BatchTensor::of({1, std::ssize(target)}, target)}};
  }

  Floats input{1};
  Floats target;
};

// The gradient of the sum of f(x), at these points.
Floats gradients_at(const Floats& points, ValueId (*f)(Probe& p, ValueId x)) {
  Probe p;
  const ValueId y = f(p, p.x({std::ssize(points)}));
  // The loss is the square of an output that is always 0.5, so its derivative by `sum` is 1.
  const ValueId sum = p.op("ReduceSum", {y});
  const ValueId same = p.op("Div", {p.op("Round", {p.op("Mul", {sum, p.number(8)})}), p.number(8)});
  p.finish(p.op("Add", {p.op("Sub", {sum, same}), p.number(0.5F)}));
  Trainer trainer = must(trainer_of(p));
  must(trainer.write(0, points));
  must(trainer.compute_gradients(Sample(trainer).batch()));
  return must(trainer.read(0, TENON_PARAMETER_GRADIENT));
}

TEST_CASE("operators without a gradient are reported only if backpropagation reaches them") {
  Probe p;
  const ValueId early = named(p, "early", "Det", {p.op("Mul", {p.fixed({3, 2, 2}), p.x({})})});
  const ValueId hidden = p.op("MatMul", {early, p.w({3, 3})});
  const ValueId late = named(p, "late", "CumProd", {hidden, p.indices({}, {0})});
  p.finish(p.op("MatMul", {late, p.w({3, 2})}));
  p.output(named(p, "aside", "CumProd", {late, p.indices({}, {0})}));

  const std::string all = failure(trainer_of(p), TENON_UNSUPPORTED);
  check_mentions(all, ": 'early' (Det), 'late' (CumProd);");
  check_mentions(failure(trainer_of(p, {"w1"}), TENON_UNSUPPORTED), ": 'late' (CumProd);");
  Trainer head = must(trainer_of(p, {"w2"}));
  const Sample sample(head);
  must(head.set_learning_rate(0.01));
  const double before = must(head.step(sample.batch())).loss;
  CHECK(must(head.evaluate(sample.batch())).loss < before);
}

TEST_CASE("nodes that only feed a condition or a shape need no gradient") {
  Probe p;
  const ValueId x = p.x({2, 2});
  const ValueId is_positive = p.op("Greater", {p.op("Det", {x}), p.number(0)});
  const ValueId shape = p.op("Shape", {p.op("CumProd", {x, p.indices({}, {0})})});
  p.finish(p.op("Reshape", {p.op("Where", {is_positive, x, p.op("Neg", {x})}), shape}));
  CHECK(static_cast<bool>(trainer_of(p)));
}

TEST_CASE("the error names an operator whose attributes its gradient rule does not support") {
  Probe p;
  p.finish(p.node({.op = "ScatterElements",
                   .inputs = {p.x({3}), p.indices({2}, {0, 2}), p.x({2})},
                   .attributes = {{"reduction", "mul"}},
                   .name = "scatter"}));
  check_mentions(failure(trainer_of(p), TENON_UNSUPPORTED),
                 "'scatter' (ScatterElements, in this form)");
}

TEST_CASE("a gradient does not pass through quantised activations") {
  Probe p;
  const ValueId stored = named(p, "quantize", "QuantizeLinear", {p.x({4}), p.number(0.1F)});
  p.finish(p.op("DequantizeLinear", {stored, p.number(0.1F)}));
  check_mentions(failure(trainer_of(p), TENON_UNSUPPORTED), "quantised)");
}

TEST_CASE("frozen layers get only the gradient nodes that earlier layers need") {
  Probe p;
  ValueId x = p.x({1, 2, 5, 5});
  for (const char* name : {"first", "second", "third"})
    x = named(p, name, "Conv", {x, p.w({2, 2, 2, 2})});
  p.finish(x);
  Trainer trainer = must(trainer_of(p, {"second"}));
  const std::string plan = must(trainer.explain(Sample(trainer).batch()));
  const auto has = [&](const char* node) { return plan.find(node) != std::string::npos; };
  CHECK_FALSE(has("first/gradient"));
  CHECK(has("second/gradient/ConvWeightGradient"));
  CHECK_FALSE(has("second/gradient/ConvTranspose"));
  CHECK(has("third/gradient/ConvTranspose"));
  CHECK_FALSE(has("third/gradient/ConvWeightGradient"));
}

TEST_CASE("batch normalisation uses its running statistics, even if saved in training mode") {
  const auto loss = [](int64_t training_mode, bool only_evaluates) {
    Probe p;
    p.finish(p.op("BatchNormalization",
                  {p.x({2, 3, 2}), p.w({3}), p.w({3}), p.fixed({3}), p.fixed({3}, {1, 2})},
                  {{"training_mode", training_mode}}));
    Trainer trainer = must(trainer_of(p));
    const Sample sample(trainer);
    return must(only_evaluates ? trainer.evaluate(sample.batch()) : trainer.step(sample.batch()))
        .loss;
  };
  CHECK(loss(1, false) == doctest::Approx(loss(0, true)));
  CHECK(loss(1, true) == doctest::Approx(loss(0, true)));
}

TEST_CASE("gradients at non-differentiable points are as documented") {
  CHECK(gradients_at({-1, 0, 1}, [](Probe& p, ValueId x) { return p.op("Relu", {x}); }) ==
        Floats{0, 0, 1});
  CHECK(gradients_at({-1, 0, 1}, [](Probe& p, ValueId x) { return p.op("Abs", {x}); }) ==
        Floats{-1, 0, 1});
  CHECK(gradients_at({0, 1}, [](Probe& p, ValueId x) {
          return p.op("LeakyRelu", {x}, {{"alpha", 0.25F}});
        }) == Floats{0.25F, 1});
  CHECK(gradients_at({0, 3, 6}, [](Probe& p, ValueId x) {
          return p.op("Clip", {x, p.number(0), p.number(6)});
        }) == Floats{0, 1, 0});
  CHECK(gradients_at({-3, 3}, [](Probe& p, ValueId x) { return p.op("HardSwish", {x}); }) ==
        Floats{0, 1});
  CHECK(gradients_at({1, 2}, [](Probe& p, ValueId x) { return p.op("Max", {x, p.number(1)}); }) ==
        Floats{0.5F, 1});
  CHECK(gradients_at({2, 1, 2}, [](Probe& p, ValueId x) { return p.op("ReduceMax", {x}); }) ==
        Floats{0.5F, 0, 0.5F});
  CHECK(gradients_at({0, 0}, [](Probe& p, ValueId x) { return p.op("ReduceL2", {x}); }) ==
        Floats{0, 0});
  CHECK(gradients_at({1, 2, 2}, [](Probe& p, ValueId x) {
          const ValueId line = p.op("Reshape", {x, p.list({1, 1, 3})});
          return p.op("MaxPool", {line}, {{"kernel_shape", Dims{3}}});
        }) == Floats{0, 1, 0});
}

}  // namespace
}  // namespace tenon::test
