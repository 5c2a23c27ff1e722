"""The fused recurrent operators match LiteRT over several runs, with state kept between runs."""

from dataclasses import replace

import numpy as np
import pytest

from outcomes import assert_same
from tflite_case import Case, Fed, State, value_of
from tflite_models import REFERENCE, RELU, Quantized, assert_within, options, reals, stream_litert
from tflite_recurrent_cases import (
    BATCH,
    CELLS,
    CLIPPED,
    FEATURES,
    FLOAT_CASES,
    FORMS,
    PLAIN,
    RANDOM,
    Lstm,
    one_way_lstm,
    svdf,
    two_way_lstm,
    weights,
    zeros,
)


@pytest.fixture(autouse=True)
def reseed():
    RANDOM.bit_generator.state = np.random.default_rng(1).bit_generator.state


def runs_of(case):
    """Returns different inputs for four runs, stacked along a new first axis."""
    return [np.stack([np.roll(array, run) for run in range(4)]) for array in case.inputs()]


def both(tenon, case, **peer):
    path = case.save(tenon.folder)
    return tenon.run(path, runs_of(case), "--stream"), stream_litert(path, runs_of(case), **peer)


@pytest.mark.parametrize("case", FLOAT_CASES, ids=str)
def test_a_float_layer_matches_litert(tenon, case):
    assert_same(*both(tenon, case))


def test_a_sequence_may_have_any_length(tenon):
    for fields in (PLAIN, CLIPPED):
        case = one_way_lstm(Lstm(), **fields)
        model = case.build()
        model.graph.tensors[0].shapeSignature = [BATCH, -1, FEATURES]
        path, runs = model.save(tenon.folder), [reals(2, BATCH, 7, FEATURES)]
        assert_same(tenon.run(path, runs, "--stream"), stream_litert(path, runs))


def test_batch_major_outputs_are_merged_side_by_side(tenon):
    """LiteRT indexes the state wrongly when it merges these outputs, so NumPy merges them."""
    apart = two_way_lstm(Lstm(), False, False, None, **PLAIN)
    want = np.concatenate(stream_litert(apart.save(tenon.folder), runs_of(apart)), -1)
    apart.table["builtinOptions"].mergeOutputs = True
    path = replace(apart, others=[]).save(tenon.folder)
    assert_same(tenon.run(path, runs_of(apart), "--stream"), [want])


def test_diagonal_recurrent_weights_act_as_their_matrices(tenon):
    case = one_way_lstm(Lstm(is_diagonal=True), diagonalRecurrentTensors=True, **PLAIN)
    got = tenon.run(case.save(tenon.folder), runs_of(case), "--stream")
    full = case.changed(
        lambda at, x: np.diag(x) if 5 <= at <= 8 else x,
        table=options("UnidirectionalSequenceLSTM", **PLAIN),
    )
    assert_same(got, stream_litert(full.save(tenon.folder), runs_of(case)))


def hybrid_cases():
    for op in dict.fromkeys(case.op for case in FLOAT_CASES):
        cases = [case for case in FLOAT_CASES if case.op == op and len(case.inputs()) == 1]
        # On time-major input, LiteRT's hybrid bidirectional RNN is far from its own float kernel.
        yield from cases[:2] if "RNN" in op else (cases[0], cases[-1])


@pytest.mark.parametrize("case", [*hybrid_cases()], ids=str)
def test_a_hybrid_layer_matches_its_float_equivalent(tenon, case):
    """LiteRT also quantises the input and the state to 8 bits, so it agrees only roughly."""
    peepholes = (9, 10, 11, 26, 27, 28) if "LSTM" in case.op else ()

    def narrowed(place, value):
        is_constant = not isinstance(case.operands[place], Fed | State)
        is_weight = is_constant and (value.ndim == 2 or place in peepholes)
        return Quantized.weights(value) if is_weight else value

    hybrid = case.changed(narrowed)
    got, theirs = both(tenon, hybrid)
    widened = hybrid.changed(lambda _, x: x.real() if isinstance(x, Quantized) else x)
    assert_same(got, stream_litert(widened.save(tenon.folder), runs_of(case)))
    assert np.abs(got[0] - theirs[0]).mean() < 0.02 * np.abs(theirs[0]).max()


