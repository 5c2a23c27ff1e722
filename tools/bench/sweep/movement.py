"""Operators that move, select or resample data, and recurrent layers."""

from collections.abc import Iterator

import numpy as np

from sweep.case import Case, Fed, Weights, onnx, tflite

IMAGE, PIXELS, TOKENS = Fed(1, 64, 56, 56), Fed(1, 56, 56, 64), Fed(1, 197, 768)
TRANSPOSES = [
    (IMAGE, [0, 2, 3, 1]),
    (Fed(1, 3, 224, 224), [0, 2, 3, 1]),
    (Fed(1, 224, 224, 3), [0, 3, 1, 2]),
    (Fed(1, 17, 100, 100), [0, 2, 3, 1]),
    (Fed(1, 197, 12, 64), [0, 2, 1, 3]),
    (Fed(1, 197, 12, 64), [0, 2, 3, 1]),
    (Fed(1, 28, 28, 2, 58), [0, 1, 2, 4, 3]),
    (Fed(1, 3, 2, 2, 128, 128), [0, 1, 4, 2, 5, 3]),
    (Fed(1024, 1024), [1, 0]),
]


def copies() -> Iterator[Case]:
    for x, perm in TRANSPOSES:
        yield from onnx("Transpose", "float32 uint8", x, perm=perm)
        yield from tflite("TRANSPOSE", "float32 qint8", x, perm)
    yield from onnx("Transpose", "float16 int64", IMAGE, perm=[0, 2, 3, 1])
    for axis in (1, 3):
        yield from onnx("Concat", "float32 uint8", IMAGE, IMAGE, axis=axis)
        yield from onnx("Split", "float32", IMAGE, outputs=2, axis=axis, num_outputs=2)
    yield from onnx("Concat", "float32", Fed(30000, 1), Fed(30000, 3), axis=1)
    yield from onnx("Slice", "float32 uint8", IMAGE, [0, 0], [56, 56], [2, 3], [2, 2])
    yield from onnx("Expand", "float32", Fed(1, 64, 1, 1), [1, 64, 56, 56])
    yield from onnx("Tile", "float32", Fed(1, 64, 28, 28), [1, 1, 2, 2])
    yield from onnx("DepthToSpace SpaceToDepth", "float32", IMAGE, blocksize=2)
    for mode in ("constant", "reflect", "edge"):
        yield from onnx("Pad", "float32", IMAGE, [0, 0, 1, 1] * 2, mode=mode)
    yield from tflite("PAD", "float32 qint8", PIXELS, [[0, 0], [1, 1], [1, 1], [0, 0]])


def selections() -> Iterator[Case]:
    yield from onnx("Gather", "float32", TOKENS, Fed(300, low=0, high=768, dtype="int64"), axis=2)
    indices = Fed(*TOKENS.shape, low=0, high=197, dtype="int64")
    yield from onnx("GatherElements", "float32", TOKENS, indices, axis=1)
    yield from onnx("TopK", "float32", Fed(1, 24000), [300], outputs=2)


def resampling() -> Iterator[Case]:
    for mode in ("nearest", "linear", "cubic"):
        twice = np.array([1, 1, 2, 2], np.float32)
        yield from onnx("Resize", "float32", Fed(1, 32, 40, 40), None, twice, mode=mode)
    small = Fed(1, 33, 33, 21)
    yield from tflite("RESIZE_BILINEAR", "float32 qint8", small, [129, 129], table="ResizeBilinear")


def recurrent() -> Iterator[Case]:
    operands = Fed(50, 1, 64), Weights(1, 512, 64), Weights(1, 512, 128)
    yield from onnx("LSTM", "float32", *operands, hidden_size=128)
    yield from onnx("LSTM", "float32", *operands, hidden_size=128, clip=3.0)


def cases() -> Iterator[Case]:
    yield from copies()
    yield from selections()
    yield from resampling()
    yield from recurrent()
