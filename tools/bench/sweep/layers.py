"""Convolutions, matrix products and pools."""

from collections.abc import Iterator
from typing import Any

from sweep.case import Bias, Case, Fed, Weights, onnx, tflite

# Input and output channels, the image's size, the kernel's size, stride, dilation and groups.
CONVOLUTIONS = [
    (3, 32, (224, 224), (3, 3), 2, 1, 1),
    (3, 64, (112, 112), (7, 7), 2, 1, 1),
    (3, 192, (224, 224), (16, 16), 16, 1, 1),
    (1, 8, (128, 128), (3, 3), 1, 1, 1),
    (1, 64, (49, 10), (10, 4), 2, 1, 1),
    (4, 4, (128, 128), (3, 3), 1, 1, 1),
    (17, 17, (56, 56), (3, 3), 1, 1, 1),
    (32, 3, (128, 128), (3, 3), 1, 1, 1),
    (16, 1, (128, 128), (5, 5), 1, 1, 1),
    (64, 64, (28, 28), (3, 3), 1, 1, 1),
    (64, 64, (28, 28), (3, 3), 1, 4, 1),
    (64, 64, (17, 17), (1, 7), 1, 1, 1),
    (256, 256, (7, 7), (3, 3), 1, 1, 1),
    (16, 8, (112, 112), (1, 1), 1, 1, 1),
    (96, 24, (56, 56), (1, 1), 1, 1, 1),
    (512, 512, (7, 7), (1, 1), 1, 1, 1),
    (960, 240, (1, 1), (1, 1), 1, 1, 1),
    (128, 128, (28, 28), (3, 3), 1, 1, 32),
    (240, 240, (28, 28), (1, 1), 1, 1, 3),
    (8, 8, (128, 128), (3, 3), 1, 1, 8),
    (17, 17, (56, 56), (3, 3), 1, 1, 17),
    (96, 96, (56, 56), (3, 3), 2, 1, 96),
    (240, 240, (14, 14), (5, 5), 1, 1, 240),
    (96, 96, (33, 33), (3, 3), 1, 2, 96),
    (32, 64, (56, 56), (3, 3), 1, 1, 32),
    (3, 24, (112, 112), (3, 3), 2, 1, 3),
    (1, 1, (16000,), (31,), 1, 1, 1),
    (1, 64, (16000,), (10,), 5, 1, 1),
    (1, 258, (4096,), (256,), 128, 1, 1),
    (64, 64, (1000,), (7,), 1, 3, 1),
    (32, 1, (8000,), (7,), 1, 1, 1),
    (256, 256, (200,), (31,), 1, 1, 256),
    (8, 16, (8, 28, 28), (3, 3, 3), 1, 1, 1),
]
# The same, without dilation.
TRANSPOSED_CONVOLUTIONS = [
    (64, 32, (28, 28), (2, 2), 2, 1),
    (64, 32, (28, 28), (4, 4), 2, 1),
    (32, 3, (64, 64), (4, 4), 2, 1),
    (16, 1, (64, 64), (3, 3), 2, 1),
    (32, 32, (28, 28), (4, 4), 2, 32),
    (128, 64, (200,), (16,), 8, 1),
]
# Rows, depth and columns.
PRODUCTS = [(1, 1024, 1000), (4, 512, 512), (197, 384, 384), (5000, 16, 4), (2000, 64, 1)]
# Channels, the image's size, the window's size and the stride.
POOLS = [(64, 112, 3, 2), (3, 224, 2, 2), (17, 56, 3, 1), (128, 20, 13, 1), (1, 256, 3, 1)]


