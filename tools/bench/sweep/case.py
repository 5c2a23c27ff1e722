"""How the sweep's tables describe a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from peers.runtimes import Array

# The quantised types, with the integers that they are stored in. Other types have NumPy's names.
QUANTIZED = {"qint8": "int8", "quint8": "uint8", "qint16": "int16"}


class Fed:
    """A model input of uniform random values. It has the case's type unless `dtype` is given."""

    def __init__(self, *shape: int, low: float = -3, high: float = 3, dtype: str = "") -> None:
        self.shape, self.low, self.high, self.dtype = shape, low, high, dtype

    def __str__(self) -> str:
        return "x".join(map(str, self.shape)) or "scalar"

    def values(self, dtype: str, seed: int) -> Array:
        reals = np.random.default_rng(seed).uniform(self.low, self.high, self.shape)
        wanted = np.dtype(self.dtype or dtype)
        if wanted.kind == "b":
            return np.asarray(reals > (self.low + self.high) / 2)
        if wanted.kind == "u":
            reals = np.abs(reals)
        return np.asarray(np.floor(reals) if wanted.kind in "iu" else reals).astype(wanted)


class Const(Fed):
    """A constant of uniform random values."""

    def __str__(self) -> str:
        return f"const {super().__str__()}"


class Weights(Const):
    """A layer's weights, which a quantised model stores symmetrically in 8 bits."""

    def __init__(self, *shape: int) -> None:
        super().__init__(*shape, low=-0.2, high=0.2)


class Bias(Const):
    """A layer's bias, which a quantised model stores at the scale of the products."""


@dataclass(frozen=True)
class Case:
    """An operand is a `Fed` or a subclass, None if it is omitted, or a literal constant.

    A Python float takes the case's type, and ints take the format's type for indices.
    """

    suffix: str
    op: str
    dtype: str
    operands: Sequence[Any]
    attributes: Mapping[str, Any]
    outputs: int = 1
    nodes: str = ""  # Replaces the one operator with several, in ONNX's text syntax.
    result: str = ""  # A TFLite output's type, if it is not the case's.

    @property
    def name(self) -> str:
        operands = ", ".join(str(each) for each in self.operands if not isinstance(each, Bias))
        attributes = (f"{key}={value}" for key, value in self.attributes.items())
        return " ".join([self.suffix[1:], self.op, self.dtype, *operands.split(), *attributes])

    def arrays(self, dtype: str, index_dtype: str) -> list[Array | None]:
        def array(seed: int, operand: Any) -> Array | None:
            if isinstance(operand, Fed):
                return operand.values(dtype, seed)
            if operand is None or isinstance(operand, np.ndarray | np.generic):
                return None if operand is None else np.asarray(operand)
            is_real = np.asarray(operand).dtype.kind == "f" and np.size(operand) > 0
            return np.asarray(operand).astype(dtype if is_real else index_dtype)

        return [array(*each) for each in enumerate(self.operands)]


def is_input(operand: object) -> bool:
    return isinstance(operand, Fed) and not isinstance(operand, Const)


def onnx(
    ops: str, dtypes: str, *operands: Any, outputs: int = 1, nodes: str = "", **attributes: Any
) -> Iterator[Case]:
    """A case for each operator and type in the space-separated lists.

    `nodes` has a node on each line. It calls the operands a, b, c and so on, and the output y.
    """
    for op in ops.split():
        for dtype in dtypes.split():
            yield Case(".onnx", op, dtype, operands, attributes, outputs, nodes)


def tflite(
    ops: str, dtypes: str, *operands: Any, outputs: int = 1, result: str = "", **options: Any
) -> Iterator[Case]:
    """Like `onnx`. `table` names the options' table in the schema, and the rest are its fields."""
    for op in ops.split():
        for dtype in dtypes.split():
            yield Case(".tflite", op, dtype, operands, options, outputs, result=result)
