"""Reductions, scans, Softmax and normalisations."""

from collections.abc import Iterator
from typing import Any

from sweep.case import Case, Const, Fed, onnx, tflite

IMAGE, PIXELS, TOKENS = Fed(1, 64, 56, 56), Fed(1, 56, 56, 64), Fed(1, 197, 768)
ALONG_ONE_AXIS = [
    (TOKENS, 2),
    (TOKENS, 1),
    (Fed(1, 21, 128, 128), 1),
    (Fed(1, 128, 128, 21), 3),
    (Fed(30000, 2), 1),
    (Fed(30000, 4), 0),
    (Fed(1, 17, 4, 2100), 2),
    (Fed(1, 150000), 1),
]


def reductions() -> Iterator[Case]:
    for x, axis in ALONG_ONE_AXIS:
        yield from onnx("ReduceSum ReduceMax", "float32", x, [axis])
        yield from onnx("ArgMax Softmax", "float32", x, axis=axis)
        yield from onnx("CumSum", "float32", x, axis)
    others = "ReduceMean ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceSumSquare ReduceLogSumExp"
    for axes in ([1], [2, 3], [1, 3]):
        yield from onnx(others, "float32", Fed(*IMAGE.shape, low=0.9, high=1.1), axes)
    for axis in (1, 2):
        yield from onnx("ReduceSum ReduceMax", "int32 int64 float16", TOKENS, [axis])
        yield from onnx("ReduceMax", "uint8", TOKENS, [axis])
        yield from onnx("ArgMin", "float32 int32 uint8", TOKENS, axis=axis)
        yield from onnx("LogSoftmax Hardmax", "float32", TOKENS, axis=axis)
        yield from onnx("CumSum", "int32 int64", TOKENS, axis)
    yield from onnx("Softmax", "float32 float16 quint8", Fed(12, 197, 197))
    for axes in ([1, 2], [3]):
        yield from tflite("MEAN", "float32 qint8 quint8 qint16", PIXELS, axes, table="Reducer")
        yield from tflite("SUM REDUCE_MAX", "float32 qint8", PIXELS, axes, table="Reducer")
        yield from tflite("REDUCE_ANY", "bool", PIXELS, axes, table="Reducer")
    classes = Fed(1, 128, 128, 21)
    to_int32: dict[str, Any] = {"result": "int32", "table": "ArgMax", "outputType": 2}
    yield from tflite("ARG_MAX", "float32 qint8 quint8", classes, 3, **to_int32)
    for x in (classes, Fed(1917, 91), Fed(4, 197, 197), Fed(30000, 2)):
        yield from tflite("SOFTMAX", "float32 qint8 quint8 qint16", x, table="Softmax", beta=1.0)
    yield from tflite("LOG_SOFTMAX", "float32 qint8", Fed(1917, 91))


def normalizations() -> Iterator[Case]:
    for x in (TOKENS, PIXELS, Fed(8000, 17)):
        scale = Const(x.shape[-1])
        yield from onnx("LayerNormalization", "float32 float16", x, scale, scale)
        yield from onnx("LayerNormalization RMSNormalization", "float32", x, scale)
    yield from onnx("LayerNormalization", "float32", IMAGE, Const(56, 56), Const(56, 56), axis=2)
    yield from onnx("LayerNormalization", "float32", IMAGE, Const(64, 1, 1), axis=1)
    for x in (IMAGE, Fed(1, 32, 128, 128), Fed(1, 512, 7, 7), Fed(1, 256, 500)):
        each = Const(x.shape[1], low=0.5)
        yield from onnx("InstanceNormalization", "float32", x, each, each)
        yield from onnx("GroupNormalization", "float32", x, each, each, num_groups=8)
        yield from onnx("BatchNormalization", "float32", x, each, each, each, each)
    for axis in (1, 3):
        yield from onnx("LpNormalization", "float32", IMAGE, axis=axis)
    yield from onnx("MeanVarianceNormalization", "float32", IMAGE)
    yield from onnx("LRN", "float32", IMAGE, size=5)
    yield from tflite("L2_NORMALIZATION", "float32 qint8", PIXELS, table="L2Norm")
    window: dict[str, Any] = {
        "table": "LocalResponseNormalization",
        "radius": 2,
        "bias": 1,
        "beta": 0.75,
    }
    yield from tflite("LOCAL_RESPONSE_NORMALIZATION", "float32", PIXELS, alpha=1e-4, **window)


def cases() -> Iterator[Case]:
    yield from reductions()
    yield from normalizations()
