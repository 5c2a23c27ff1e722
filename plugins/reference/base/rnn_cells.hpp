// One step of a recurrent layer, for one direction and one entry of the batch.
#pragma once

#include <tenon/cpp/graph.hpp>

namespace tenon::reference {

struct Activation {
  double (*function)(double x, double alpha, double beta) = nullptr;
  double alpha = 0;
  double beta = 0;

  double operator()(double x) const { return function(x, alpha, beta); }
};

/// The node's settled activations, for all its directions.
std::vector<Activation> activations_of(Node node);

struct Cell {
  int64_t input_size = 0;  ///< The length of an input.
  int64_t hidden = 0;
  double clip = 0;
  bool input_forget = false;
  bool linear_before_reset = false;
  const Activation* activations = nullptr;

  /// As in ONNX, with `hidden` rows for each gate.
  double* weights = nullptr;
  double* recurrence = nullptr;
  double* bias = nullptr;
  double* recurrence_bias = nullptr;
  double* peepholes = nullptr;

  double* input = nullptr;
  double* state = nullptr;
  double* cell_state = nullptr;  ///< An LSTM's second state. A GRU works in it.
  double* sums = nullptr;        ///< For each row of the weights.
};

/// These read the input, and update the states.
void step_rnn(const Cell& cell);
void step_gru(const Cell& cell);
void step_lstm(const Cell& cell);

}  // namespace tenon::reference
