// The LSTMs. An integer one computes its gates in float, and rounds and saturates the sums and the
// states where LiteRT stores them.
#include <algorithm>
#include <array>

#include "ops/recurrent.hpp"

namespace tenon::tflite {
namespace {

using format::Activation;
using Side = Operation::Side;

enum GateIndex : size_t { input_gate, forget_gate, cell_gate, output_gate, gate_count };

// Where one direction's operands start among the operator's inputs.
struct Places {
  size_t weights = 1, states = 18;
  std::optional<size_t> norms = 20;
  std::optional<size_t> auxiliary_weights{};
};

struct Gate {
  ValueId weights, recurrent_weights, peephole, bias, norm, auxiliary_weights;
  TensorType sums;
};

struct Lstm {
  std::array<Gate, gate_count> gates;
  ValueId projection, projection_bias;
  TensorType hidden, output, cell;  // `hidden` is what the projection reads.
  Activation activation = Activation::TANH;
  float cell_clip = 0, projection_clip = 0;
  bool is_diagonal = false;  // The recurrent weights are vectors.
};

// Early converters wrote an empty tensor for an input that is left out.
ValueId optional_input(Operation& op, std::optional<size_t> first, size_t offset) {
  const ValueId value = first ? op.input(*first + offset) : ValueId();
  if (op.extent(value, 0) == 0) return {};
  return op.is_quantized(op.input(0)) ? value : as_float_layer_weights(op, value);
}

// Sums are 16-bit with 12 fractional bits, unless they are yet to be normalised.
void add_integer_types(Operation& op, Lstm& lstm) {
  constexpr size_t hidden_place = 4;
  const bool has_16_bit_gates = op.saved_type(Side::intermediates, 5).element == TENON_UNDEFINED;
  if (has_16_bit_gates) lstm.hidden = op.saved_type(Side::intermediates, hidden_place);
  for (size_t i = 0; i < gate_count; ++i) {
    Gate& gate = lstm.gates[i];
    if (const auto norm = op.type(gate.norm).quantization; norm && has_16_bit_gates) {
      gate.sums = op.saved_type(Side::intermediates, i);
      gate.bias = with_scales(op, gate.bias, {norm->scales[0] / 1024});
    } else if (has_16_bit_gates) {
      gate.sums = {.element = TENON_INT16, .quantization = Quantization{{1.0F / 4096}}};
    }
  }
  lstm.activation = Activation::TANH;
}

template <class Options>
Lstm read_lstm(Operation& op, const Options& options, const Places& places) {
  const auto weight = [&](size_t offset) { return optional_input(op, places.weights, offset); };
  Lstm lstm;
  for (size_t i = 0; i < gate_count; ++i) {
    const ValueId peephole = i == cell_gate ? ValueId() : weight(8 + std::min<size_t>(i, 2));
    lstm.gates[i] = {weight(i),
                     weight(4 + i),
                     peephole,
                     weight(11 + i),
                     optional_input(op, places.norms, i),
                     optional_input(op, places.auxiliary_weights, i),
                     {}};
  }
  lstm.projection = weight(15);
  lstm.projection_bias = weight(16);
  lstm.output = op.type(op.input(places.states));
  lstm.cell = op.type(op.input(places.states + 1));
  lstm.activation = options.activation();
  lstm.cell_clip = options.cell_clip();
  lstm.projection_clip = options.projection_clip();
  lstm.is_diagonal = op.has_rank(lstm.gates[cell_gate].recurrent_weights, 1);
  if (op.is_quantized(op.input(0))) add_integer_types(op, lstm);
  return lstm;
}

ValueId real(Formula& at, float item) { return at.scalar(item, TENON_FLOAT32); }

NewNode clipped(Formula& at, NewNode node, float limit) {
  if (limit <= 0) return node;
  return {"Clip", {at.add(std::move(node)), real(at, -limit), real(at, limit)}};
}

// A gate before its activation.
ValueId gate_sum(Formula& at, const Lstm& lstm, const Gate& gate, ValueId term, ValueId output,
                 ValueId cell) {
  const ValueId weights = at.take(gate.recurrent_weights);
  const ValueId feedback =
      at.add(lstm.is_diagonal ? NewNode{"Mul", {output, weights}} : dense(at, {output, weights}));
  ValueId sum = at.add_like(gate.sums, {"Add", {term, feedback}});
  if (gate.peephole)
    sum = at.add_like(gate.sums, {"Add", {sum, at.add({"Mul", {cell, at.take(gate.peephole)}})}});
  if (!gate.norm) return sum;
  return at.add({"LayerNormalization",
                 {at.converted(sum, TENON_FLOAT32), at.take(gate.norm), at.take(gate.bias)},
                 {{"epsilon", 1e-8F}}});
}

// The states are the output and the cell.
Values lstm_step(Formula& at, const Lstm& lstm, const Values& terms, const Values& states) {
  const auto sum = [&](GateIndex index, ValueId cell) {
    return gate_sum(at, lstm, lstm.gates[index], terms[index], states[0], cell);
  };
  const auto activate = [&](ValueId value) {
    return at.add(at.activation(value, lstm.activation, TENON_FLOAT32));
  };
  const ValueId forget = at.add({"Sigmoid", {sum(forget_gate, states[1])}});
  const ValueId admit = at.add(terms[input_gate] ? NewNode{"Sigmoid", {sum(input_gate, states[1])}}
                                                 : NewNode{"Sub", {real(at, 1), forget}});
  const NewNode mixed{"Add",
                      {at.add({"Mul", {forget, states[1]}}),
                       at.add({"Mul", {admit, activate(sum(cell_gate, {}))}})}};
  const ValueId cell = at.add_like(lstm.cell, clipped(at, mixed, lstm.cell_clip));
  NewNode output{"Mul", {at.add({"Sigmoid", {sum(output_gate, cell)}}), activate(cell)}};
  if (lstm.projection) {
    const Layer layer{at.add_like(lstm.hidden, output), at.take(lstm.projection),
                      at.take(lstm.projection_bias)};
    output = clipped(at, dense(at, layer), lstm.projection_clip);
  }
  return {at.add_like(lstm.output, output), cell};
}

// ONNX clips the gates and not the cell, and would have quantised weights widened for good.
std::optional<OnnxLayer> as_onnx(Operation& op, const Lstm& lstm, const Sequence& sequence) {
  const auto name = onnx_activation(lstm.activation);
  const Gate& first = lstm.gates[input_gate];
  if (!name || lstm.cell_clip > 0 || lstm.projection || lstm.is_diagonal || sequence.auxiliary ||
      !first.weights || first.norm || op.is_quantized(first.weights) ||
      op.extent(first.recurrent_weights, 1) == TENON_OPEN_DIM)
    return std::nullopt;
  const auto joined = [&](ValueId Gate::* member) {
    Values parts;
    for (const GateIndex index : {input_gate, output_gate, forget_gate, cell_gate})
      if (index != cell_gate || member != &Gate::peephole)
        parts.push_back(lstm.gates[index].*member);
    return op.add(join(parts));
  };
  return OnnxLayer{"LSTM",
                   joined(&Gate::weights),
                   joined(&Gate::recurrent_weights),
                   joined(&Gate::bias),
                   first.peephole ? joined(&Gate::peephole) : ValueId(),
                   {"Sigmoid", *name, *name}};
}

ValueId run_lstm(Operation& op, const Lstm& lstm, const Sequence& sequence, size_t first_state) {
  const ValueId cell_sized = lstm.gates[cell_gate].weights;
  Values states{read_state(op, first_state, lstm.projection ? lstm.projection : cell_sized),
                read_state(op, first_state + 1, cell_sized)};
  ValueId outputs;
  if (const auto layer = as_onnx(op, lstm, sequence)) {
    outputs = run_onnx(op, sequence, *layer, states);
  } else {
    Values terms;
    for (const Gate& gate : lstm.gates)
      terms.push_back(gate.weights ? input_term(op, sequence, gate.weights,
                                                gate.norm ? ValueId() : gate.bias,
                                                gate.auxiliary_weights, gate.sums)
                                   : ValueId());
    outputs = iterate(op, sequence, terms, states,
                      [&](Formula& at, const Values& step_terms, const Values& old_states) {
                        return lstm_step(at, lstm, step_terms, old_states);
                      });
  }
  write_state(op, first_state, states[0]);
  write_state(op, first_state + 1, states[1]);
  return outputs;
}

template <class Options>
Direction direction(Operation& op, const Places& places = {}) {
  return [&op, places](const Sequence& sequence) {
    return run_lstm(op, read_lstm(op, op.options<Options>(), places), sequence, places.states);
  };
}

// The inputs are the data, the last output, all weights, the bias and the cell. Two more outputs
// show what the one product reads and gives.
Translation basic_lstm(Operation& op) {
  const ValueId both = op.add_like(op.output_type(2), join({op.input(0), op.input(1)}, -1));
  const ValueId sums = op.add_like(op.output_type(3), dense(op, {both, op.input(2), op.input(3)}));
  const Values gates = op.add_with_outputs(
      gate_count, {"Split",
                   {op.converted(sums, TENON_FLOAT32)},
                   {{"axis", int64_t{-1}}, {"num_outputs", int64_t{gate_count}}}});
  const auto gated = [&](ValueId gate, ValueId value) {
    return NewNode{"Mul", {op.add({"Sigmoid", {gate}}), value}};
  };
  const ValueId admitted = op.add(gated(gates[0], op.add({"Tanh", {gates[1]}})));
  const ValueId cell =
      op.add_like(op.output_type(1), {"Add", {admitted, op.add(gated(gates[2], op.input(4)))}});
  const ValueId output = op.add_like_output(gated(gates[3], op.add({"Tanh", {cell}})));
  op.update_input(1, output);
  op.update_input(4, cell);
  return passing_on({output, cell, both, sums});
}

Translation single_lstm(Operation& op) {
  if (op.options<format::Lstm>().kernel() == format::LstmKernel::BASIC) return basic_lstm(op);
  return one_step(op, direction<format::Lstm>(op));
}

Translation one_way_lstm(Operation& op) {
  return one_way(op, op.options<format::SequenceLstm>().is_time_major(),
                 direction<format::SequenceLstm>(op));
}

Translation two_way_lstm(Operation& op) {
  const auto& options = op.options<format::TwoWayLstm>();
  const Places forward{.weights = 1, .states = 35, .norms = {}, .auxiliary_weights = 40};
  const Places backward{.weights = 18, .states = 37, .norms = {}, .auxiliary_weights = 44};
  const bool has_weights = !!optional_input(op, forward.auxiliary_weights, forget_gate);
  return two_ways(op, {options.is_time_major(), options.merges_outputs(), 39, has_weights},
                  direction<format::TwoWayLstm>(op, forward),
                  direction<format::TwoWayLstm>(op, backward));
}

}  // namespace

Rules lstm_rules() {
  return {
      {Builtin::BIDIRECTIONAL_SEQUENCE_LSTM, two_way_lstm},
      {Builtin::LSTM, single_lstm},
      {Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM, one_way_lstm},
  };
}

}  // namespace tenon::tflite
