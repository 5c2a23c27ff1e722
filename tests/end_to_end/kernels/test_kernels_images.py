"""Sampling, RoI, pooling and Col2Im operators, beyond ONNX's own node tests."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from kernel_support import case, cases, floats, ints, run_onnx_reference, whole
from onnx_models import reals, run_onnxruntime

IMAGE = reals(2, 4, 7, 9)
VOLUME = reals(2, 2, 3, 1, 4)
# Four regions: inside the image, across its border, tiny, and entirely outside it.
ROIS = floats(1, 2, 7.5, 6, -4, -3, 20, 5, 3, 3, 3.2, 3.1, 30, 30, 40, 40).reshape(4, 4)
ROI_IMAGES = ints(1, 0, 0, 1)
PADDINGS = ["zeros", "border", "reflection"]


def roi_align(image=IMAGE, **attributes):
    return case("RoiAlign", image, ROIS, ROI_IMAGES, output_height=2, output_width=3, **attributes)


@cases(
    *[
        case("GridSample", IMAGE, reals(2, 5, 6, 2) * 2, mode=m, padding_mode=p, align_corners=a)
        for m, p, a in itertools.product(["nearest", "linear", "cubic"], PADDINGS, [0, 1])
    ],
    *[case("GridSample", VOLUME, reals(2, 3, 2, 4, 3), padding_mode=p) for p in PADDINGS],
    case(
        "GridSample",
        reals(1, 1, 5, 10),
        whole(1, 9, 9, 2, low=-10, high=11, dtype=np.float32) / 10,
        mode="nearest",
    ),
    case("AffineGrid", reals(2, 2, 3), ints(2, 3, 1, 5)),
    case("AffineGrid", reals(1, 3, 4), ints(1, 1, 2, 3, 4), align_corners=1),
    roi_align(),
    roi_align(sampling_ratio=3, spatial_scale=0.5),
    roi_align(coordinate_transformation_mode="output_half_pixel"),
    roi_align(mode="max", sampling_ratio=1),
    roi_align(-np.abs(IMAGE), mode="max", sampling_ratio=1),
    case("RoiAlign", IMAGE, ROIS[:, [2, 1, 0, 3]], ROI_IMAGES, sampling_ratio=4),
    case("RoiAlign", IMAGE, reals(0, 4), ints()),
    case("MaxRoiPool", IMAGE, np.c_[ROI_IMAGES, ROIS].astype(np.float32), pooled_shape=[2, 3]),
    case(
        "MaxRoiPool",
        IMAGE,
        floats(1, 0, 1, 13, 9).reshape(1, 5),
        pooled_shape=[7, 3],
        spatial_scale=0.5,
    ),
    case("LpPool", IMAGE, kernel_shape=[3, 2], strides=[3, 2], pads=[1, 0, 0, 0], ceil_mode=1, p=3),
    case("LpPool", VOLUME, kernel_shape=[2, 1, 2], dilations=[2, 1, 1], p=1),
    *[case("GlobalLpPool", IMAGE, p=p) for p in (1, 2, 3)],
    case(
        "MaxUnpool",
        reals(1, 2, 2),
        ints(0, 3, 5, 7).reshape(1, 2, 2),
        kernel_shape=[3],
        strides=[2],
        pads=[1, 0],
    ),
    case(
        "MaxUnpool",
        reals(1, 2, 2),
        ints(0, 3, 5, 9).reshape(1, 2, 2),
        ints(1, 2, 5),
        kernel_shape=[2],
        strides=[2],
    ),
    case(
        "Col2Im",
        reals(2, 12, 9),
        ints(5, 6),
        ints(2, 3),
        strides=[2, 1],
        dilations=[1, 2],
        pads=[1, 0, 0, 1],
    ),
    case("Col2Im", reals(1, 6, 4), ints(6), ints(3)),
)
def test_agrees_with_onnx_runtime(single_op, op, inputs, outputs, attributes):
    single_op.assert_matches(run_onnxruntime, op, inputs, outputs, attributes)


@cases(
    case("GridSample", reals(1, 2, 6), reals(1, 9, 1), padding_mode="reflection"),
    case("GridSample", VOLUME, reals(2, 1, 2, 2, 3), mode="cubic"),
    case(
        "GridSample", whole(1, 2, 3, 3, high=99, dtype=np.uint8), reals(1, 2, 4, 2), mode="nearest"
    ),
    roi_align(mode="max"),
    case(
        "DeformConv",
        IMAGE,
        reals(6, 2, 3, 2),
        reals(2, 24, 4, 7),
        reals(6),
        reals(2, 12, 4, 7),
        group=2,
        offset_group=2,
        strides=[2, 1],
        dilations=[1, 2],
        pads=[1, 0, 1, 0],
    ),
)
def test_agrees_with_the_reference_evaluator(single_op, op, inputs, outputs, attributes):
    single_op.assert_matches(run_onnx_reference, op, inputs, outputs, attributes)


def test_deform_conv_with_integer_offsets_equals_conv_of_a_shifted_input(single_op):
    volume, weights = reals(1, 2, 4, 3, 5), reals(3, 2, 2, 1, 2)
    offsets = np.zeros((1, 12, 3, 3, 4), np.float32)
    offsets[:, 2::3] = 1
    shifted = np.pad(volume[..., 1:], [(0, 0)] * 4 + [(0, 1)])
    expected = single_op.run("Conv", shifted, weights)
    np.testing.assert_allclose(
        single_op.run("DeformConv", volume, weights, offsets), expected, atol=1e-6
    )


def test_col2im_adds_integers_exactly(single_op):
    blocks = ints(2**60, 1, 2, 3).reshape(1, 2, 2)
    assert single_op.run("Col2Im", blocks, ints(3), ints(2)).tolist() == [[[2**60, 3, 3]]]


def test_grid_sample_accepts_nan_infinite_and_huge_coordinates(single_op):
    line = floats(5, 6, 7).reshape(1, 1, 3)
    grid = floats(np.nan, np.inf, -3e38).reshape(1, 3, 1)
    assert single_op.run("GridSample", line, grid).tolist() == [[[0, 0, 0]]]
    assert single_op.run("GridSample", line, grid, padding_mode="border").tolist() == [[[0, 7, 5]]]


def test_roi_align_of_a_huge_region_samples_only_inside_the_image(single_op):
    ones = np.ones((1, 1, 4, 4), np.float32)
    mean = single_op.run("RoiAlign", ones, floats(0.5, 0.5, 2**30, 2**30).reshape(1, 4), ints(0))
    np.testing.assert_allclose(mean, 16 / 2**60)


@pytest.mark.parametrize(
    ("op", "inputs", "message"),
    [
        ("RoiAlign", (ROIS, ints(0, 2, 0, 0)), "region 1 names an image outside the batch of 2"),
        ("RoiAlign", (ROIS, ints(-1, 0, 0, 0)), "region 0 names an image outside"),
        ("RoiAlign", (ROIS * np.inf, ROI_IMAGES), "region 0 has a corner at inf"),
        ("MaxRoiPool", (floats(np.nan, 0, 0, 1, 1).reshape(1, 5),), "names an image outside"),
    ],
)
def test_a_region_with_a_bad_batch_index_or_corner_is_an_error(single_op, op, inputs, message):
    attributes = {"pooled_shape": [1, 1]} if op == "MaxRoiPool" else {}
    assert message in single_op.error(op, IMAGE, *inputs, **attributes)


@pytest.mark.parametrize("scale", [0.375, 0.75, 1.25, 1.5])
@pytest.mark.parametrize("size", [7, 10, 11])
def test_symmetric_nearest_resize_keeps_exact_ties(tenon, single_op, backends, size, scale):
    count, half = int(size * scale), Fraction(1, 2)
    offset = half * size * (1 - count / (Fraction(scale) * size))
    places = [offset + (i + half) / Fraction(scale) - half for i in range(count)]
    x = np.arange(size, dtype=np.float32)
    mode = {"coordinate_transformation_mode": "half_pixel_symmetric"}
    path = single_op.save("Resize", [x, None, floats(scale)], **mode)
    want = np.clip([math.ceil(place - half) for place in places], 0, size - 1)
    np.testing.assert_array_equal(tenon.run(path, [x], "--backends", backends)[0], want)


@pytest.mark.parametrize("op", ["MaxPool", "GlobalMaxPool", "ReduceMax", "ReduceMin"])
def test_a_nan_anywhere_in_a_window_gives_nan(tenon, single_op, backends, op):
    x = np.where(np.eye(9, dtype=bool), np.nan, reals(9, 9)).reshape(1, 9, 3, 3)
    inputs = [x, ints(2, 3)] if op.startswith("Reduce") else [x]
    path = single_op.save(op, inputs, **({"kernel_shape": [3, 3]} if op == "MaxPool" else {}))
    assert np.isnan(tenon.run(path, [x], "--backends", backends)[0]).all()
