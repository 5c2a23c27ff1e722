"""Operators of older opsets, compared with ONNX Runtime, which has a kernel for each version."""

import numpy as np
import pytest

from onnx_models import assert_matches_onnxruntime, hide_rank, one_node, reals, save
from outcomes import assert_same, refusal

IMAGE = reals(2, 4, 5, 6)
NOTHING = np.zeros(0, np.float32)
STATISTICS = [reals(4), reals(4) + 1, reals(4) - 1, np.abs(reals(4))]
REDUCTIONS = ["L1", "L2", "LogSumExp", "Max", "Mean", "Min", "Prod", "SumSquare"]


def case(op, opset, *operands, **options):
    return pytest.param(op, opset, operands, options, id=f"{op}-{opset}")


def scales(height, width):
    return np.array([1, 1, height, width], np.float32)


def tf_half_pixel(rounding):
    mapping = {"coordinate_transformation_mode": "tf_half_pixel_for_nn", "nearest_mode": rounding}
    return case("Resize", 11, IMAGE, NOTHING, scales(1.7, 0.7), **mapping)


CASES = [
    case("Clip", 7, IMAGE, min=-0.5, max=0.25),
    case("Clip", 10, IMAGE, max=0.25),
    case("Clip", 9, IMAGE.astype(np.float16), min=0.0),
    case("Pad", 7, IMAGE, pads=[0, 0, 1, 2, 0, 1, 0, 3], value=1.5),
    case("Pad", 10, IMAGE.astype(np.float64), pads=[0, 0, 1, -2, 0, 1, 0, 3], value=1.5),
    case("Pad", 9, IMAGE, pads=[0, 0, 1, 2, 0, 0, 2, 1], mode="reflect"),
    case("Slice", 9, IMAGE, starts=[1, -3], ends=[100, -1], axes=[3, 1]),
    case("Slice", 7, IMAGE, starts=[1, 0], ends=[2, 3]),
    case("Split", 11, IMAGE, outputs=2, axis=-1, split=[2, 4]),
    case("Split", 7, IMAGE, outputs=3, axis=3),
    case("Split", 13, IMAGE, outputs=2),
    case("Split", 13, IMAGE, np.array([1, 3]), outputs=2, axis=1),
    case("Squeeze", 11, reals(1, 3, 1), axes=[-1]),
    case("Unsqueeze", 9, reals(2, 3), axes=[0, 3]),
    *[case(f"Reduce{kind}", 17, IMAGE, axes=[1, -1], keepdims=0) for kind in REDUCTIONS],
    case("ReduceLogSum", 11, np.abs(IMAGE), axes=[2]),
    case("ReduceSum", 12, IMAGE, axes=[0, 2]),
    case("ReduceMean", 7, IMAGE),
    *[case("Softmax", 11, IMAGE, axis=axis) for axis in (0, 2, 3, -1, -3)],
    case("Softmax", 7, IMAGE),
    case("Softmax", 9, reals(2, 5, 1, 1)),
    case("LogSoftmax", 12, IMAGE),
    case("Upsample", 7, IMAGE, scales=[1.0, 1.0, 2.0, 3.0]),
    case("Upsample", 9, IMAGE, scales(1.5, 2.5)),
    case("Upsample", 9, IMAGE, scales(2, 1.5), mode="linear"),
    *[case("Resize", 10, IMAGE, scales(*pair)) for pair in [(2, 1.5), (0.7, 0.6), (0.7, 1.7)]],
    case("Resize", 10, IMAGE, scales(0.7, 2), mode="linear"),
    case("Resize", 11, IMAGE, NOTHING, scales(2, 2), mode="linear"),
    case("Resize", 11, IMAGE, NOTHING, NOTHING, np.array([2, 4, 7, 9]), mode="cubic"),
    tf_half_pixel("floor"),
    tf_half_pixel("round_prefer_floor"),
    case("BatchNormalization", 7, IMAGE, *STATISTICS, spatial=1),
    case("BatchNormalization", 7, IMAGE, *[np.abs(IMAGE[1]) + k for k in range(4)], spatial=0),
    case("BatchNormalization", 9, IMAGE, *STATISTICS, momentum=0.5),
    case("Dropout", 7, IMAGE, ratio=0.3),
    case("Dropout", 13, IMAGE, np.array(0.3, np.float32), np.array(False), outputs=2),
    case("CastLike", 15, IMAGE * 10, np.zeros(1, np.int32)),
    case("Hardmax", 11, IMAGE, axis=2),
    case("TopK", 9, IMAGE, outputs=2, k=2, axis=1),
    case("Scatter", 9, reals(3, 4), np.array([[1, 0], [2, 3]]), reals(2, 2), axis=1),
    case("OneHot", 9, np.array([[0, 2], [5, 1]]), np.array(3), np.float32([-1, 2]), axis=1),
    case("RoiAlign", 10, IMAGE, np.float32([[0.5, 1, 4, 3.5]]), np.array([1]), output_width=2),
    case("GridSample", 16, IMAGE, reals(2, 3, 3, 2)),
    case("GridSample", 16, IMAGE, reals(2, 3, 3, 2), mode="bicubic"),
    case("DFT", 17, reals(2, 8, 4, 1)),
    case("DFT", 17, reals(2, 3, 4, 2), axis=2, inverse=1),
    case("MaxPool", 7, IMAGE, kernel_shape=[2, 3], strides=[2, 1]),
    case("Gemm", 7, reals(3, 4), reals(5, 4), reals(5), transB=1),
]


