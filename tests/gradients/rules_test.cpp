#include <tenon/cpp/train.hpp>

#include <cmath>

#include "gradients/cases.hpp"
#include "gradients/rule_names.hpp"

namespace tenon::test {
namespace {

Cases all_cases() {
  Cases cases;
  for (const auto family :
       {elementwise_cases, layer_cases, movement_cases, network_cases, window_cases})
    for (const Case& item : family()) cases.push_back(item);
  return cases;
}

Probe probe_of(const Case& item, Probe::Variables kind = Probe::Variables::parameters) {
  Probe probe(kind);
  probe.finish(item.build(probe));
  return probe;
}

// A failing case does not stop the others.
void for_each_case(void (*check)(const Case& item)) {
  for (const Case& item : all_cases()) {
    INFO(item.name);
    CHECK_NOTHROW(check(item));
  }
}

const Runtime& runtime() {
  static const Runtime shared = make_runtime();
  return shared;
}

Floats target_of(int64_t width) { return noise({width}, 7); }

// Numerical gradients of the sum of squared errors, from unoptimised inference alone.
Arrays central_differences(const Case& item) {
  const Probe probe = probe_of(item, Probe::Variables::inputs);
  const Session session =
      probe.session({.backends = {"reference"}, .unoptimized = true}, runtime());
  Arrays inputs = probe.variables();
  inputs.insert(inputs.begin(), {{1, 1}, {1}});
  const Floats target = target_of(run(session, inputs)[0].dims[1]);
  const auto loss = [&] {
    const Floats result = run(session, inputs)[0].items;
    double sum = 0;
    for (size_t i = 0; i < result.size(); ++i) sum += std::pow(double{result[i]} - target[i], 2);
    return sum;
  };
  constexpr float step = 1.0F / 1024;
  Arrays gradients = probe.variables();
  for (size_t v = 0; v < gradients.size(); ++v) {
    for (size_t i = 0; i < gradients[v].items.size(); ++i) {
      float& element = inputs[v + 1].items[i];
      const float middle = std::exchange(element, element + step);
      const double above = loss();
      element = middle - step;
      gradients[v].items[i] = static_cast<float>((above - loss()) / (2 * step));
      element = middle;
    }
  }
  return gradients;
}

// Trains all of a case's variables on the sum of squared errors.
class Training {
 public:
  Training(const Case& item, std::vector<std::string> backends)
      : probe_(probe_of(item)),
        trainer_(must(
            Trainer::create(probe_.model(runtime()), {.session = {.backends = std::move(backends)},
                                                      .loss = "mse",
                                                      .reduction = "sum",
                                                      .settings = {{"learning_rate", 1}}}))) {}

  Arrays gradients(const Floats& samples = {1}) {
    must(trainer_.compute_gradients(batch_of(samples)));
    return read(TENON_PARAMETER_GRADIENT);
  }

  /// How much one SGD step with learning rate 1 subtracts from each variable.
  Arrays descent() {
    must(trainer_.step(batch_of({1})));
    return add_scaled(probe_.variables(), read(TENON_PARAMETER_VALUE), -1);
  }

  std::string explain(const Floats& samples) { return must(trainer_.explain(batch_of(samples))); }

  static Arrays add_scaled(Arrays sums, const Arrays& terms, float factor) {
    for (size_t v = 0; v < sums.size(); ++v)
      for (size_t i = 0; i < sums[v].items.size(); ++i)
        sums[v].items[i] += factor * terms[v].items[i];
    return sums;
  }

 private:
  Batch batch_of(const Floats& samples) {
    const int64_t count = std::ssize(samples);
    const int64_t width = trainer_.signature().outputs()[0].dims()[1];
    const Floats row = target_of(width);
    samples_ = samples;
    targets_.clear();
    for (int64_t i = 0; i < count; ++i) targets_.insert(targets_.end(), row.begin(), row.end());
    return {{BatchTensor::of({count, 1}, samples_)}, {BatchTensor::of({count, width}, targets_)}};
  }

  Arrays read(tenon_parameter_part part) {
    Arrays arrays = probe_.variables();
    const ValueList parameters = trainer_.signature().states();
    REQUIRE(parameters.size() == arrays.size());
    for (uint32_t i = 0; i < parameters.size(); ++i)
      arrays.at(std::stoul(std::string(parameters[i].name()).substr(1))).items =
          must(trainer_.read(i, part));
    return arrays;
  }

  Probe probe_;
  Trainer trainer_;
  Floats samples_;
  Floats targets_;
};

// Finite differences in float32 are accurate to three or four digits at this step size.
constexpr float difference_error = 1e-3F;
constexpr float rounding_error = 2e-5F;

TEST_CASE("every gradient rule has a case") {
  std::set<std::string> tried;
  for (const Case& item : all_cases()) {
    const Probe probe = probe_of(item);
    tried.insert(probe.operators().begin(), probe.operators().end());
  }
  for (const std::string& name : gradient_rule_names()) CHECK_MESSAGE(tried.contains(name), name);
}

TEST_CASE("gradients on reference agree with finite differences") {
  for_each_case([](const Case& item) {
    check_close(Training(item, {"reference"}).gradients(), central_differences(item),
                difference_error);
  });
}

TEST_CASE("cpu gradients match reference, and an SGD step applies them") {
  for_each_case([](const Case& item) {
    const Arrays expected = Training(item, {"reference"}).gradients();
    Training fast(item, {"cpu", "reference"});
    check_close(fast.gradients(), expected, rounding_error);
    check_close(fast.descent(), expected, rounding_error);
  });
}

TEST_CASE("the gradient of a batch is the sum of those of its samples") {
  for_each_case([](const Case& item) {
    Training training(item, {"cpu", "reference"});
    Arrays sum = training.gradients({1});
    for (const float sample : {0.9F, 0.8F})
      sum = Training::add_scaled(sum, training.gradients({sample}), 1);
    check_close(training.gradients({1, 0.9F, 0.8F}), sum, rounding_error);
  });
}

TEST_CASE("networks saved with batch size 1 run a larger batch without splitting it") {
  for (const Case& item : network_cases()) {
    INFO(item.name);
    check_mentions(Training(item, {"cpu", "reference"}).explain({1, 1, 1}), "the batch runs whole");
  }
}

}  // namespace
}  // namespace tenon::test
