// One time step of RNN, GRU or LSTM, for one direction and one batch entry.
#pragma once

#include <tenon/cpp/graph.hpp>

namespace tenon::reference {

struct Activation {
  double (*function)(double x, double alpha, double beta) = nullptr;
  double alpha = 0;
  double beta = 0;

  double operator()(double x) const { return function(x, alpha, beta); }
};

/// The activations of all directions. The core has already filled in default attributes.
std::vector<Activation> activations_of(Node node);

struct Cell {
  int64_t input_size = 0;
  int64_t hidden = 0;
  double clip = 0;
  bool input_forget = false;
  bool linear_before_reset = false;
  const Activation* activations = nullptr;

  /// In ONNX's layout, with `hidden` rows per gate.
  double* weights = nullptr;
  double* recurrence = nullptr;
  double* bias = nullptr;
  double* recurrence_bias = nullptr;
  double* peepholes = nullptr;

  double* input = nullptr;
  double* state = nullptr;
  double* cell_state = nullptr;  ///< LSTM's cell state. GRU uses it as scratch memory.
  double* sums = nullptr;        ///< One per row of the weights.
};

/// These read `input`, and update `state` and `cell_state`.
void step_rnn(const Cell& cell);
void step_gru(const Cell& cell);
void step_lstm(const Cell& cell);

}  // namespace tenon::reference
