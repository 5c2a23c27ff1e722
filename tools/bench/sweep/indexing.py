"""Operators that pick elements by index, by a condition or by rank."""

from collections.abc import Iterator

import numpy as np

from sweep.case import Case, Fed, onnx, tflite

TOKENS, IMAGE = Fed(1, 197, 768), Fed(1, 64, 56, 56)


def indices(extent: int, *shape: int, dtype: str = "int64") -> Fed:
    return Fed(*shape, low=0, high=extent, dtype=dtype)


def gathers() -> Iterator[Case]:
    yield from onnx("Gather", "float32 uint8", TOKENS, indices(768, 300), axis=2)
    yield from onnx("Gather", "float32 int64", Fed(50000), indices(50000, 100000))
    yield from onnx("Gather", "float32", Fed(8400, 4), indices(8400, 20000))
    yield from onnx("Gather", "float32", Fed(5000, 384), indices(5000, 1, 256))
    yield from onnx("Gather", "float32", Fed(1, 30000, 4), np.int64(2), axis=2)
    yield from tflite("GATHER", "float32 qint8", Fed(200, 80), indices(200, 96, 5, dtype="int32"))
    yield from onnx("GatherElements", "float32 uint8", TOKENS, indices(197, 1, 197, 768), axis=1)
    yield from onnx("GatherElements", "float32 int64", TOKENS, indices(768, 1, 197, 768), axis=2)
    yield from onnx("GatherElements", "float32", Fed(1, 8400, 4), indices(8400, 1, 8400, 4), axis=1)
    yield from onnx("GatherND", "float32", Fed(200, 200), indices(200, 30000, 2))
    yield from onnx("GatherND", "float32", Fed(56, 56, 64), indices(56, 3000, 2))
    yield from tflite(
        "GATHER_ND", "float32", Fed(200, 200, 3), indices(200, 9000, 2, dtype="int32")
    )


def scatters() -> Iterator[Case]:
    for reduction in ("none", "add", "max"):
        rows = Fed(2000, 64), indices(2000, 5000, 1), Fed(5000, 64)
        yield from onnx("ScatterND", "float32", *rows, reduction=reduction)
        elements = Fed(2000, 64), indices(2000, 2000, 64), Fed(2000, 64)
        yield from onnx("ScatterElements", "float32", *elements, reduction=reduction)
    yield from onnx("ScatterND", "float32 int64", Fed(300, 300), indices(300, 9000, 2), Fed(9000))


def masks() -> Iterator[Case]:
    yield from onnx("NonZero", "bool float32", Fed(100000))
    yield from onnx("NonZero", "bool", IMAGE)
    yield from onnx("Compress", "float32", Fed(30000, 4), Fed(30000, dtype="bool"), axis=0)
    yield from onnx("Compress", "float32", TOKENS, Fed(768, dtype="bool"), axis=2)
    yield from onnx("Trilu", "float32 int64 bool", Fed(1, 512, 512), upper=0)
    for axis in (-1, 0):
        yield from onnx("OneHot", "float32", indices(256, 2048), 256, [0.0, 1.0], axis=axis)


def rankings() -> Iterator[Case]:
    yield from onnx(
        "TopK", "float32 int32 int64", Fed(1, 24000, low=-1e6, high=1e6), [300], outputs=2
    )
    for x, k in [(Fed(1, 50000), 50), (Fed(64, 1000), 5), (Fed(2000, 8), 2), (Fed(1, 8400), 8400)]:
        yield from onnx("TopK", "float32", x, [k], outputs=2)
    yield from onnx("TopK", "float32", Fed(256, 1000), [1], outputs=2)
    yield from onnx("TopK", "float32", Fed(1, 80, 1000), [3], outputs=2, axis=1)
    for boxes, classes, threshold in [(8400, 80, 0.99), (3000, 1, 0.1), (1000, 20, 0.5)]:
        corners, scores = Fed(1, boxes, 4, low=0, high=1), Fed(1, classes, boxes, low=0, high=1)
        yield from onnx("NonMaxSuppression", "float32", corners, scores, [200], [0.5], [threshold])


def cases() -> Iterator[Case]:
    yield from gathers()
    yield from scatters()
    yield from masks()
    yield from rankings()
