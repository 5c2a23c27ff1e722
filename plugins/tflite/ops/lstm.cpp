// The LSTM operators. An integer LSTM computes its gates in float, but rounds and saturates the
// gate sums and the states wherever LiteRT stores them as integers.
#include <algorithm>
#include <array>

#include "ops/recurrent.hpp"

namespace tenon::tflite {
namespace {

using format::Activation;
using Role = OpContext::Role;

enum GateIndex : size_t { input_gate, forget_gate, cell_gate, output_gate, gate_count };

// Where one direction's operands start among the operator's inputs.
struct InputLayout {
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

// Early converters wrote an empty tensor for an omitted input.
ValueId optional_input(OpContext& op, std::optional<size_t> first, size_t offset) {
  const ValueId value = first ? op.input(*first + offset) : ValueId();
  if (op.dim(value, 0) == 0) return {};
  return op.is_quantized(op.input(0)) ? value : as_float_layer_weights(op, value);
}

// Gate sums are Q3.12, except with layer normalisation, where the intermediates give their type.
void add_integer_types(OpContext& op, Lstm& lstm) {
  constexpr size_t hidden_index = 4;
  const bool has_16_bit_gates = op.saved_type(Role::intermediates, 5).element == TENON_UNDEFINED;
  if (has_16_bit_gates) lstm.hidden = op.saved_type(Role::intermediates, hidden_index);
  for (size_t i = 0; i < gate_count; ++i) {
    Gate& gate = lstm.gates[i];
    if (const auto norm = op.type(gate.norm).quantization; norm && has_16_bit_gates) {
      gate.sums = op.saved_type(Role::intermediates, i);
      gate.bias = with_scales(op, gate.bias, {norm->scales[0] / 1024});
    } else if (has_16_bit_gates) {
      gate.sums = {.element = TENON_INT16, .quantization = Quantization{{1.0F / 4096}}};
    }
  }
  lstm.activation = Activation::TANH;
}

template <class Options>
Lstm read_lstm(OpContext& op, const Options& options, const InputLayout& layout) {
  const auto weight = [&](size_t offset) { return optional_input(op, layout.weights, offset); };
  Lstm lstm;
  for (size_t i = 0; i < gate_count; ++i) {
    const ValueId peephole = i == cell_gate ? ValueId() : weight(8 + std::min<size_t>(i, 2));
    lstm.gates[i] = {weight(i),
                     weight(4 + i),
                     peephole,
                     weight(11 + i),
                     optional_input(op, layout.norms, i),
                     optional_input(op, layout.auxiliary_weights, i),
                     {}};
  }
  lstm.projection = weight(15);
  lstm.projection_bias = weight(16);
  lstm.output = op.type(op.input(layout.states));
  lstm.cell = op.type(op.input(layout.states + 1));
  lstm.activation = options.activation();
  lstm.cell_clip = options.cell_clip();
  lstm.projection_clip = options.projection_clip();
  lstm.is_diagonal = op.has_rank(lstm.gates[cell_gate].recurrent_weights, 1);
  if (op.is_quantized(op.input(0))) add_integer_types(op, lstm);
  return lstm;
}

ValueId float_scalar(Emitter& body, float item) { return body.scalar(item, TENON_FLOAT32); }

NewNode clipped(Emitter& body, NewNode node, float limit) {
  if (limit <= 0) return node;
  return {"Clip",
          {body.add(std::move(node)), float_scalar(body, -limit), float_scalar(body, limit)}};
}

// A gate before its activation.
ValueId gate_sum(Emitter& body, const Lstm& lstm, const Gate& gate, ValueId term, ValueId output,
                 ValueId cell) {
  const ValueId weights = body.capture(gate.recurrent_weights);
  const ValueId feedback = body.add(lstm.is_diagonal ? NewNode{"Mul", {output, weights}}
                                                     : dense(body, {output, weights}));
  ValueId sum = body.add_like(gate.sums, {"Add", {term, feedback}});
  if (gate.peephole)
    sum = body.add_like(gate.sums,
                        {"Add", {sum, body.add({"Mul", {cell, body.capture(gate.peephole)}})}});
  if (!gate.norm) return sum;
  return body.add(
      {"LayerNormalization",
       {body.converted(sum, TENON_FLOAT32), body.capture(gate.norm), body.capture(gate.bias)},
       {{"epsilon", 1e-8F}}});
}

// The states are the output and the cell.
Values lstm_step(Emitter& body, const Lstm& lstm, const Values& terms, const Values& states) {
  const auto sum = [&](GateIndex index, ValueId cell) {
    return gate_sum(body, lstm, lstm.gates[index], terms[index], states[0], cell);
  };
  const auto activate = [&](ValueId value) {
    return body.add(body.activation(value, lstm.activation, TENON_FLOAT32));
  };
  const ValueId forget = body.add({"Sigmoid", {sum(forget_gate, states[1])}});
  const ValueId admit =
      body.add(terms[input_gate] ? NewNode{"Sigmoid", {sum(input_gate, states[1])}}
                                 : NewNode{"Sub", {float_scalar(body, 1), forget}});
  const NewNode mixed{"Add",
                      {body.add({"Mul", {forget, states[1]}}),
                       body.add({"Mul", {admit, activate(sum(cell_gate, {}))}})}};
  const ValueId cell = body.add_like(lstm.cell, clipped(body, mixed, lstm.cell_clip));
  NewNode output{"Mul", {body.add({"Sigmoid", {sum(output_gate, cell)}}), activate(cell)}};
  if (lstm.projection) {
    const Layer layer{body.add_like(lstm.hidden, output), body.capture(lstm.projection),
                      body.capture(lstm.projection_bias)};
    output = clipped(body, dense(body, layer), lstm.projection_clip);
  }
  return {body.add_like(lstm.output, output), cell};
}

// Uses ONNX's LSTM if it is equivalent. It clips gates, not the cell, and needs float weights.
std::optional<OnnxLayer> as_onnx(OpContext& op, const Lstm& lstm, const Sequence& sequence) {
  const auto name = onnx_activation(lstm.activation);
  const Gate& first = lstm.gates[input_gate];
  if (!name || lstm.cell_clip > 0 || lstm.projection || lstm.is_diagonal || sequence.auxiliary ||
      !first.weights || first.norm || op.is_quantized(first.weights) ||
      op.dim(first.recurrent_weights, 1) == TENON_OPEN_DIM)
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

ValueId run_lstm(OpContext& op, const Lstm& lstm, const Sequence& sequence, size_t first_state) {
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
                      [&](Emitter& body, const Values& step_terms, const Values& old_states) {
                        return lstm_step(body, lstm, step_terms, old_states);
                      });
  }
  write_state(op, first_state, states[0]);
  write_state(op, first_state + 1, states[1]);
  return outputs;
}

template <class Options>
Direction lstm_direction(OpContext& op, const InputLayout& layout = {}) {
  return [&op, layout](const Sequence& sequence) {
    return run_lstm(op, read_lstm(op, op.options<Options>(), layout), sequence, layout.states);
  };
}

// The inputs are the data, the previous output, the concatenated weights, the bias and the cell.
// The last two outputs are the input and the result of the single GEMM.
Translation basic_lstm(OpContext& op) {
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
  return identity_outputs({output, cell, both, sums});
}

Translation single_lstm(OpContext& op) {
  if (op.options<format::Lstm>().kernel() == format::LstmKernel::BASIC) return basic_lstm(op);
  return one_step(op, lstm_direction<format::Lstm>(op));
}

Translation unidirectional_lstm(OpContext& op) {
  return unidirectional(op, op.options<format::SequenceLstm>().is_time_major(),
                        lstm_direction<format::SequenceLstm>(op));
}

Translation bidirectional_lstm(OpContext& op) {
  const auto& options = op.options<format::BidirectionalLstm>();
  const InputLayout forward{.weights = 1, .states = 35, .norms = {}, .auxiliary_weights = 40};
  const InputLayout backward{.weights = 18, .states = 37, .norms = {}, .auxiliary_weights = 44};
  const bool has_weights = !!optional_input(op, forward.auxiliary_weights, forget_gate);
  return bidirectional(op, {options.is_time_major(), options.merges_outputs(), 39, has_weights},
                       lstm_direction<format::BidirectionalLstm>(op, forward),
                       lstm_direction<format::BidirectionalLstm>(op, backward));
}

}  // namespace

Translators lstm_translators() {
  return {
      {Builtin::BIDIRECTIONAL_SEQUENCE_LSTM, bidirectional_lstm},
      {Builtin::LSTM, single_lstm},
      {Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM, unidirectional_lstm},
  };
}

}  // namespace tenon::tflite
