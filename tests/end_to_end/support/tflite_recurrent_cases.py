"""One-operator TFLite models of the fused recurrent layers, on floats."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from tflite_case import Case, Fed, State
from tflite_models import NONE, RELU, RELU6, SIGN_BIT, TANH, options

BATCH, TIME, FEATURES, CELLS, PROJECTED = 2, 4, 5, 6, 3
RANDOM = np.random.default_rng(0)


def weights(*shape):
    return RANDOM.standard_normal(shape, np.float32) / 2


def zeros(*shape):
    return State(np.zeros(shape, np.float32))


def sequence(is_time_major):
    return 2 * weights(*((TIME, BATCH) if is_time_major else (BATCH, TIME)), FEATURES)


@dataclass
class Lstm:
    couples_gates: bool = False
    has_peepholes: bool = False
    projects: bool = False
    normalizes: bool = False
    is_diagonal: bool = False

    def gates(self, *shape):
        return [
            None if self.couples_gates else weights(*shape),
            *(weights(*shape) for _ in range(3)),
        ]

    def width(self):
        return PROJECTED if self.projects else CELLS

    def weights(self):
        recurrent = self.gates(CELLS) if self.is_diagonal else self.gates(CELLS, self.width())
        peepholes = self.gates(CELLS)[:3] if self.has_peepholes else [None] * 3
        projection = (
            [weights(PROJECTED, CELLS), weights(PROJECTED)] if self.projects else [None] * 2
        )
        return [
            *self.gates(CELLS, FEATURES),
            *recurrent,
            *peepholes,
            *self.gates(CELLS),
            *projection,
        ]

    def states(self):
        return [zeros(BATCH, self.width()), zeros(BATCH, CELLS)]

    def operands(self, data):
        norms = self.gates(CELLS) if self.normalizes else [None] * 4
        return [data, *self.weights(), *self.states(), *norms]


FORMS = [Lstm(), Lstm(couples_gates=True), Lstm(has_peepholes=True), Lstm(projects=True)]
FORMS += [Lstm(normalizes=True), Lstm(True, True, True, True)]
PLAIN = {"fusedActivationFunction": TANH}
CLIPPED = {**PLAIN, "cellClip": 0.6, "projClip": 0.4}


def one_way_lstm(form, is_time_major=False, **fields):
    table = options("UnidirectionalSequenceLSTM", timeMajor=is_time_major, **fields)
    return Case("UNIDIRECTIONAL_SEQUENCE_LSTM", form.operands(sequence(is_time_major)), table)


def two_way_lstm(form, is_time_major, merges, auxiliary, **fields):
    """`auxiliary` is None, "weighted", or "backward" to feed it to the backward direction."""
    second = Fed(sequence(is_time_major)) if auxiliary else None
    extra = [*form.gates(CELLS, FEATURES), *form.gates(CELLS, FEATURES)]
    operands = [Fed(sequence(is_time_major)), *form.weights(), *form.weights()]
    operands += [*form.states(), *form.states(), second]
    operands += extra if auxiliary == "weighted" else [None] * 8
    table = options(
        "BidirectionalSequenceLSTM", timeMajor=is_time_major, mergeOutputs=merges, **fields
    )
    return Case("BIDIRECTIONAL_SEQUENCE_LSTM", operands, table, others=[] if merges else [None])


def lstms():
    for form, fields in product(FORMS, (PLAIN, CLIPPED)):
        yield Case("LSTM", form.operands(weights(BATCH, FEATURES)), options("LSTM", **fields))
        yield one_way_lstm(form, fields is PLAIN, **fields)
    for activation in (RELU, RELU6):
        yield one_way_lstm(Lstm(), fusedActivationFunction=activation)
    layouts = ((False, False), (True, False), (True, True))
    for layout, auxiliary in product(layouts, (None, "weighted", "backward")):
        yield two_way_lstm(Lstm(), *layout, auxiliary, **PLAIN)
    for auxiliary in ("weighted", None):
        yield two_way_lstm(Lstm(True, True, True), True, True, auxiliary, **CLIPPED)


def rnn_operands():
    return [weights(CELLS, FEATURES), weights(CELLS, CELLS), weights(CELLS), zeros(BATCH, CELLS)]


def svdf(rank, has_bias, activation):
    filters, memory = CELLS * rank, 3
    operands = [weights(BATCH, FEATURES), weights(filters, FEATURES), weights(filters, memory)]
    operands += [weights(CELLS) if has_bias else None, zeros(BATCH, filters * memory)]
    return Case("SVDF", operands, options("SVDF", rank=rank, fusedActivationFunction=activation))


def rnns():
    for activation in (NONE, RELU, RELU6, TANH, SIGN_BIT):
        table = options("RNN", fusedActivationFunction=activation)
        yield Case("RNN", [weights(BATCH, FEATURES), *rnn_operands()], table)
    for is_time_major, activation in product((False, True), (TANH, RELU6)):
        fields = {"timeMajor": is_time_major, "fusedActivationFunction": activation}
        operands = [sequence(is_time_major), *rnn_operands()]
        yield Case("UNIDIRECTIONAL_SEQUENCE_RNN", operands, options("SequenceRNN", **fields))
        second = Fed(sequence(is_time_major))
        extra = [weights(CELLS, FEATURES), weights(CELLS, FEATURES)]
        forms = [(False, [None] * 3), (True, [second, *extra])]
        if is_time_major:  # Otherwise LiteRT ignores the backward direction's input.
            forms.append((True, [second, None, None]))
        for merges, auxiliary in forms:
            operands = [Fed(sequence(is_time_major)), *rnn_operands(), *rnn_operands(), *auxiliary]
            table = options("BidirectionalSequenceRNN", mergeOutputs=merges, **fields)
            yield Case(
                "BIDIRECTIONAL_SEQUENCE_RNN", operands, table, others=[] if merges else [None]
            )
    yield svdf(1, False, NONE)
    yield svdf(2, True, RELU)


FLOAT_CASES = [*lstms(), *rnns()]