@pytest.mark.parametrize("shape", ["fixed", "dynamic", "unknown"])
@pytest.mark.parametrize(("op", "opset", "operands", "options"), CASES)
def test_an_old_operator_matches_onnxruntime(tenon, op, opset, operands, options, shape):
    model = one_node(op, opset, *operands, is_dynamic=shape == "dynamic", **options)
    model = hide_rank(model) if shape == "unknown" else model
    assert_matches_onnxruntime(tenon, model, operands[:1])


def test_group_normalization_18_has_a_scale_for_each_group(tenon):
    scale, bias = np.float32([2, 3]), np.float32([-1, 1])
    model = one_node("GroupNormalization", 18, IMAGE, scale, bias, num_groups=2)
    groups = IMAGE.reshape(2, 2, -1)
    centred = groups - groups.mean(2, keepdims=True)
    want = centred / np.sqrt(groups.var(2, keepdims=True) + 1e-5) * scale[:, None] + bias[:, None]
    assert_same(tenon.run(save(model, tenon.folder), [IMAGE]), [want.reshape(IMAGE.shape)])


def test_one_hot_9_does_not_count_negative_indices_from_the_end(tenon):
    indices = np.array([1, -1])
    model = one_node("OneHot", 9, indices, np.array(3), np.float32([0, 1]))
    assert_same(tenon.run(save(model, tenon.folder), [indices]), [np.float32([[0, 1, 0], [0] * 3])])


@pytest.mark.parametrize(("opset", "attributes"), [(1, {"consumed_inputs": [0]}), (40, {})])
def test_any_opset_is_read_where_the_operator_is_unchanged(tenon, opset, attributes):
    path = save(one_node("Relu", opset, IMAGE, **attributes), tenon.folder)
    assert_same(tenon.run(path, [IMAGE]), [np.maximum(IMAGE, 0)])


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (one_node("Relu", 40, IMAGE, novelty=1), "novelty"),
        (one_node("Add", 6, IMAGE, reals(4), broadcast=1, axis=1), "opsets 7 to 26"),
        (one_node("PRelu", 6, IMAGE, reals(6)), "opset 6"),
        (one_node("BatchNormalization", 9, IMAGE, *STATISTICS, outputs=5), "training"),
        (one_node("Dropout", 26, IMAGE, None, np.array(True)), "training"),
    ],
    ids=lambda value: value if isinstance(value, str) else value.graph.node[0].op_type,
)
def test_an_unsupported_version_or_mode_is_refused(tenon, model, reason):
    assert reason in refusal(tenon, save(model, tenon.folder))
