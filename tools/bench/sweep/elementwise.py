"""Elementwise operators, casts and chains of them."""

from collections.abc import Iterator

import numpy as np

from sweep.case import Case, Const, Fed, onnx, tflite

IMAGE, PIXELS, TOKENS = (1, 64, 56, 56), (1, 56, 56, 64), (1, 197, 768)
X, POSITIVE = Fed(*IMAGE), Fed(*IMAGE, low=1, high=9)
BROADCASTS: list[tuple[tuple[int, ...], tuple[int, ...]]] = [
    (IMAGE, IMAGE),
    (IMAGE, ()),
    (IMAGE, (64, 1, 1)),
    (TOKENS, (768,)),
    (TOKENS, (197, 1)),
    ((1, 256, 256, 3), (3,)),
    ((1, 256, 256, 3), (256, 256, 1)),
    ((20000, 4), (4,)),
    ((10000, 17), (10000, 1)),
    ((1, 1024, 7, 7), (1024, 1, 1)),
    ((400, 1), (1, 400)),
    ((300, 1, 2), (1, 300, 2)),
]
CHAINS: dict[str, tuple[list[object], str]] = {
    "SiLU": ([X], "s = Sigmoid(a) \n y = Mul(a, s)"),
    "WrittenMish": ([X], "s = Softplus(a) \n t = Tanh(s) \n y = Mul(a, t)"),
    "Gate": ([X, X], "t = Tanh(a) \n s = Sigmoid(b) \n y = Mul(t, s)"),
    "ScaleShift": (
        [X, Const(64, 1, 1), Const(64, 1, 1)],
        "s = Mul(a, b) \n t = Add(s, c) \n y = Relu(t)",
    ),
    "Snake": (
        [Fed(1, 64, 8000), Const(64, 1), Const(64, 1), 2.0],
        "s = Mul(a, b) \n t = Sin(s) \n u = Pow(t, d) \n v = Mul(u, c) \n y = Add(a, v)",
    ),
    "Rotary": (
        [Fed(1, 12, 256, 64), Fed(1, 12, 256, 64), Const(256, 64), Const(256, 64)],
        "s = Mul(a, c) \n t = Mul(b, d) \n y = Add(s, t)",
    ),
}


def unary() -> Iterator[Case]:
    yield from onnx("Relu Sigmoid Tanh Erf Gelu Exp HardSwish HardSigmoid Abs Neg", "float32", X)
    yield from onnx("Sin Cos Tan Atan Sinh Cosh Asinh Softplus Softsign Mish", "float32", X)
    yield from onnx("Elu Selu Celu LeakyRelu ThresholdedRelu Shrink", "float32", X)
    yield from onnx("Floor Ceil Round Sign IsNaN IsInf", "float32", X)
    yield from onnx("Log Sqrt Reciprocal Acosh", "float32", POSITIVE)
    yield from onnx("Asin Acos Atanh", "float32", Fed(*IMAGE, low=-0.9, high=0.9))
    yield from onnx("Sin", "float32", Fed(*IMAGE, low=-5000, high=5000))
    yield from onnx("Gelu", "float32", X, approximate="tanh")
    yield from onnx("Relu Sigmoid Tanh", "float16", X)
    yield from onnx("Abs Neg Sign", "int32 int64", X)
    yield from onnx("Not", "bool", X)
    yield from onnx("BitwiseNot", "uint8 int32", X)
    yield from onnx("Sigmoid LeakyRelu", "quint8", X)
    yield from onnx("Clip", "float32 int32 int64", X, Fed(high=-1), Fed(low=1))
    x = Fed(*PIXELS)
    yield from tflite("LOGISTIC TANH RELU RELU6 ABS", "float32 qint8 qint16", x)
    yield from tflite("HARD_SWISH LOGISTIC", "quint8", x)
    yield from tflite("HARD_SWISH ELU GELU EXP", "float32 qint8", x)
    yield from tflite("SIN COS FLOOR ROUND SQUARE", "float32", x)
    yield from tflite("RSQRT LOG", "float32 qint8", Fed(*PIXELS, low=1, high=9))
    yield from tflite("LEAKY_RELU", "float32 qint8 qint16", x, table="LeakyRelu", alpha=0.1)


