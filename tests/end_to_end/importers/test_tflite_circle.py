"""The operators that only circle has, against their formulas."""

import numpy as np
import pytest

from outcomes import assert_same, refusal
from tflite_models import CIRCLE, RELU, Model, reals

CODES = {"INSTANCE_NORM": (-2, 254), "RMS_NORM": (-6, 250), "ROPE": (-7, 249)}
X = reals(2, 4, 6, 3) / 100
W = reals(3)


class Options:
    """An options table that LiteRT's schema lacks. `fields` maps each field's type to its value."""

    def __init__(self, fields):
        self.fields = fields

    def Pack(self, builder):  # noqa: N802
        builder.StartObject(len(self.fields))
        for slot, (kind, value) in enumerate(self.fields.items()):
            getattr(builder, f"Prepend{kind}Slot")(slot, value, 0)
        return builder.EndObject()


def one_operator(op, x, *constants, **fields):
    model, (code, tag) = Model(), CODES[op]
    table = {"builtinOptionsType": tag, "builtinOptions": Options(fields)}
    model.add(code, [model.input(x), *map(model.constant, constants)], table)
    return model


def run(tenon, model, x):
    return tenon.run(model.save(tenon.folder, CIRCLE), [x])


def standardized(x, axes, epsilon):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + epsilon)


@pytest.mark.parametrize(("stored", "epsilon"), [(0, 1e-5), (0.5, 0.5)])
def test_instance_norm_matches_its_formula(tenon, stored, epsilon):
    model = one_operator("INSTANCE_NORM", X, W, W / 2, Float32=stored, Int8=RELU)
    model.root.operatorCodes[0].builtinCode = 0  # Older files have only deprecatedBuiltinCode.
    assert_same(run(tenon, model, X), [np.maximum(W * standardized(X, (1, 2), epsilon) + W / 2, 0)])


def test_instance_norm_of_rank_3_has_its_channels_in_the_middle(tenon):
    x, column = reals(2, 3, 7), W[:, np.newaxis]
    model = one_operator("INSTANCE_NORM", x, W, W / 2)
    assert_same(run(tenon, model, x), [column * standardized(x, 2, 1e-5) + column / 2])


@pytest.mark.parametrize(("stored", "epsilon"), [(0, 1e-6), (0.5, 0.5)])
@pytest.mark.parametrize("gamma", [W, W[:1]], ids=["by-channel", "one"])
def test_rms_norm_exists_in_circle_only(tenon, stored, epsilon, gamma):
    model = one_operator("RMS_NORM", X, gamma, Float32=stored)
    want = gamma * X / np.sqrt((X * X).mean(-1, keepdims=True) + epsilon)
    assert_same(run(tenon, model, X), [want])
    assert "BUILTIN_-6" in refusal(tenon, model.save(tenon.folder))


@pytest.mark.parametrize("rows", [1, 5])
@pytest.mark.parametrize(
    ("mode", "first", "second"),
    [(0, np.s_[..., :4], np.s_[..., 4:]), (1, np.s_[..., ::2], np.s_[..., 1::2])],
    ids=["neox", "gpt-j"],
)
def test_rope_matches_its_formula_in_both_modes(tenon, rows, mode, first, second):
    x, sines, cosines = reals(2, 3, 5, 8), reals(1, 1, rows, 8), reals(1, 1, rows, 8, seed=1)
    want = x * cosines
    want[first] -= x[second] * sines[first]
    want[second] += x[first] * sines[second]
    assert_same(run(tenon, one_operator("ROPE", x, sines, cosines, Int32=mode), x), [want])