def integer_lstm(case):
    """Quantises a float LSTM to 8-bit data and weights, with 16-bit gates and cell state."""
    old = [value_of(operand) for operand in case.operands]
    data = Quantized.covering(np.int8, old[0])
    hidden = Quantized(np.int8, 1 / 128)
    output = hidden if old[16] is None else Quantized(np.int8, 1 / 64)
    new = {0: data.of(old[0]), 18: output.of(old[18]), 19: Quantized(np.int16, 2**-11).of(old[19])}
    for place in (*range(1, 9), 16):
        new[place] = old[place] is not None and Quantized.weights(old[place])
    for place in (9, 10, 11, 20, 21, 22, 23):
        new[place] = old[place] is not None and Quantized.weights(old[place], None, np.int16, 32767)
    for gate in range(old[1] is None, 4):
        scale = new[20 + gate].scale / 1024 if new[20 + gate] else data.scale * new[1 + gate].scale
        new[12 + gate] = Quantized(np.int32, scale.item()).of(old[12 + gate])
    if new[16]:
        new[17] = Quantized(np.int32, hidden.scale * new[16].scale.item()).of(old[17])
    sums = [Quantized(np.int16, 2**-11)] * 4
    return case.changed(lambda place, _: new[place], kind=output, intermediates=[*sums, hidden])


def integer_lstms():
    """Omits peepholes with a projection: LiteRT applies only one peephole per projected output."""
    for form in (*FORMS[:-1], Lstm(True, True, False, True), Lstm(True, False, True, True)):
        data = weights(BATCH, FEATURES)
        yield integer_lstm(Case("LSTM", form.operands(data), options("LSTM", **PLAIN)))
        yield integer_lstm(one_way_lstm(form, cellClip=1.5, **PLAIN))


@pytest.mark.parametrize("case", [*integer_lstms()], ids=str)
def test_an_integer_lstm_matches_litert(tenon, case):
    """Each time step reads the previous one's rounded output, so rounding differences add up."""
    got, want = both(tenon, case, kernels=REFERENCE)
    assert_within(got, want, 3)
    assert np.abs(got[0].astype(int) - want[0]).mean() < 0.3


def test_an_integer_svdf_matches_litert(tenon):
    case = svdf(2, True, RELU)
    data, features, over_time, bias, state = map(value_of, case.operands)
    memory = Quantized(np.int16, 1 / 2048)
    over_time = Quantized.weights(over_time, None, np.int16, 4096)
    new = [Quantized.covering(np.int8, data).of(data), Quantized.weights(features), over_time]
    new += [Quantized(np.int32, memory.scale * over_time.scale.item()).of(bias), memory.of(state)]
    case = case.changed(lambda place, _: new[place], kind=Quantized(np.int8, 1 / 32, -20))
    assert_within(*both(tenon, case, kernels=REFERENCE), 1)


def basic_lstm():
    operands = [weights(BATCH, FEATURES), zeros(BATCH, CELLS), weights(4 * CELLS, FEATURES + CELLS)]
    operands += [weights(4 * CELLS), zeros(BATCH, CELLS)]
    return Case("LSTM", operands, options("LSTM", kernelType=1, **PLAIN), others=[None] * 3)


def test_the_basic_lstm_matches_litert(tenon):
    assert_same(*both(tenon, basic_lstm()))


def test_the_basic_lstm_in_uint8_matches_litert(tenon):
    """The states are inputs here, as in the models that use this kernel."""
    unit, cell = Quantized(np.uint8, 1 / 128, 128), Quantized(np.int16, 2**-11)
    data, _, matrix, bias, _ = map(value_of, basic_lstm().operands)
    matrix = Quantized.covering(np.uint8, matrix).of(matrix)
    operands = [Fed(unit.of(data)), Fed(unit.of(weights(BATCH, CELLS))), matrix]
    operands += [
        Quantized(np.int32, unit.scale * matrix.scale).of(bias),
        Fed(cell.of(weights(BATCH, CELLS))),
    ]
    case = replace(
        basic_lstm(), operands=operands, others=[cell, unit, Quantized(np.int16, 2**-12)]
    )
    assert_within(*both(tenon, case, kernels=REFERENCE), 1)
