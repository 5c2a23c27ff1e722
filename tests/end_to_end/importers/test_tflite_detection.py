"""Detection post-processing and non-maximum suppression."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from flatbuffers import flexbuffers

from outcomes import refusal
from tflite_case import Case, Fed
from tflite_models import Quantized, reals, run_litert

COUNT, CLASSES = 60, 4
RANDOM = np.random.default_rng(0)
ANCHORS = RANDOM.uniform([0.2, 0.2, 0.1, 0.2], [0.8, 0.8, 0.4, 0.6], (COUNT, 4)).astype(np.float32)
SCALES = {"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 4.0}


def scores(*shape):
    return np.random.default_rng(shape).random(shape, np.float32)


def post_process(width=4, background=1, dtype=None, **fields):
    settings = {"num_classes": CLASSES, "max_detections": 12, "max_classes_per_detection": 1}
    settings |= {"nms_score_threshold": 0.3, "nms_iou_threshold": 0.4, **SCALES, **fields}
    values = [2 * reals(1, COUNT, width), scores(1, COUNT, CLASSES + background), ANCHORS]
    if dtype:
        values = [Quantized.covering(dtype, value).of(value) for value in values]
    operands = [Fed(values[0]), Fed(values[1]), values[2]]
    packed = bytes(flexbuffers.Dumps(settings))
    return Case(
        "TFLite_Detection_PostProcess", operands, None, np.float32, [np.float32] * 3, [], packed
    )


def post_processes():
    for is_regular, dtype in product((False, True), (None, np.uint8)):
        yield post_process(dtype=dtype, use_regular_nms=is_regular)
        yield post_process(6, 0, dtype, use_regular_nms=is_regular, nms_iou_threshold=0.1)
        yield post_process(dtype=dtype, use_regular_nms=is_regular, nms_score_threshold=0.98)
    yield post_process(use_regular_nms=True, detections_per_class=2)
    yield post_process(nms_score_threshold=2.0)
    yield post_process(max_classes_per_detection=3)
    yield post_process(max_detections=COUNT, nms_score_threshold=0, nms_iou_threshold=1)


@pytest.mark.parametrize("case", [*post_processes()], ids=str)
def test_detections_match_litert(tenon, case):
    path = case.save(tenon.folder)
    got, want = tenon.run(path, case.inputs()), run_litert(path, case.inputs())
    rows = int(want[3][0]) * flexbuffers.Loads(case.custom_options)["max_classes_per_detection"]
    for output in want[:3]:
        output[:, rows:] = 0  # LiteRT leaves the unused rows uninitialised.
    np.testing.assert_allclose(got[0], want[0], rtol=0, atol=2e-7, strict=True)
    for ours, theirs in zip(got[1:], want[1:], strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def test_boxes_are_decoded_by_the_formula_for_each_image_of_a_batch(tenon):
    case = post_process(max_detections=COUNT, nms_score_threshold=0, nms_iou_threshold=1)
    inputs = [reals(2, COUNT, 4), scores(2, COUNT, CLASSES + 1)]
    boxes, *_, counts = tenon.run(case.save(tenon.folder, is_dynamic=True), inputs)
    codes = inputs[0] / list(SCALES.values())
    centres = codes[..., :2] * ANCHORS[:, 2:] + ANCHORS[:, :2]
    halves = np.exp(codes[..., 2:]) * ANCHORS[:, 2:] / 2
    order = np.argsort(-inputs[1][..., 1:].max(2))[..., np.newaxis]
    want = np.take_along_axis(np.concatenate([centres - halves, centres + halves], 2), order, 1)
    np.testing.assert_allclose(boxes, want, rtol=0, atol=2e-7)
    assert counts.tolist() == [COUNT, COUNT]


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        (post_process(num_classes=9), "do not fit"),
        (post_process(width=3), "do not fit"),
        (post_process(max_detections=-1), "max_detections"),
        (replace(post_process(), custom_options=b"\x7f\x24\x01"), "options are damaged"),
    ],
    ids=str,
)
def test_an_invalid_post_process_is_refused(tenon, case, cause):
    assert cause in refusal(tenon, case.save(tenon.folder))


def suppressions():
    boxes = np.concatenate([ANCHORS[:, :2], ANCHORS[:, :2] + ANCHORS[:, 2:]], 1)
    boxes[::3] = np.roll(boxes[::3], 2, 1)  # Either pair of corners may come first.
    for limit, overlap, least in ((np.int32(8), 0.5, 0), (Fed(np.int32(70)), 0.2, 0.4)):
        operands = [Fed(boxes), Fed(scores(COUNT)), limit, np.float32(overlap), np.float32(least)]
        yield Case("NON_MAX_SUPPRESSION_V4", operands, None, np.int32, [np.int32])
        for sigma in (0, 0.1, 0.5):
            softened = [*operands, np.float32(sigma)]
            yield Case("NON_MAX_SUPPRESSION_V5", softened, None, np.int32, [np.float32, np.int32])


@pytest.mark.parametrize("case", [*suppressions()], ids=str)
def test_suppression_matches_litert(tenon, case):
    case.build().assert_matches_litert(tenon, case.inputs())
