#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

struct Logits {
  Logits(const float* row, int64_t classes)
      : items(row), count(classes), best(std::max_element(row, row + classes) - row) {
    double total = 0;
    for (int64_t c = 0; c < classes; ++c) total += std::exp(double{row[c]} - row[best]);
    log_total = std::log(total);
  }
  double log_probability(int64_t c) const { return double{items[c]} - items[best] - log_total; }

  /// Cross-entropy against `targets`, or against class `label` if null. `gradient` may be null.
  double loss(const float* targets, int64_t label, double weight, float* gradient) const {
    const double total = targets ? std::accumulate(targets, targets + count, 0.0) : 1;
    double sum = 0;
    for (int64_t c = 0; c < count; ++c) {
      const double target = targets ? targets[c] : static_cast<double>(c == label);
      if (target != 0) sum -= target * log_probability(c);
      if (gradient)
        gradient[c] = static_cast<float>(weight * (total * std::exp(log_probability(c)) - target));
    }
    return sum;
  }

  const float* items;
  int64_t count;
  int64_t best;
  double log_total;
};

Result<Executable> cross_entropy(const KernelArgs& args) {
  const int64_t rows = args.node().input(0).dims()[0];
  const int64_t classes = args.node().input(0).dims()[1];
  const bool has_indices = args.node().input(1).element() == TENON_INT64;
  return [=](const RunArgs& run) -> Status {
    const double weight = *run.input<float>(2);
    double loss = 0;
    int64_t correct = 0;
    for (int64_t row = 0; row < rows; ++row) {
      const Logits logits(run.input<float>(0) + row * classes, classes);
      const float* targets = has_indices ? nullptr : run.input<float>(1) + row * classes;
      const int64_t label = has_indices ? run.input<int64_t>(1)[row]
                                        : std::max_element(targets, targets + classes) - targets;
      if (label < 0 || label >= classes)
        return invalid("class ", label, " is outside [0, ", classes - 1, "]");
      correct += label == logits.best ? 1 : 0;
      auto* gradients = run.output<float>(2);
      loss += logits.loss(targets, label, weight, gradients ? gradients + row * classes : nullptr);
    }
    *run.output<float>() = static_cast<float>(weight * loss);
    if (auto* count = run.output<int64_t>(1)) *count = correct;
    return {};
  };
}

Result<Executable> gradient_scale(const KernelArgs& args) {
  return [limit = double{args.node().real("clip_norm")}](const RunArgs& run) {
    double squares = 0;
    for (size_t i = 1; i < run.inputs().size(); ++i)
      for (const double item : Span(run.input<float>(i), run.inputs()[i].type().count()))
        squares += item * item;
    const double scale = limit > 0 ? std::min(1.0, limit / (std::sqrt(squares) + 1e-6)) : 1;
    const bool is_finite = std::isfinite(*run.input<float>(0)) && std::isfinite(squares);
    *run.output<float>() = is_finite ? static_cast<float>(scale) : NAN;
    return Status();
  };
}

/// One element of a parameter, and of the optimiser's state for it.
struct Element {
  double weight = 0;
  std::array<double, 2> state{};
};

// Calls `update(run, element, gradient)` per element. The state inputs follow `scalars` scalars.
template <class Update>
Executable for_each_element(Node node, size_t scalars, Update update) {
  return [=, count = node.input(0).type().count()](const RunArgs& run) {
    const double scale = *run.input<float>(2);
    for (int64_t i = 0; i < count; ++i) {
      Element element{run.input<float>(0)[i]};
      for (size_t part = 0; part < element.state.size(); ++part)
        if (const auto* state = run.input<float>(2 + scalars + part))
          element.state[part] = state[i];
      if (!std::isnan(scale)) update(run, element, scale * run.input<float>(1)[i]);
      run.output<float>()[i] = static_cast<float>(element.weight);
      for (size_t part = 0; part < element.state.size(); ++part)
        if (auto* state = run.output<float>(1 + part))
          state[i] = static_cast<float>(element.state[part]);
    }
    return Status();
  };
}

Result<Executable> sgd_step(const KernelArgs& args) {
  const Node node = args.node();
  const double momentum = node.input(4) ? node.real("momentum") : 0;
  const double decay = node.real("weight_decay");
  const bool nesterov = node.integer("nesterov") != 0;
  return for_each_element(node, 2, [=](const RunArgs& run, Element& element, double gradient) {
    gradient += decay * element.weight;
    const double velocity = element.state[0] = momentum * element.state[0] + gradient;
    element.weight -= *run.input<float>(3) * (nesterov ? gradient + momentum * velocity : velocity);
  });
}

Result<Executable> adam_step(const KernelArgs& args) {
  const Node node = args.node();
  const double beta1 = node.real("beta1");
  const double beta2 = node.real("beta2");
  const double epsilon = node.real("epsilon");
  const double decay = node.real("weight_decay");
  const bool is_decoupled = node.integer("decoupled") != 0;
  return for_each_element(node, 3, [=](const RunArgs& run, Element& element, double gradient) {
    const double rate = *run.input<float>(3);
    const double count = *run.input<float>(4);
    if (is_decoupled) {
      element.weight *= 1 - rate * decay;
    } else {
      gradient += decay * element.weight;
    }
    auto& [mean, square] = element.state;
    mean = beta1 * mean + (1 - beta1) * gradient;
    square = beta2 * square + (1 - beta2) * gradient * gradient;
    element.weight -= rate * mean / (1 - std::pow(beta1, count)) /
                      (std::sqrt(square / (1 - std::pow(beta2, count))) + epsilon);
  });
}

}  // namespace

KernelTable training_kernels() {
  return {{"AdamStep", adam_step},
          {"CrossEntropy", cross_entropy},
          {"GradientScale", gradient_scale},
          {"SgdStep", sgd_step}};
}

}  // namespace tenon::reference
