"""Operators that warp, pool and fold images, beyond ONNX's own node tests."""

import itertools

import numpy as np
import pytest

from kernel_support import (
    assert_agrees,
    case,
    cases,
    floats,
    ints,
    onnx_reference,
    onnx_runtime,
    real,
    refusal,
    run_alone,
    whole,
)

IMAGE = real(2, 4, 7, 9)
VOLUME = real(2, 2, 3, 1, 4)
# Inside, across the border, tiny, and quite outside.
ROIS = floats(1, 2, 7.5, 6, -4, -3, 20, 5, 3, 3, 3.2, 3.1, 30, 30, 40, 40).reshape(4, 4)
ROI_IMAGES = ints(1, 0, 0, 1)
PADDINGS = ["zeros", "border", "reflection"]


def roi_align(image=IMAGE, **attributes):
    return case("RoiAlign", image, ROIS, ROI_IMAGES, output_height=2, output_width=3, **attributes)


@cases(
    *[
        case("GridSample", IMAGE, real(2, 5, 6, 2) * 2, mode=m, padding_mode=p, align_corners=a)
        for m, p, a in itertools.product(["nearest", "linear", "cubic"], PADDINGS, [0, 1])
    ],
    *[case("GridSample", VOLUME, real(2, 3, 2, 4, 3), padding_mode=p) for p in PADDINGS],
    case(
        "GridSample",
        real(1, 1, 5, 10),
        whole(1, 9, 9, 2, low=-10, high=11, dtype=np.float32) / 10,
        mode="nearest",
    ),
    case("AffineGrid", real(2, 2, 3), ints(2, 3, 1, 5)),
    case("AffineGrid", real(1, 3, 4), ints(1, 1, 2, 3, 4), align_corners=1),
    roi_align(),
    roi_align(sampling_ratio=3, spatial_scale=0.5),
    roi_align(coordinate_transformation_mode="output_half_pixel"),
    roi_align(mode="max", sampling_ratio=1),
    roi_align(-np.abs(IMAGE), mode="max", sampling_ratio=1),
    case("RoiAlign", IMAGE, ROIS[:, [2, 1, 0, 3]], ROI_IMAGES, sampling_ratio=4),
    case("RoiAlign", IMAGE, real(0, 4), ints()),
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
        real(1, 2, 2),
        ints(0, 3, 5, 7).reshape(1, 2, 2),
        kernel_shape=[3],
        strides=[2],
        pads=[1, 0],
    ),
    case(
        "MaxUnpool",
        real(1, 2, 2),
        ints(0, 3, 5, 9).reshape(1, 2, 2),
        ints(1, 2, 5),
        kernel_shape=[2],
        strides=[2],
    ),
    case(
        "Col2Im",
        real(2, 12, 9),
        ints(5, 6),
        ints(2, 3),
        strides=[2, 1],
        dilations=[1, 2],
        pads=[1, 0, 0, 1],
    ),
    case("Col2Im", real(1, 6, 4), ints(6), ints(3)),
)
def test_agrees_with_onnx_runtime(tenon, op, inputs, outputs, attributes):
    assert_agrees(tenon, onnx_runtime, op, inputs, outputs, attributes)


@cases(
    case("GridSample", real(1, 2, 6), real(1, 9, 1), padding_mode="reflection"),
    case("GridSample", VOLUME, real(2, 1, 2, 2, 3), mode="cubic"),
    case(
        "GridSample", whole(1, 2, 3, 3, high=99, dtype=np.uint8), real(1, 2, 4, 2), mode="nearest"
    ),
    roi_align(mode="max"),
    case(
        "DeformConv",
        IMAGE,
        real(6, 2, 3, 2),
        real(2, 24, 4, 7),
        real(6),
        real(2, 12, 4, 7),
        group=2,
        offset_group=2,
        strides=[2, 1],
        dilations=[1, 2],
        pads=[1, 0, 1, 0],
    ),
)
def test_agrees_with_the_reference_evaluator(tenon, op, inputs, outputs, attributes):
    assert_agrees(tenon, onnx_reference, op, inputs, outputs, attributes)


def test_a_deformable_convolution_with_whole_offsets_is_a_shifted_one(tenon):
    volume, weights = real(1, 2, 4, 3, 5), real(3, 2, 2, 1, 2)
    offsets = np.zeros((1, 12, 3, 3, 4), np.float32)
    offsets[:, 2::3] = 1
    shifted = np.pad(volume[..., 1:], [(0, 0)] * 4 + [(0, 1)])
    expected = run_alone(tenon, "Conv", shifted, weights)
    np.testing.assert_allclose(
        run_alone(tenon, "DeformConv", volume, weights, offsets), expected, atol=1e-6
    )


def test_col2im_adds_integers_exactly(tenon):
    blocks = ints(2**60, 1, 2, 3).reshape(1, 2, 2)
    assert run_alone(tenon, "Col2Im", blocks, ints(3), ints(2)).tolist() == [[[2**60, 3, 3]]]


def test_a_grid_may_point_anywhere(tenon):
    line = floats(5, 6, 7).reshape(1, 1, 3)
    grid = floats(np.nan, np.inf, -3e38).reshape(1, 3, 1)
    assert run_alone(tenon, "GridSample", line, grid).tolist() == [[[0, 0, 0]]]
    assert run_alone(tenon, "GridSample", line, grid, padding_mode="border").tolist() == [
        [[0, 7, 5]]
    ]


def test_a_vast_region_takes_no_longer_than_its_image(tenon):
    ones = np.ones((1, 1, 4, 4), np.float32)
    mean = run_alone(tenon, "RoiAlign", ones, floats(0.5, 0.5, 2**30, 2**30).reshape(1, 4), ints(0))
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
def test_a_region_must_lie_in_the_batch(tenon, op, inputs, message):
    attributes = {"pooled_shape": [1, 1]} if op == "MaxRoiPool" else {}
    assert message in refusal(tenon, op, IMAGE, *inputs, **attributes)
