"""RFFT2D, and the operators that read its complex output."""

import numpy as np
import pytest

from outcomes import assert_same, refusal
from tflite_models import Model, ints, options, reals

X = reals(2, 4, 8) / 4


def spectrum(model, lengths=(4, 8)):
    return model.add("RFFT2D", [model.input(X), model.constant(ints(*lengths))], kind=np.complex64)


def check_parts(tenon, model, value):
    model.graph.outputs = [model.add(op, [value]) for op in ("REAL", "IMAG", "COMPLEX_ABS")]
    model.assert_matches_litert(tenon, [X])


@pytest.mark.parametrize("lengths", [(4, 8), (2, 4), (8, 16), (1, 8)])
def test_a_spectrum_is_cut_or_padded_to_its_lengths(tenon, lengths):
    model = Model()
    check_parts(tenon, model, spectrum(model, lengths))


@pytest.mark.parametrize(
    ("op", "arguments", "table"),
    [
        ("RESHAPE", [ints(-1, 5)], None),
        ("EXPAND_DIMS", [ints(-1)], None),
        ("SQUEEZE", [], options("Squeeze", squeezeDims=[1])),
        ("MUL", [(reals(5) + 1j * reals(5, seed=1)).astype(np.complex64)], options("Mul")),
        ("CAST", [], None),
    ],
)
def test_an_operator_on_complex_numbers_matches_litert(tenon, op, arguments, table):
    model = Model()
    operands = [spectrum(model, (1, 8)), *map(model.constant, arguments)]
    check_parts(tenon, model, model.add(op, operands, table, np.complex64))


def test_casts_keep_the_real_part(tenon):
    model = Model()
    check_parts(
        tenon, model, model.add("CAST", [model.add("CAST", [spectrum(model)])], kind=np.complex64)
    )


def test_complex_inputs_and_outputs_are_pairs(tenon):
    model, pairs = Model(), reals(3, 4, 2)
    value = model.input(pairs.view(np.complex64)[..., 0])
    model.add("TRANSPOSE", [value, model.constant(ints(1, 0))], kind=np.complex64)
    assert_same(tenon.run(model.save(tenon.folder), [pairs]), [pairs.transpose(1, 0, 2)])


def test_other_operators_refuse_complex_operands(tenon):
    model = Model()
    model.add("EXP", [spectrum(model)], kind=np.complex64)
    assert "complex" in refusal(tenon, model.save(tenon.folder))
