"""Operators that resample images."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sweep.case import Case, Fed, onnx, tflite

SCALINGS: list[tuple[Fed, list[float]]] = [
    (Fed(1, 32, 40, 40), [2, 2]),
    (Fed(1, 256, 10, 10), [2, 2]),
    (Fed(1, 17, 33, 33), [8, 8]),
    (Fed(1, 3, 480, 640), [0.5, 0.5]),
    # Powers of two, since ONNX Runtime's float32 coordinates are inexact on so wide an image.
    (Fed(1, 3, 720, 1280), [0.25, 0.125]),
    (Fed(1, 64, 500), [4]),
    (Fed(1, 4, 16, 16, 16), [2, 2, 2]),
]
CHANNELS_LAST = [
    (Fed(1, 33, 33, 21), [129, 129]),
    (Fed(1, 20, 20, 128), [40, 40]),
    (Fed(1, 128, 128, 1), [256, 256]),
    (Fed(1, 480, 640, 3), [192, 256]),
    (Fed(1, 64, 64, 4), [256, 256]),
]


def resizes() -> Iterator[Case]:
    for x, factors in SCALINGS:
        scales = np.array([1, 1, *factors], np.float32)
        yield from onnx("Resize", "float32 uint8", x, None, scales, mode="nearest")
        yield from onnx("Resize", "float32", x, None, scales, mode="linear")
    x, scales = Fed(1, 3, 240, 320), np.array([1, 1, 0.4, 0.4], np.float32)
    yield from onnx("Resize", "float32", x, None, scales, mode="cubic")
    yield from onnx("Resize", "float32", x, None, scales, mode="linear", antialias=1)
    for x, size in CHANNELS_LAST:
        yield from tflite("RESIZE_BILINEAR", "float32 qint8", x, size, table="ResizeBilinear")
        yield from tflite(
            "RESIZE_NEAREST_NEIGHBOR", "float32 qint8", x, size, table="ResizeNearestNeighbor"
        )


def samplers() -> Iterator[Case]:
    for x, side in [(Fed(1, 3, 128, 128), 128), (Fed(8, 32, 40, 40), 20), (Fed(1, 1, 64, 64), 100)]:
        grid = Fed(x.shape[0], side, side, 2, low=-1.1, high=1.1)
        for mode in ("linear", "nearest"):
            yield from onnx("GridSample", "float32", x, grid, mode=mode)
    corners = np.random.default_rng(0).uniform(0, 25, (3, 4)) + np.array([0, 0, 25, 25])
    regions = corners.round().astype(np.float32), np.zeros(len(corners), np.int64)
    for ratio in (0, 2):
        options: dict[str, Any] = {"output_height": 7, "output_width": 7, "sampling_ratio": ratio}
        yield from onnx("RoiAlign", "float32", Fed(1, 256, 50, 50), *regions, **options)


def cases() -> Iterator[Case]:
    yield from resizes()
    yield from samplers()
