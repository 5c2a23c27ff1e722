// Losses and optimisers on one dense layer, against their formulas in double precision.
#include <algorithm>
#include <cmath>

#include "support/devices.hpp"
#include "train/support.hpp"

namespace tenon::test {
namespace {

constexpr int64_t features = 4;
constexpr int64_t classes = 3;
constexpr int64_t batch_size = 5;
constexpr auto not_a_number = std::numeric_limits<float>::quiet_NaN();

Layers one_layer(const char* last_op = "Identity") {
  Layers net;
  net.output(net.op(last_op, {net.dense("head", net.input({1, features}), classes)}));
  return net;
}

Samples labelled(uint32_t seed = 0) {
  return Samples::of_classes({batch_size, features}, classes, seed);
}

Samples with_rows(Samples samples) {
  samples.values = {{batch_size, classes}, Floats(batch_size * classes)};
  for (int64_t i = 0; i < batch_size; ++i)
    samples.values.items[i * classes + samples.labels[i]] = 1;
  samples.labels.clear();
  return samples;
}

struct Expected {
  /// `samples` has one-hot targets. The loss and gradients are summed, then scaled by `weight`.
  Expected(const Arrays& parameters, const Samples& samples, bool is_mse, double weight) {
    for (const Array& like : parameters)
      gradients.push_back({like.dims, Floats(like.items.size())});
    for (int64_t i = 0; i < batch_size; ++i) {
      const float* x = &samples.inputs.items[i * features];
      const float* target = &samples.values.items[i * classes];
      std::array<double, classes> y{};
      double total = 0;
      for (int64_t c = 0; c < classes; ++c) {
        y[c] = parameters[1].items[c];
        for (int64_t f = 0; f < features; ++f) y[c] += x[f] * parameters[0].items[c * features + f];
        total += std::exp(y[c]);
      }
      correct += target[std::ranges::max_element(y) - y.begin()] == 1 ? 1 : 0;
      for (int64_t c = 0; c < classes; ++c) {
        const double error = (is_mse ? y[c] : std::exp(y[c]) / total) - target[c];
        loss += weight * (is_mse ? error * error : target[c] * (std::log(total) - y[c]));
        const auto slope = static_cast<float>(weight * (is_mse ? 2 : 1) * error);
        gradients[1].items[c] += slope;
        for (int64_t f = 0; f < features; ++f) gradients[0].items[c * features + f] += slope * x[f];
      }
    }
  }

  double loss = 0;
  uint64_t correct = 0;
  Arrays gradients;
};

void check_against(Trainer& trainer, const Samples& samples, const Expected& expected) {
  const Arrays before = read_all(trainer);
  CHECK(must(trainer.evaluate(samples.batch())).loss == doctest::Approx(expected.loss));
  CHECK(must(trainer.compute_gradients(samples.batch())).loss == doctest::Approx(expected.loss));
  check_close(read_all(trainer, TENON_PARAMETER_GRADIENT), expected.gradients);
  CHECK(read_all(trainer) == before);
}

TEST_CASE("Cross-entropy takes class indices or one-hot targets, and skips a final Softmax") {
  for (const char* last_op : {"Identity", "Softmax", "LogSoftmax"}) {
    for (const std::string reduction : {"mean", "sum"}) {
      Trainer trainer = make_trainer(one_layer(last_op), {.reduction = reduction});
      const Expected expected(read_all(trainer), with_rows(labelled()), false,
                              reduction == "sum" ? 1 : 1.0 / batch_size);
      for (const Samples& samples : {labelled(), with_rows(labelled())}) {
        check_against(trainer, samples, expected);
        const tenon_metrics metrics = must(trainer.evaluate(samples.batch()));
        CHECK(metrics.predictions == batch_size);
        CHECK(metrics.correct == expected.correct);
      }
    }
  }
}

TEST_CASE("The mean squared error averages over every element") {
  const Samples samples = with_rows(labelled());
  for (const std::string reduction : {"mean", "sum"}) {
    Trainer trainer = make_trainer(one_layer(), {.loss = "mse", .reduction = reduction});
    check_against(
        trainer, samples,
        {read_all(trainer), samples, true, reduction == "sum" ? 1 : 1.0 / (batch_size * classes)});
  }
}

// PyTorch's formulas.
class PlainOptimizer {
 public:
  explicit PlainOptimizer(const TrainerOptions& options) : options_(&options) {}

