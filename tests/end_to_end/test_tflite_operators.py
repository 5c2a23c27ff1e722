"""TFLite's operators give what the LiteRT interpreter gives."""

import numpy as np
import pytest

from outcomes import assert_same
from tflite_cases import CASES, Case, Fed
from tflite_models import Model, ints, options, reals, run_litert


def build(case, is_open):
    """The case's model and inputs. `is_open` opens all axes of the data but the last."""
    operands = case.operands
    if not any(isinstance(operand, Fed) for operand in operands):
        operands = [Fed(operands[0]), *operands[1:]]
    model, tensors, inputs = Model(), [], []
    for operand in operands:
        if isinstance(operand, Fed):
            inputs.append(np.asarray(operand.array))
            tensors.append(model.input(inputs[-1], range(inputs[-1].ndim - 1) if is_open else ()))
        else:
            tensors.append(-1 if operand is None else model.constant(np.asarray(operand)))
    model.add(case.op, tensors, case.table, case.dtype or inputs[0].dtype, case.count)
    return model, inputs


@pytest.mark.parametrize("is_open", [False, True], ids=["fixed", "open"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.op}-")
def test_an_operator_matches_litert(tenon, case, is_open):
    model, inputs = build(case, is_open)
    path = model.save(tenon.folder)
    assert_same(tenon.run(path, inputs), run_litert(path, inputs))


@pytest.mark.parametrize(
    ("extents", "size", "flags"),
    [
        ((26, 22), (22, 34), {}),
        ((32, 31), (29, 53), {"alignCorners": True}),
        ((20, 28), (65, 46), {"halfPixelCenters": True}),
    ],
)
def test_the_nearest_pixel_on_a_border_is_the_one_that_litert_picks(tenon, extents, size, flags):
    table = options("ResizeNearestNeighbor", **flags)
    case = Case("RESIZE_NEAREST_NEIGHBOR", [reals(1, *extents, 1), ints(*size)], table)
    model, inputs = build(case, is_open=False)
    path = model.save(tenon.folder)
    assert_same(tenon.run(path, inputs), run_litert(path, inputs))
