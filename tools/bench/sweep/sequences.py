"""Recurrent layers and Fourier transforms."""

from collections.abc import Iterator

import numpy as np

from sweep.case import Case, Const, Fed, Weights, onnx

GATES = {"LSTM": 4, "GRU": 3, "RNN": 1}


def layer(op: str, x: Fed, hidden: int, **attributes: object) -> Iterator[Case]:
    directions = 2 if attributes.get("direction") == "bidirectional" else 1
    rows = GATES[op] * hidden
    operands = x, Weights(directions, rows, x.shape[2]), Weights(directions, rows, hidden)
    yield from onnx(op, "float32", *operands, outputs=1, nodes="", hidden_size=hidden, **attributes)


def recurrent() -> Iterator[Case]:
    for op in GATES:
        yield from layer(op, Fed(50, 1, 64), 128)
        yield from layer(op, Fed(100, 1, 13), 20)
        yield from layer(op, Fed(20, 16, 64), 64)
        yield from layer(op, Fed(30, 1, 256), 256, direction="bidirectional")
    yield from layer("LSTM", Fed(50, 1, 64), 128, clip=3.0)
    yield from layer("LSTM", Fed(50, 1, 64), 128, activations=["HardSigmoid", "Tanh", "Relu"])
    yield from layer("GRU", Fed(50, 1, 64), 128, linear_before_reset=1)


def transforms() -> Iterator[Case]:
    for x in (
        Fed(100, 512, 1),
        Fed(100, 400, 1),
        Fed(1, 16384, 1),
        Fed(16, 257, 1),
        Fed(1, 2048, 2),
    ):
        yield from onnx("DFT", "float32", x)
    yield from onnx("DFT", "float32", Fed(64, 256, 2), inverse=1)
    yield from onnx("DFT", "float32", Fed(1, 64, 64, 2), None, np.int64(1))
    for length, step in [(512, 128), (400, 160), (20, 5)]:
        yield from onnx("STFT", "float32", Fed(1, 16000, 1), np.int64(step), Const(length))


def cases() -> Iterator[Case]:
    yield from recurrent()
    yield from transforms()
