// What the recurrent operators share: their layouts, their states and the loop over time.
#pragma once

#include "ops/translators.hpp"
#include "ops/weights.hpp"

namespace tenon::tflite {

/// What one direction of a recurrent layer reads.
struct Sequence {
  ValueId data;  ///< [time, batch, features], or [batch, features] for a single step.
  ValueId auxiliary{};
  bool is_single_step = false;
  bool is_backward = false;
};

/// Adds one direction, updates its states, and returns its outputs in the sequence's layout.
using Direction = std::function<ValueId(const Sequence&)>;

Translation one_step(OpContext& op, const Direction& direction);
Translation unidirectional(OpContext& op, bool is_time_major, const Direction& direction);

struct BidirectionalOptions {
  bool is_time_major, merges_outputs;
  size_t auxiliary_input;
  bool has_auxiliary_weights;
};
Translation bidirectional(OpContext& op, const BidirectionalOptions& layout,
                          const Direction& forward, const Direction& backward);

/// The input's contribution to a gate, as one GEMM over all time steps, quantised as `like` is.
ValueId input_term(OpContext& op, const Sequence& sequence, ValueId weights, ValueId bias,
                   ValueId auxiliary_weights, const TensorType& like = {});

/// Reads input `index` as a [batch, width] state, where `sized` has the shape [width, ...].
ValueId read_state(OpContext& op, size_t index, ValueId sized);
void write_state(OpContext& op, size_t index, ValueId value);

/// Returns the next states, of which the first is also the output. It must read the operator's
/// other values through `body.capture`.
using Step = std::function<Values(Emitter& body, const Values& terms, const Values& states)>;

/// Runs `step` in a Loop, on each time step's slice of `terms`. Returns the stacked outputs, and
/// leaves the final states in `states`.
ValueId iterate(OpContext& op, const Sequence& sequence, const Values& terms, Values& states,
                const Step& step);

/// ONNX's name for the activation, if its recurrent operators have one.
std::optional<std::string> onnx_activation(format::Activation activation);

/// One direction of ONNX's LSTM or RNN. The weights have no num_directions axis.
struct OnnxLayer {
  const char* op;
  ValueId weights, recurrent_weights, bias, peepholes;
  std::vector<std::string> activations;
};
/// Like `iterate`, but with a single ONNX node instead of a Loop.
ValueId run_onnx(OpContext& op, const Sequence& sequence, const OnnxLayer& layer, Values& states);

}  // namespace tenon::tflite
