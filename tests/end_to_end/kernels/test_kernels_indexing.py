"""Scatter, gather, selection and masking operators, beyond ONNX's own node tests."""

import numpy as np
import pytest
from onnx import TensorProto

from kernel_support import case, cases, floats, ints, run_onnx_reference, whole
from onnx_models import reals, run_onnxruntime

CUBE = reals(3, 4, 5)
TIES = whole(3, 6, 2, high=3)
TUPLES = ints(0, 1, -1, 3, 0, 1).reshape(3, 2)  # The first and the last are the same.
BOXES = whole(2, 40, 4, high=9, dtype=np.float32)
SCORES = whole(2, 3, 40, high=12, dtype=np.float32)


@cases(
    case(
        "ScatterElements",
        CUBE,
        whole(2, 3, 2, low=-5, high=5),
        reals(2, 3, 2),
        axis=-1,
        reduction="add",
    ),
    case(
        "ScatterElements",
        TIES,
        whole(3, 9, 2, dtype=np.int32),
        whole(3, 9, 2),
        axis=1,
        reduction="mul",
    ),
    case("ScatterElements", CUBE > 0, whole(1, 4, 5, high=3), reals(1, 4, 5) > 0),
    case("ScatterElements", CUBE, whole(0, 4, 5), reals(0, 4, 5)),
    *[
        case("ScatterND", CUBE, TUPLES, reals(3, 5), reduction=r)
        for r in ("add", "mul", "min", "max")
    ],
    case("ScatterND", reals(2, 700), ints(1, 1).reshape(2, 1), reals(2, 700), reduction="add"),
    case("ScatterND", CUBE.astype(np.float16), ints(2, 3, 4), np.float16(7)),
    case("ScatterND", CUBE, whole(0, 2), reals(0, 5)),
    case("TopK", TIES, ints(4), axis=1, outputs=2),
    case("TopK", TIES.astype(np.float64), ints(3), axis=0, largest=0, outputs=2),
    case("TopK", CUBE, ints(0), outputs=2),
    case("TopK", ints(2**62, 2**62 + 1, -1), ints(2), outputs=2),
    case("OneHot", whole(2, 3, low=-7, high=7), ints(5), floats(-1, 2), axis=1),
    case("OneHot", floats(0, 2, -1), np.float32(3), floats(0, 1), axis=0),
    case("CumSum", reals(2, 700), np.int32(-1), reverse=1, exclusive=1),
    case("CumSum", TIES + 2**61, np.int64(0)),
    case("CumSum", reals(2, 0), np.int64(1)),
    case("Trilu", CUBE, np.int64(-1)),
    case("Trilu", CUBE > 0, np.int64(2), upper=0),
    case("EyeLike", reals(5, 3), k=-2, dtype=TensorProto.INT64),
    case("ReverseSequence", CUBE, ints(3, 1, 0, 2)),
    case("ReverseSequence", TIES.astype(np.uint8), ints(6, 1, 4), batch_axis=0, time_axis=1),
    case("CenterCropPad", CUBE, ints(8, 1), axes=[-1, 1]),
    case(
        "BitwiseXor", whole(3, 1, low=-99, high=99, dtype=np.int8), whole(4, low=-99, dtype=np.int8)
    ),
    case("BitwiseNot", np.array([0, 2**63 + 1], np.uint64)),
    case("BitShift", np.array([255, 3], np.uint8), np.uint8(7), direction="LEFT"),
    case("Hardmax", TIES.astype(np.float32), axis=1),
    case("Shrink", whole(9, low=-9, high=9, dtype=np.int16), lambd=2.5, bias=1.5),
    case("CastLike", CUBE * 9, np.int8(0)),
    case("CastLike", CUBE, np.float32(0)),
)
def test_agrees_with_onnx_runtime(single_op, op, inputs, outputs, attributes):
    single_op.assert_matches(run_onnxruntime, op, inputs, outputs, attributes)


@cases(
    case("NonZero", TIES),
    case("NonZero", floats(0, -0.0, np.nan, 1e-40)),
    case("NonZero", np.zeros((2, 3), bool)),
    case("NonZero", reals(2, 0)),
    case("Compress", CUBE, [True, False, True], axis=-2),
    case("Compress", TIES, [False] * 3, axis=0),
    case("Compress", CUBE, reals(70) > 0),
    case("Unique", TIES, outputs=4),
    case("Unique", TIES.astype(np.int8), sorted=0, outputs=3),
    case("Unique", whole(2, 9, 1, high=2, dtype=np.float32), axis=1, sorted=0, outputs=4),
    case("Unique", whole(2, 1, 9, high=2), axis=-1, outputs=4),
    case("Unique", reals(0), outputs=4),
    case("NonMaxSuppression", BOXES, SCORES, ints(2**62), floats(0.5), floats(3)),
    case("NonMaxSuppression", BOXES, SCORES, ints(4), floats(0.25), center_point_box=1),
    case("NonMaxSuppression", BOXES, -SCORES, ints(9)),
    case("NonMaxSuppression", BOXES, SCORES),
    case("NonMaxSuppression", reals(1, 0, 4), reals(1, 2, 0), ints(3)),
)
def test_data_dependent_shapes_agree_with_onnx_runtime(single_op, op, inputs, outputs, attributes):
    single_op.assert_matches(run_onnxruntime, op, inputs, outputs, attributes)


