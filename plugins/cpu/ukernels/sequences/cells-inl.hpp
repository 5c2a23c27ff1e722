// The elementwise part of one step of LSTM, GRU and RNN, in one pass over the gates.

// e^x - 1 for x <= 0. Near zero the difference would cancel, so a Taylor series is used there.
HWY_INLINE Vector exp_minus_one(Vector x) {
  const Vector near = polynomial(x, {1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 0.5F, 1.F});
  return hn::IfThenElse(hn::Gt(x, splat(-0.25F)), hn::Mul(near, x),
                        hn::Sub(exp_nonpositive(x), splat(1)));
}

HWY_INLINE Vector gate_tanh(Vector x) {
  const Vector e = exp_minus_one(hn::Mul(hn::Abs(x), splat(-2)));
  return hn::CopySign(hn::Div(e, hn::Add(e, splat(2))), x);
}

// max(x, 0) + log(1 + e^-|x|), where log(1 + e) = 2 artanh(e / (2 + e)).
HWY_INLINE Vector gate_softplus(Vector x) {
  const Vector e = exp_nonpositive(hn::Neg(hn::Abs(x)));
  const Vector s = hn::Div(e, hn::Add(e, splat(2)));
  const Vector series =
      polynomial(hn::Mul(s, s), {2.F / 13, 2.F / 11, 2.F / 9, 2.F / 7, 2.F / 5, 2.F / 3, 2.F});
  return hn::MulAdd(s, series, at_least(splat(0), x));
}

HWY_NOINLINE Vector any_activation(const GateActivation& activation, Vector x) {
  const Vector zero = splat(0);
  const Vector alpha = splat(activation.alpha);
  const Vector beta = splat(activation.beta);
  switch (activation.function) {
    case GateFunction::sigmoid:
      return logistic(x);
    case GateFunction::tanh:
      return gate_tanh(x);
    case GateFunction::affine:
      return hn::MulAdd(alpha, x, beta);
    case GateFunction::elu:
      return hn::IfThenElse(hn::Lt(x, zero), hn::Mul(alpha, exp_minus_one(at_most(zero, x))), x);
    case GateFunction::hard_sigmoid:
      return clamped(hn::MulAdd(alpha, x, beta), 0, 1);
    case GateFunction::leaky_relu:
      return hn::IfThenElse(hn::Lt(x, zero), hn::Mul(alpha, x), x);
    case GateFunction::relu:
      return at_least(zero, x);
    case GateFunction::scaled_tanh:
      return hn::Mul(alpha, gate_tanh(hn::Mul(beta, x)));
    case GateFunction::softplus:
      return gate_softplus(x);
    case GateFunction::softsign:
      return hn::Div(x, hn::Add(hn::Abs(x), splat(1)));
    case GateFunction::thresholded_relu:
      break;
  }
  return hn::IfThenElseZero(hn::Gt(x, alpha), x);
}

// One vector of a cell's units. The default activations are inlined.
struct Units {
  HWY_INLINE Vector load(const float* from, size_t gate = 0) const {
    return load_first(from + gate * options.hidden + at, options.hidden - at);
  }
  HWY_INLINE void store(Vector value, float* to) const {
    store_first(value, to + at, options.hidden - at);
  }
  HWY_INLINE void finish(Vector state) const {
    store(state, step.state);
    store(state, step.out);
  }
  HWY_INLINE Vector sum(size_t gate) const {
    return hn::Add(load(step.from_input, gate), load(step.from_state, gate));
  }
  HWY_INLINE Vector clipped(Vector x) const { return clamped(x, -options.clip, options.clip); }

  HWY_INLINE Vector gate(Vector x) const {
    const GateActivation& first = options.activations[0];
    return HWY_LIKELY(first.function == GateFunction::sigmoid) ? logistic(clipped(x))
                                                               : any_activation(first, clipped(x));
  }
  HWY_INLINE Vector activated(size_t index, Vector x) const {
    const GateActivation& chosen = options.activations[index];
    return HWY_LIKELY(chosen.function == GateFunction::tanh) ? gate_tanh(x)
                                                             : any_activation(chosen, x);
  }

  const CellOptions& options;
  const CellStep& step;
  size_t at = 0;
};

// The cell state and the output have a loop each, because shorter chains overlap better.
void lstm_cell(const CellOptions& options, const CellStep& step) {
  enum Gate : size_t { input, output, forget, candidate };
  const auto gate = [&](const Units& units, Gate which, Vector cell) TENON_INLINED {
    const Vector sum = units.sum(which);
    return units.gate(step.peepholes ? hn::MulAdd(units.load(step.peepholes, which), cell, sum)
                                     : sum);
  };
  for (Units units{options, step}; units.at < options.hidden; units.at += lanes) {
    const Vector cell = units.load(step.memory);
    const Vector admitted = gate(units, input, cell);
    const Vector kept =
        options.input_forget ? hn::Sub(splat(1), admitted) : gate(units, forget, cell);
    const Vector offered = units.activated(1, units.clipped(units.sum(candidate)));
    units.store(hn::MulAdd(kept, cell, hn::Mul(admitted, offered)), step.memory);
  }
  for (Units units{options, step}; units.at < options.hidden; units.at += lanes) {
    const Vector cell = units.load(step.memory);
    units.finish(hn::Mul(gate(units, output, cell), units.activated(2, cell)));
  }
}

enum GruGate : size_t { update_gate, reset_gate, candidate_gate };

void gru_reset(const CellOptions& options, const CellStep& step) {
  for (Units units{options, step}; units.at < options.hidden; units.at += lanes)
    units.store(hn::Mul(units.gate(units.sum(reset_gate)), units.load(step.state)), step.memory);
}

void gru_cell(const CellOptions& options, const CellStep& step) {
  for (Units units{options, step}; units.at < options.hidden; units.at += lanes) {
    Vector recurrent = units.load(step.from_state, candidate_gate);
    if (options.linear_before_reset)
      recurrent = hn::Mul(recurrent, units.gate(units.sum(reset_gate)));
    const Vector candidate = units.activated(
        1, units.clipped(hn::Add(units.load(step.from_input, candidate_gate), recurrent)));
    const Vector update = units.gate(units.sum(update_gate));
    units.finish(
        hn::MulAdd(hn::Sub(splat(1), update), candidate, hn::Mul(update, units.load(step.state))));
  }
}

void rnn_cell(const CellOptions& options, const CellStep& step) {
  for (Units units{options, step}; units.at < options.hidden; units.at += lanes)
    units.finish(units.activated(0, units.clipped(units.sum(0))));
}