  void apply(Arrays& parameters, const Arrays& gradients) {
    ++steps_;
    double squares = 0;
    for (const Array& gradient : gradients)
      for (const double item : gradient.items) squares += item * item;
    const double scale = std::min(1.0, get("clip_norm", INFINITY) / (std::sqrt(squares) + 1e-6));
    for (size_t p = 0; p < parameters.size(); ++p)
      for (size_t i = 0; i < parameters[p].items.size(); ++i)
        parameters[p].items[i] = static_cast<float>(
            next(parameters[p].items[i], scale * gradients[p].items[i], moments_[{p, i}]));
  }

 private:
  struct Moments {
    double first = 0;
    double second = 0;
  };

  double get(const std::string& name, double otherwise) const {
    const auto found = options_->settings.find(name);
    return found == options_->settings.end() ? otherwise : found->second;
  }

  double next(double weight, double gradient, Moments& moments) const {
    const double rate = get("learning_rate", 1e-3);
    if (options_->optimizer == "adamw") {
      weight *= 1 - rate * get("weight_decay", 1e-2);
    } else {
      gradient += get("weight_decay", 0) * weight;
    }
    if (options_->optimizer == "sgd") {
      const double momentum = get("momentum", 0);
      moments.first = momentum * moments.first + gradient;
      return weight -
             rate * (get("nesterov", 0) != 0 ? gradient + momentum * moments.first : moments.first);
    }
    const double beta1 = get("beta1", 0.9);
    const double beta2 = get("beta2", 0.999);
    moments.first = beta1 * moments.first + (1 - beta1) * gradient;
    moments.second = beta2 * moments.second + (1 - beta2) * gradient * gradient;
    const double spread = std::sqrt(moments.second / (1 - std::pow(beta2, steps_)));
    return weight -
           rate * moments.first / (1 - std::pow(beta1, steps_)) / (spread + get("epsilon", 1e-8));
  }