@cases(
    case("TensorScatter", reals(2, 2, 5, 3), reals(2, 2, 3, 3), ints(4, 11), mode="circular"),
    case("TensorScatter", TIES, whole(3, 2, 2, low=5, high=9), ints(4, 0, 2), axis=1),
    case("TensorScatter", CUBE, reals(3, 4, 2), axis=-1),
    case("CumProd", CUBE, np.int64(1), reverse=1, exclusive=1),
    case("CumProd", (TIES + 1).astype(np.uint64), np.int32(0)),
    case("BitCast", CUBE.astype(np.float16), to=TensorProto.INT16),
    case("CenterCropPad", TIES, np.array([2, 3, 5], np.int32)),
    case("Swish", CUBE, alpha=-1.5),
    case("OneHot", whole(4, dtype=np.uint8), np.float16(5), ints(3, 9)),
    case("OneHot", whole(0), np.int8(5), floats(0, 1)),
    case("EyeLike", np.zeros((2, 4), np.float16), k=1),
)
def test_agrees_with_the_reference_evaluator(single_op, op, inputs, outputs, attributes):
    single_op.assert_matches(run_onnx_reference, op, inputs, outputs, attributes)


@pytest.mark.parametrize("index", [3, -4, 2**31, 2**63 - 1, -(2**63)])
@pytest.mark.parametrize(
    "op", ["Gather", "GatherElements", "GatherND", "ScatterElements", "ScatterND"]
)
def test_an_index_out_of_range_is_an_error(single_op, op, index):
    updates = [reals(2, 1)] if op.startswith("Scatter") else []
    message = single_op.error(op, reals(3, 1), ints(1, index).reshape(2, 1), *updates)
    assert f"index {index} is outside an axis of 3 elements" in message


@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "message"),
    [
        ("Gather", (reals(0, 2), ints(0)), {}, "index 0 is outside an axis of 0"),
        ("ScatterND", (CUBE, TUPLES + 1, reals(3, 5)), {"reduction": "add"}, "index 4 is outside"),
        ("TensorScatter", (CUBE, reals(3, 2, 5), ints(0, 3, 0)), {}, "update of 2 at index 3"),
        ("TensorScatter", (CUBE, reals(3, 2, 5), ints(0, -1, 0)), {}, "update of 2 at index -1"),
        ("MaxUnpool", (reals(1, 1, 1), ints(2).reshape(1, 1, 1)), {"kernel_shape": [2]}, "index 2"),
        ("NegativeLogLikelihoodLoss", (reals(2, 3), ints(0, 3)), {}, "index 3 is outside"),
        ("ReverseSequence", (CUBE, ints(1, 4, 1, 1)), {}, "length of 4 is outside [0, 3]"),
        ("CumSum", (CUBE, ints(3)), {}, "axis 3 is outside [-3, 2]"),
        ("TopK", (CUBE, ints(6)), {}, "K is 6, more than axis 2 of [3, 4, 5] holds"),
        ("NonMaxSuppression", (BOXES, SCORES, ints(1), floats(2)), {}, "is outside [0, 1]"),
    ],
)
def test_an_operand_out_of_range_is_an_error(single_op, op, inputs, attributes, message):
    assert message in single_op.error(op, *inputs, **attributes)


def test_extreme_diagonals_and_shifts_do_not_overflow(single_op):
    assert not single_op.run("Trilu", CUBE, 2**63 - 1).any()
    assert not single_op.run("Trilu", CUBE, -(2**63), upper=0).any()
    assert not single_op.run("EyeLike", reals(2, 2), k=-(2**63)).any()
    amounts = np.array([31, 32, 64, 2**32 - 1], np.uint32)
    assert single_op.run("BitShift", np.uint32(1), amounts, direction="LEFT").tolist() == [
        2**31,
        0,
        0,
        0,
    ]


def test_nan_sorts_above_every_number(tenon, single_op):
    values = floats(1, np.nan, np.inf, np.nan, 1)
    model = single_op.save("TopK", [values, ints(5)], outputs=2)
    assert tenon.run(model, [values])[1].tolist() == [1, 3, 2, 0, 4]
    np.testing.assert_array_equal(single_op.run("Unique", values), np.unique(values))
