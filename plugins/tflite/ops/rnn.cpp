#include "ops/recurrent.hpp"

namespace tenon::tflite {
namespace {

// From `first` on, the inputs are the weights, the recurrent weights, the bias and the state.
Direction rnn(OpContext& op, format::Activation activation, size_t first,
              ValueId auxiliary_weights = {}) {
  return [=, &op](const Sequence& sequence) {
    const ValueId weights = op.input(first);
    const ValueId recurrent = op.input(first + 1);
    const ValueId bias = op.input(first + 2);
    const auto step = [&](Emitter& body, const Values& terms, const Values& states) {
      const NewNode sum = dense(body, {states[0], body.capture(recurrent), terms[0]});
      return Values{body.add(body.activated(sum, activation, {TENON_FLOAT32}))};
    };
    Values states{read_state(op, first + 3, recurrent)};
    const auto name = onnx_activation(activation);
    const bool suits_onnx = name && bias && !sequence.auxiliary && !op.is_quantized(weights) &&
                            op.dim(recurrent, 1) != TENON_OPEN_DIM;
    const ValueId outputs =
        suits_onnx
            ? run_onnx(op, sequence, {"RNN", weights, recurrent, bias, {}, {*name}}, states)
            : iterate(op, sequence, {input_term(op, sequence, weights, bias, auxiliary_weights)},
                      states, step);
    write_state(op, first + 3, states[0]);
    return outputs;
  };
}

Translation rnn_step(OpContext& op) {
  return one_step(op, rnn(op, op.options<format::Rnn>().activation(), 1));
}

Translation unidirectional_rnn(OpContext& op) {
  const auto& options = op.options<format::SequenceRnn>();
  return unidirectional(op, options.is_time_major(), rnn(op, options.activation(), 1));
}

Translation bidirectional_rnn(OpContext& op) {
  const auto& options = op.options<format::BidirectionalRnn>();
  const bool has_weights = op.input(10) && op.dim(op.input(10), 0) != 0;
  return bidirectional(op, {options.is_time_major(), options.merges_outputs(), 9, has_weights},
                       rnn(op, options.activation(), 1, op.input(10)),
                       rnn(op, options.activation(), 5, op.input(11)));
}

// Each filter projects the input to one number, and applies time weights to its recent values. The
// state holds those as [batch, filters, memory]. Each output unit sums `rank` filters.
Translation svdf(OpContext& op) {
  const auto& options = op.options<format::Svdf>();
  if (options.rank() < 1) return invalid("its rank is ", options.rank());
  const bool is_integer = op.is_quantized(op.input(0));
  const ValueId over_time = is_integer ? op.input(2) : as_float_layer_weights(op, op.input(2));
  const TensorType stored = op.type(op.input(4));
  const ValueId batch = op.subshape(op.input(0), 0, 1);
  const ValueId old =
      op.add_like(stored, reshape(op.input(4), op.add(join({batch, op.shape(over_time)}))));
  const ValueId latest = op.add_like(stored, dense(op, {op.input(0), op.input(1)}));
  const ValueId memory =
      op.add_like(stored, join({op.add_like(stored, op.slice(old, 2, 1, INT64_MAX)),
                                op.add_like(stored, op.unsqueeze(latest, {2}))},
                               2));
  write_state(op, 4, memory);

  const ValueId filtered =
      op.add(reduce("ReduceSum", op.add({"Mul", {memory, over_time}}), op.list({2})));
  const ValueId by_unit =
      op.add(reshape(filtered, op.add(join({batch, op.list({-1, options.rank()})}))));
  NewNode sum = reduce("ReduceSum", by_unit, op.list({2}));
  if (op.input(3))
    sum = {"Add", {op.add(sum), with_kernel_types(op, {memory, over_time, op.input(3)}).bias}};
  // LiteRT's integer kernel applies no activation, and relies on the output's range to clamp.
  return op.activated(sum, is_integer ? format::Activation::NONE : options.activation());
}

}  // namespace

Translators rnn_translators() {
  return {
      {Builtin::BIDIRECTIONAL_SEQUENCE_RNN, bidirectional_rnn},
      {Builtin::RNN, rnn_step},
      {Builtin::SVDF, svdf},
      {Builtin::UNIDIRECTIONAL_SEQUENCE_RNN, unidirectional_rnn},
  };
}

}  // namespace tenon::tflite
