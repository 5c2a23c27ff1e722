#include "base/rnn_cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tenon::reference {
namespace {

struct NamedFunction {
  std::string_view name;
  decltype(Activation::function) function;
};

constexpr NamedFunction functions[] = {
    {"Affine", [](double x, double a, double b) { return a * x + b; }},
    {"Elu", [](double x, double a, double) { return x < 0 ? a * std::expm1(x) : x; }},
    {"HardSigmoid", [](double x, double a, double b) { return std::clamp(a * x + b, 0.0, 1.0); }},
    {"LeakyRelu", [](double x, double a, double) { return x < 0 ? a * x : x; }},
    {"Relu", [](double x, double, double) { return std::max(x, 0.0); }},
    {"ScaledTanh", [](double x, double a, double b) { return a * std::tanh(b * x); }},
    {"Sigmoid", [](double x, double, double) { return 1 / (1 + std::exp(-x)); }},
    {"Softplus", [](double x, double,
                    double) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }},
    {"Softsign", [](double x, double, double) { return x / (1 + std::abs(x)); }},
    {"Tanh", [](double x, double, double) { return std::tanh(x); }},
    {"ThresholdedRelu", [](double x, double a, double) { return x > a ? x : 0.0; }},
};

// Independent accumulators let the compiler vectorise the loop.
double dot(const double* a, const double* b, int64_t count) {
  constexpr int64_t lanes = 8;
  std::array<double, lanes> sums{};
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes)
    for (int64_t lane = 0; lane < lanes; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  double total = 0;
  for (; i < count; ++i) total += a[i] * b[i];
  for (const double sum : sums) total += sum;
  return total;
}

double from_input(const Cell& cell, int64_t row) {
  return cell.bias[row] + dot(cell.weights + row * cell.input_size, cell.input, cell.input_size);
}

double from_state(const Cell& cell, int64_t row, const double* state) {
  return cell.recurrence_bias[row] + dot(cell.recurrence + row * cell.hidden, state, cell.hidden);
}

void sum_gates(const Cell& cell, int64_t gates) {
  for (int64_t row = 0; row < gates * cell.hidden; ++row)
    cell.sums[row] = from_input(cell, row) + from_state(cell, row, cell.state);
}

double activate(const Cell& cell, size_t activation, double sum) {
  return cell.activations[activation](std::clamp(sum, -cell.clip, cell.clip));
}

}  // namespace

std::vector<Activation> activations_of(Node node) {
  std::vector<Activation> activations;
  for (const std::string_view name : node.texts("activations")) {
    const size_t index = activations.size();
    activations.push_back({std::ranges::find(functions, name, &NamedFunction::name)->function,
                           node.reals("activation_alpha")[index],
                           node.reals("activation_beta")[index]});
  }
  return activations;
}

void step_rnn(const Cell& cell) {
  sum_gates(cell, 1);
  for (int64_t i = 0; i < cell.hidden; ++i) cell.state[i] = activate(cell, 0, cell.sums[i]);
}

// The gates are update, reset and candidate.
void step_gru(const Cell& cell) {
  const int64_t hidden = cell.hidden;
  sum_gates(cell, 2);
  for (int64_t i = 0; i < 2 * hidden; ++i) cell.sums[i] = activate(cell, 0, cell.sums[i]);
  const double* update = cell.sums;
  const double* reset = update + hidden;
  double* previous = cell.cell_state;
  for (int64_t i = 0; i < hidden; ++i)
    previous[i] = cell.linear_before_reset ? cell.state[i] : cell.state[i] * reset[i];
  for (int64_t i = 0; i < hidden; ++i) {
    double recurrent = from_state(cell, 2 * hidden + i, previous);
    if (cell.linear_before_reset) recurrent *= reset[i];
    const double candidate = activate(cell, 1, from_input(cell, 2 * hidden + i) + recurrent);
    cell.state[i] = (1 - update[i]) * candidate + update[i] * cell.state[i];
  }
}

void step_lstm(const Cell& cell) {
  enum Gate : int64_t { input, output, forget, candidate };
  sum_gates(cell, 4);
  for (int64_t i = 0; i < cell.hidden; ++i) {
    double& cell_state = cell.cell_state[i];
    const auto gate_value = [&](Gate gate) {
      const int64_t row = gate * cell.hidden + i;
      return activate(cell, 0, cell.sums[row] + cell.peepholes[row] * cell_state);
    };
    const double input_gate = gate_value(input);
    const double forget_gate = cell.input_forget ? 1 - input_gate : gate_value(forget);
    cell_state = forget_gate * cell_state +
                 input_gate * activate(cell, 1, cell.sums[candidate * cell.hidden + i]);
    cell.state[i] = gate_value(output) * cell.activations[2](cell_state);
  }
}

}  // namespace tenon::reference
