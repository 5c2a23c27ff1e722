#include "ops/recurrent.hpp"

namespace tenon::tflite {
namespace {

NewNode swap_batch_and_time(ValueId value) { return transpose(value, {1, 0, 2}); }

ValueId time_major(OpContext& op, ValueId value, bool is_time_major) {
  return is_time_major || !value ? value : op.add_like_input(swap_batch_and_time(value));
}

NewNode in_layout(ValueId outputs, bool is_time_major) {
  return is_time_major ? identity(outputs) : swap_batch_and_time(outputs);
}

ValueId in_running_order(OpContext& op, const Sequence& sequence, ValueId value) {
  return sequence.is_backward ? op.add_like_input(op.slice(value, 0, -1, INT64_MIN, -1)) : value;
}

}  // namespace

Translation one_step(OpContext& op, const Direction& direction) {
  return identity(direction({.data = op.input(0), .is_single_step = true}));
}

Translation unidirectional(OpContext& op, bool is_time_major, const Direction& direction) {
  return in_layout(direction({time_major(op, op.input(0), is_time_major)}), is_time_major);
}

Translation bidirectional(OpContext& op, const BidirectionalOptions& layout,
                          const Direction& forward, const Direction& backward) {
  const ValueId data = time_major(op, op.input(0), layout.is_time_major);
  ValueId second = op.input(layout.auxiliary_input);
  if (op.dim(second, 0) == 0) second = {};
  second = time_major(op, second, layout.is_time_major);
  // If there are no auxiliary weights, the auxiliary input is the backward direction's main input.
  const ValueId auxiliary = layout.has_auxiliary_weights ? second : ValueId();
  const ValueId ahead = forward({data, auxiliary});
  const ValueId behind = backward(
      {.data = second && !auxiliary ? second : data, .auxiliary = auxiliary, .is_backward = true});
  if (layout.merges_outputs)
    return in_layout(op.add_like_input(join({ahead, behind}, 2)), layout.is_time_major);
  return std::vector{in_layout(ahead, layout.is_time_major),
                     in_layout(behind, layout.is_time_major)};
}

ValueId input_term(OpContext& op, const Sequence& sequence, ValueId weights, ValueId bias,
                   ValueId auxiliary_weights, const TensorType& like) {
  const auto product = [&](ValueId data, ValueId matrix, ValueId offset) {
    const ValueId shape = op.add(join({op.list({-1}), op.subshape(matrix, 1, 2)}));
    return op.add_like(like, dense(op, {op.add_like_input(reshape(data, shape)), matrix, offset}));
  };
  ValueId term = product(sequence.data, weights, bias);
  if (sequence.auxiliary)
    term = op.add_like(like, {"Add", {term, product(sequence.auxiliary, auxiliary_weights, {})}});
  if (sequence.is_single_step) return term;
  const ValueId shape =
      op.add(join({op.subshape(sequence.data, 0, 2), op.subshape(weights, 0, 1)}));
  return op.add_like_input(reshape(term, shape));
}

ValueId read_state(OpContext& op, size_t index, ValueId sized) {
  if (op.has_rank(op.input(index), 2)) return op.input(index);
  return op.add_like_input(
      reshape(op.input(index), op.add(join({op.list({-1}), op.subshape(sized, 0, 1)}))));
}

void write_state(OpContext& op, size_t index, ValueId value) {
  op.update_input(index, op.add_like_input(reshape(value, op.shape(op.input(index)))));
}

ValueId iterate(OpContext& op, const Sequence& sequence, const Values& terms, Values& states,
                const Step& step) {
  if (sequence.is_single_step) {
    states = step(op, terms, states);
    return states[0];
  }
  Result<Emitter> body = op.nested();
  if (!body) return op.fail(body.error());
  const ValueId time = body->add_input({TENON_INT64});
  Values outputs{body->add_input({TENON_BOOL})};
  Values before;
  for (const ValueId state : states) before.push_back(body->add_input(op.type(state)));
  Values slices;
  for (const ValueId term : terms)
    slices.push_back(term ? body->add_like_input(
                                gather(body->capture(in_running_order(op, sequence, term)), time))
                          : term);
  const Values after = step(*body, slices, before);
  outputs.insert(outputs.end(), after.begin(), after.end());
  outputs.push_back(after[0]);
  body->add_outputs(outputs);

  Values inputs{op.as_scalar(op.subshape(sequence.data, 0, 1)), ValueId()};
  inputs.insert(inputs.end(), states.begin(), states.end());
  inputs.insert(inputs.end(), body->captured().begin(), body->captured().end());
  const Attributes attributes{{"body", body->builder()}, {"carried", std::ssize(states)}};
  states = op.add_with_outputs(states.size() + 1, in_tenon_domain("Loop", inputs, attributes));
  const ValueId stacked = states.back();
  states.pop_back();
  // Shape inference cannot tell a Loop's trip count, so reshape to make the output's shape known.
  const ValueId shape =
      op.add(join({op.subshape(sequence.data, 0, 2), op.subshape(states[0], 1, 2)}));
  return in_running_order(op, sequence, op.add_like_input(reshape(stacked, shape)));
}

std::optional<std::string> onnx_activation(format::Activation activation) {
  if (activation == format::Activation::TANH) return "Tanh";
  if (activation == format::Activation::RELU) return "Relu";
  return std::nullopt;
}

ValueId run_onnx(OpContext& op, const Sequence& sequence, const OnnxLayer& layer, Values& states) {
  const auto lifted = [&](ValueId value) {
    return value ? op.add(op.unsqueeze(value, {0})) : value;
  };
  // ONNX has a second bias, for the recurrent weights.
  const ValueId zeros = op.add({"Expand", {op.scalar(0), op.shape(layer.bias)}});
  Values inputs{sequence.is_single_step ? lifted(sequence.data) : sequence.data,
                lifted(layer.weights), lifted(layer.recurrent_weights),
                lifted(op.add(join({layer.bias, zeros}))), ValueId()};
  for (const ValueId state : states) inputs.push_back(lifted(state));
  if (layer.peepholes) inputs.push_back(lifted(layer.peepholes));
  const Attributes attributes{{"hidden_size", op.dim(layer.recurrent_weights, 1)},
                              {"activations", layer.activations},
                              {"direction", sequence.is_backward ? "reverse" : "forward"}};
  const Values results = op.add_with_outputs(1 + states.size(), {layer.op, inputs, attributes});
  for (size_t i = 0; i < states.size(); ++i) states[i] = op.add(op.squeeze(results[1 + i], {0}));
  return sequence.is_single_step ? states[0] : op.add(op.squeeze(results[0], {1}));
}

}  // namespace tenon::tflite