def binary() -> Iterator[Case]:
    for left, right in BROADCASTS:
        yield from onnx("Mul", "float32 int64", Fed(*left), Fed(*right))
        yield from onnx("Greater", "float32", Fed(*left), Fed(*right))
        yield from tflite("ADD", "float32 qint8", Fed(*left), Fed(*right))
    yield from onnx("Add Sub Div Min Max", "float32 int32 int64", X, POSITIVE)
    yield from onnx("Add Mul", "float16 float64 uint8 quint8 qint8", X, X)
    yield from onnx("Max Sum Mean", "float32", X, X, X)
    yield from onnx("PRelu", "float32", X, Const(64, 1, 1))
    for exponent in (2.0, 3.0, 0.5, -1.0, 0.3, X):
        yield from onnx("Pow", "float32", POSITIVE, exponent)
    yield from onnx("Pow", "float32", 10000.0, X)
    yield from onnx("Mod", "int32 int64", Fed(*IMAGE, high=9999), POSITIVE)
    yield from onnx("Div Mod", "int64", Fed(*IMAGE, high=9999), 80.0)
    yield from onnx("Mod", "float32", X, POSITIVE, fmod=1)
    yield from onnx("Equal Less GreaterOrEqual LessOrEqual", "float32 int32 int64", X, X)
    yield from onnx("And Or Xor Equal", "bool", X, X)
    yield from onnx("And", "bool", Fed(1, 1, 512, 512), Fed(1, 1, 1, 512))
    yield from onnx("BitwiseAnd BitwiseXor", "uint8 int32", X, X)
    yield from onnx("BitShift", "uint8 uint32", X, X, direction="LEFT")
    yield from onnx("Where", "float32 int64 uint8", Fed(*IMAGE, dtype="bool"), X, X)
    yield from onnx("Where", "float32", Fed(128, 128, dtype="bool"), Fed(12, 128, 128), -1e4)
    yield from onnx("Where", "float32", Fed(20000, 1, dtype="bool"), Fed(20000, 4), 0.0)
    x = Fed(*PIXELS)
    yield from tflite("ADD SUB MUL", "qint8 quint8 qint16 int32", x, x)
    yield from tflite("MUL", "float32 qint8 quint8", x, Fed(1, 1, 1, 64))
    yield from tflite("MAXIMUM SQUARED_DIFFERENCE", "float32 qint8", x, x)
    yield from tflite("PRELU", "float32 qint8", x, Const(1, 1, 64))
    yield from tflite("DIV FLOOR_DIV FLOOR_MOD", "float32 int32", x, Fed(*PIXELS, low=1))
    yield from tflite("GREATER NOT_EQUAL", "float32 qint8", x, x, result="bool")
    yield from tflite("SELECT_V2", "float32 qint8", Fed(*PIXELS, dtype="bool"), x, x)


def conversions() -> Iterator[Case]:
    x = Fed(*IMAGE, low=0, high=100)
    for target in ("uint8", "int8", "int32", "int64", "bool", "float16", "double"):
        yield from onnx("Cast", "float32", x, to=target)
    yield from onnx("Cast", "uint8 int16 int32 int64 bool float16 float64", x, to="float")
    yield from onnx("Cast", "int64 bool uint8", x, to="int32")
    yield from onnx("Cast", "int32 bool", x, to="int64")
    yield from onnx("Cast", "int64", x, to="bool")
    for dtype in ("uint8", "int8", "int16"):
        zero = np.zeros((), dtype)
        yield from onnx("QuantizeLinear", "float32", X, 0.05, zero)
        yield from onnx("DequantizeLinear", dtype, X, np.float32(0.05), zero)
    scales = Const(64, low=0.1, high=0.2, dtype="float32")
    yield from onnx("QuantizeLinear", "float32", X, scales, Const(64, dtype="int8"))
    yield from onnx("DequantizeLinear", "int8", X, scales, Const(64))
    yield from onnx("DynamicQuantizeLinear", "float32", Fed(*TOKENS), outputs=3)
    yield from tflite("QUANTIZE", "float32 quint8 qint16", X, result="qint8")
    yield from tflite("DEQUANTIZE", "qint8 quint8 qint16", X, result="float32")


def cases() -> Iterator[Case]:
    yield from unary()
    yield from binary()
    yield from conversions()
    for name, (operands, nodes) in CHAINS.items():
        yield from onnx(name, "float32", *operands, nodes=nodes)
