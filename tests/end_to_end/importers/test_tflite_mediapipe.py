"""MediaPipe's custom operators, which LiteRT runs through its XNNPACK delegate."""

import struct

import numpy as np
import pytest

from outcomes import assert_same
from tflite_case import Case
from tflite_models import SAME, VALID, XNNPACK, Model, ints, options, reals, run_litert


def transposed(x, padding, kernel, stride):
    packed = struct.pack("<3i", padding + 1, stride, stride)
    operands = [x, reals(5, kernel, kernel, 3), reals(5)]
    return Case("Convolution2DTransposeBias", operands, custom_options=packed)


def declare(model, *shapes):
    for output, shape in zip(model.graph.outputs, shapes, strict=True):
        model.graph.tensors[output].shape = list(shape)
    return model


@pytest.mark.parametrize(
    ("padding", "kernel", "stride", "size", "result"),
    [
        (SAME, 2, 2, (4, 6), (8, 12)),
        (SAME, 4, 2, (4, 6), (8, 12)),
        (SAME, 3, 2, (5, 3), (10, 6)),
        (SAME, 3, 2, (5, 3), (9, 5)),
        (SAME, 4, 3, (4, 5), (12, 15)),
        (VALID, 3, 2, (4, 5), (9, 11)),
    ],
)
def test_the_transposed_convolution_has_the_size_that_the_file_declares(
    tenon, padding, kernel, stride, size, result
):
    x = reals(2, *size, 3)
    model = declare(transposed(x, padding, kernel, stride).build(), (2, *result, 5))
    model.assert_matches_litert(tenon, [x], XNNPACK)


@pytest.mark.parametrize(("kernel", "size", "result"), [(2, (4, 6), (8, 12)), (3, (5, 4), (9, 8))])
def test_a_dynamic_transposed_convolution_has_mediapipes_output_size(tenon, kernel, size, result):
    """MediaPipe pads by `kernel - (size - 1) % stride - 1`."""
    x = reals(2, *size, 3)
    case = transposed(x, SAME, kernel, 2)
    operands = [ints(2, *result, 5), case.operands[1], *case.operands[::2]]
    builtin = Case("TRANSPOSE_CONV", operands, options("TransposeConv", strideH=2, strideW=2))
    want = run_litert(builtin.save(tenon.folder), [x])
    assert_same(tenon.run(case.save(tenon.folder, is_dynamic=True), [x]), want)


def pool_options(padding, height, width):
    return struct.pack("<10i", padding + 1, width, height, width, height, *[0] * 5)


@pytest.mark.parametrize(("padding", "height", "width"), [(SAME, 2, 2), (VALID, 2, 3)])
def test_unpooling_puts_each_maximum_back(tenon, padding, height, width):
    model, x = Model(), reals(2, 4, 6, 3)
    packed = pool_options(padding, height, width)
    pooled = model.add_all(
        "MaxPoolingWithArgmax2D", [model.input(x)], None, [np.float32] * 2, packed
    )
    declare(model, *[(2, 4 // height, 6 // width, 3)] * 2)
    model.add("MaxUnpooling2D", pooled, custom_options=pool_options(VALID, height, width))
    declare(model, x.shape).graph.outputs.append(pooled[0])
    model.assert_matches_litert(tenon, [x], XNNPACK)


@pytest.mark.parametrize("padding", [SAME, VALID])
def test_argmax_indices_are_relative_to_their_windows(tenon, padding):
    x = reals(1, 4, 5, 2)
    packed = pool_options(padding, 3, 2)
    case = Case("MaxPoolingWithArgmax2D", [x], others=[None], custom_options=packed)
    margins = ((0, 0), (1, 1), (0, 1), (0, 0))
    whole = np.pad(x, margins, constant_values=-np.inf) if padding == SAME else x[:, :3, :4]
    rows = whole.shape[1] // 3
    windows = (
        whole.reshape(1, rows, 3, -1, 2, 2).transpose(0, 1, 3, 5, 2, 4).reshape(1, rows, -1, 2, 6)
    )
    want = [windows.max(-1), np.float32(windows.argmax(-1) + 0.1)]
    assert_same(tenon.run(case.save(tenon.folder), [x]), want)