def convolutions() -> Iterator[Case]:
    for inputs, outputs, size, kernel, stride, dilation, groups in CONVOLUTIONS:
        rank, depth = len(size), inputs // groups
        pads = [0 if stride == each else (each - 1) // 2 * dilation for each in kernel]
        operands = Fed(1, inputs, *size), Weights(outputs, depth, *kernel), Bias(outputs)
        window: dict[str, Any] = {"strides": [stride] * rank, "dilations": [dilation] * rank}
        dtypes = "float32 quint8" + (" float16" if inputs == outputs == 64 else "")
        yield from onnx("Conv", dtypes, *operands, pads=pads * 2, group=groups, **window)
        if rank > 2:
            continue
        x, kernel = Fed(1, *(1, *size)[-2:], inputs), (1, *kernel)[-2:]
        window = {"strideH": stride, "strideW": stride}
        if dilation > 1:
            window |= {"dilationHFactor": dilation, "dilationWFactor": dilation}
        dtypes = "float32 qint8" + (" quint8 qint16" if inputs in (17, 64, 96) else "")
        if groups == inputs > 1:
            window |= {"table": "DepthwiseConv2D", "depthMultiplier": outputs // inputs}
            weights = Weights(1, *kernel, outputs)
            yield from tflite("DEPTHWISE_CONV_2D", dtypes, x, weights, Bias(outputs), **window)
        else:
            weights = Weights(outputs, *kernel, depth)
            yield from tflite(
                "CONV_2D", dtypes, x, weights, Bias(outputs), table="Conv2D", **window
            )


def transposed_convolutions() -> Iterator[Case]:
    for inputs, outputs, size, kernel, stride, groups in TRANSPOSED_CONVOLUTIONS:
        operands = Fed(1, inputs, *size), Weights(inputs, outputs // groups, *kernel)
        strides = [stride] * len(size)
        yield from onnx("ConvTranspose", "float32", *operands, strides=strides, group=groups)
        if groups == 1 and len(size) == 2:
            shape = [1, *(stride * each for each in size), outputs]
            weights, x = Weights(outputs, *kernel, inputs), Fed(1, *size, inputs)
            window: dict[str, Any] = {
                "table": "TransposeConv",
                "strideH": stride,
                "strideW": stride,
            }
            yield from tflite("TRANSPOSE_CONV", "float32 qint8", shape, weights, x, **window)


def products() -> Iterator[Case]:
    for rows, depth, columns in PRODUCTS:
        x = Fed(rows, depth)
        yield from onnx("MatMul", "float32 float16 quint8", x, Weights(depth, columns))
        yield from onnx("Gemm", "float32", x, Fed(columns, depth), Bias(columns), transB=1)
        operands = x, Weights(columns, depth), Bias(columns)
        dtypes = "float32 qint8 quint8 qint16"
        yield from tflite("FULLY_CONNECTED", dtypes, *operands, table="FullyConnected")
    for batch, rows, depth, columns in [(12, 197, 64, 197), (256, 49, 32, 49), (5000, 3, 3, 3)]:
        a, b = Fed(batch, rows, depth), Fed(batch, depth, columns)
        yield from onnx("MatMul", "float32 quint8", a, b)
        yield from onnx("Einsum", "float32", a, b, equation="bij,bjk->bik")
        yield from tflite("BATCH_MATMUL", "float32 qint8", a, b, table="BatchMatMul")
    yield from onnx("MatMul", "int32 int64 float64", Fed(64, 128), Fed(128, 64))


def pools() -> Iterator[Case]:
    for channels, size, kernel, stride in POOLS:
        window: dict[str, Any] = {"kernel_shape": [kernel] * 2, "strides": [stride] * 2}
        x, pads = Fed(1, channels, size, size), [(kernel - 1) // 2] * 4
        yield from onnx("MaxPool AveragePool", "float32 quint8", x, pads=pads, **window)
        window = {"filterHeight": kernel, "filterWidth": kernel, "strideH": stride}
        x, ops = Fed(1, size, size, channels), "MAX_POOL_2D AVERAGE_POOL_2D"
        yield from tflite(ops, "float32 qint8", x, table="Pool2D", strideW=stride, **window)
    yield from onnx("MaxPool AveragePool LpPool", "float32", Fed(1, 64, 4000), kernel_shape=[4])
    for x in (Fed(1, 1280, 7, 7), Fed(1, 32, 112, 112)):
        yield from onnx("GlobalAveragePool GlobalMaxPool", "float32 quint8", x)


def cases() -> Iterator[Case]:
    yield from convolutions()
    yield from transposed_convolutions()
    yield from products()
    yield from pools()