  const TrainerOptions* options_;
  std::map<std::pair<size_t, size_t>, Moments> moments_;
  int steps_ = 0;
};

TEST_CASE("The optimisers follow their formulas, in one call or in two") {
  const std::vector<std::pair<std::string, std::map<std::string, double>>> cases{
      {"sgd", {}},
      {"sgd", {{"learning_rate", 0.1}, {"momentum", 0.9}, {"weight_decay", 0.1}}},
      {"sgd", {{"learning_rate", 0.1}, {"momentum", 0.5}, {"nesterov", 1}, {"clip_norm", 0.05}}},
      {"adam", {}},
      {"adam", {{"learning_rate", 0.1}, {"beta1", 0.5}, {"epsilon", 0.01}, {"weight_decay", 0.1}}},
      {"adamw", {{"learning_rate", 0.1}}},
      {"adamw", {{"learning_rate", 0.1}, {"beta2", 0.9}, {"clip_norm", 100}}}};
  for (const char* backend : {"cpu", "reference"}) {
    for (const auto& [name, settings] : cases) {
      const TrainerOptions options{
          .session = {.backends = {backend}}, .optimizer = name, .settings = settings};
      Trainer whole = make_trainer(one_layer(), options);
      Trainer halved = make_trainer(one_layer(), options);
      PlainOptimizer plain(options);
      Arrays expected = read_all(whole);
      for (uint32_t step = 0; step < 4; ++step) {
        const Samples samples = labelled(step);
        plain.apply(expected,
                    Expected(expected, with_rows(samples), false, 1.0 / batch_size).gradients);
        must(whole.step(samples.batch()));
        must(halved.compute_gradients(samples.batch()));
        must(halved.apply_gradients());
        check_close(read_all(whole), expected);
        check_close(read_all(halved), expected);
      }
    }
  }
}

TEST_CASE("Written parameters, gradients and learning rates are what the next update uses") {
  Trainer trainer = make_trainer(one_layer());
  check_mentions(failure(trainer.apply_gradients(), TENON_INVALID), "no gradients");
  must(trainer.write(1, {1, 2, 3}));
  must(trainer.write(1, {2, -4, 0}, TENON_PARAMETER_GRADIENT));
  must(trainer.set_learning_rate(0.5));
  must(trainer.apply_gradients());
  CHECK(must(trainer.read(1)) == Floats{0, 4, 3});
  failure(trainer.write(1, {1, 2}), TENON_INVALID);
  failure(trainer.read(2), TENON_INVALID);
  check_mentions(failure(trainer.set_learning_rate(-1), TENON_INVALID), "learning_rate");
}

TEST_CASE("A bad batch is refused with its cause, and leaves the trainer unchanged") {
  const TrainerOptions options{.optimizer = "adam"};
  Trainer trainer = make_trainer(one_layer(), options);
  const auto check_refused = [&](const Samples& samples, const char* cause) {
    check_mentions(failure(trainer.step(samples.batch()), TENON_INVALID), cause);
  };
  Samples bad = labelled();
  bad.inputs.items[7] = not_a_number;
  check_refused(bad, "the loss is NaN");
  bad = labelled();
  bad.labels[2] = classes;
  check_refused(bad, "the label 3 of the batch's sample 2 is out of range");
  bad.labels = {0, 1};
  check_refused(bad, "it has 2 samples, but the first input has 5");
  check_refused(Samples::of_classes({batch_size, features + 1}, classes), "input 'x0'");
  check_refused({labelled().inputs, {}, labelled().inputs}, "its target is float32[5, 4]");
  must(trainer.write(1, {0, not_a_number, 0}, TENON_PARAMETER_GRADIENT));
  check_mentions(failure(trainer.apply_gradients(), TENON_INVALID), "a gradient is NaN");

  Trainer untouched = make_trainer(one_layer(), options);
  const Samples good = labelled();
  must(trainer.step(good.batch()));
  must(untouched.step(good.batch()));
  CHECK(read_all(trainer) == read_all(untouched));
}

TEST_CASE("The error for an invalid option names it") {
  const Model model = one_layer().model(make_runtime());
  const auto check_refused = [&](const TrainerOptions& options, const char* cause) {
    check_mentions(failure(Trainer::create(model, options), TENON_INVALID), cause);
  };
  check_refused({.optimizer = "adan"}, "'adam'");
  check_refused({.loss = "hinge"}, "hinge");
  check_refused({.settings = {{"beta1", 0.9}}}, "sgd has no setting 'beta1'");
  check_refused({.optimizer = "adam", .settings = {{"beta2", 1}}}, "below 1");
  check_refused({.settings = {{"nesterov", 1}}}, "needs a momentum");
  check_refused({.target_count = 2}, "only 1 outputs");
}

TEST_CASE("Steps give the same parameters under every executor, planner and backend order") {
  const auto train = [](const SessionOptions& session) {
    Trainer trainer =
        make_trainer(image_classifier(),
                     {.session = session, .settings = {{"learning_rate", 0.1}, {"momentum", 0.9}}});
    for (uint32_t step = 0; step < 3; ++step)
      must(trainer.step(Samples::of_classes({3, 3, 16, 16}, 5, step).batch()));
    return read_all(trainer);
  };
  const Arrays expected = train({{"reference"}});
  const Arrays usual = train({});
  check_close(usual, expected, 1e-4F);
  for (const char* executor : all_executors) {
    CAPTURE(std::string(executor));
    for (const char* planner : all_planners)
      check_close(train({.executor = executor, .planner = planner}), usual);
    if (const auto reason = why_unusable("opencl")) {
      MESSAGE("Skipped opencl: ", *reason);
    } else {
      check_close(train({.backends = {"opencl", "cpu", "reference"}, .executor = executor}),
                  expected, 1e-4F);
    }
  }
}

}  // namespace
}  // namespace tenon::test
