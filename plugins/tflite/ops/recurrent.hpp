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

/// Adds one direction, updates its states, and gives its outputs in the layout of the sequence.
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

/// The part of a gate that does not depend on the state, for all steps at once. The result is
/// quantised as `like` is.
ValueId input_term(OpContext& op, const Sequence& sequence, ValueId weights, ValueId bias,
                   ValueId auxiliary_weights, const TensorType& like = {});

/// A state among the operator's inputs, as [batch, width], where `sized` is [width, ...].
ValueId read_state(OpContext& op, size_t index, ValueId sized);
void write_state(OpContext& op, size_t index, ValueId value);

/// Gives the next states, of which the first is the output. It reads the operator's values through
/// `Formula::take`.
using Step = std::function<Values(Emitter& body, const Values& terms, const Values& states)>;

/// Runs `step` over the sequence, on each step's share of `terms`. Gives the outputs, and leaves
/// the last states in `states`.
ValueId iterate(OpContext& op, const Sequence& sequence, const Values& terms, Values& states,
                const Step& step);

/// ONNX's name for the activation, if its recurrent operators have one.
std::optional<std::string> onnx_activation(format::Activation activation);

/// One direction of ONNX's LSTM or RNN. The weights lack the axis of directions.
struct OnnxLayer {
  const char* op;
  ValueId weights, recurrent_weights, bias, peepholes;
  std::vector<std::string> activations;
};
/// As `iterate`.
ValueId run_onnx(OpContext& op, const Sequence& sequence, const OnnxLayer& layer, Values& states);

}  // namespace tenon::tflite
