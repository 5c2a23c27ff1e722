"""Building a model from operators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tenon import _native
from tenon._arrays import Port, converted, dense
from tenon._errors import InvalidError

Operand: TypeAlias = "Value | ArrayLike"


@dataclass(frozen=True, eq=False)
class Value:
    """A tensor in a graph. In arithmetic, a number or array operand is converted to its dtype."""

    graph: "Graph"
    _number: int

    __array_ufunc__ = None  # Makes NumPy defer to __radd__ and the like in `array + value`.

    @property
    def port(self) -> Port:
        """The tensor's name, element type and inferred shape."""
        return Port(**self.graph._builder.describe(self._number))

    def _combine(self, op: str, other: Operand, order: int = 1) -> "Value":
        if not isinstance(other, Value):
            other = converted(other, self.port.dtype, op)
        return self.graph.op(op, *[self, other][::order])

    def __neg__(self) -> "Value":
        return self.graph.op("Neg", self)

    def __add__(self, other: Operand) -> "Value":
        return self._combine("Add", other)

    def __radd__(self, other: Operand) -> "Value":
        return self._combine("Add", other, -1)

    def __sub__(self, other: Operand) -> "Value":
        return self._combine("Sub", other)

    def __rsub__(self, other: Operand) -> "Value":
        return self._combine("Sub", other, -1)

    def __mul__(self, other: Operand) -> "Value":
        return self._combine("Mul", other)

    def __rmul__(self, other: Operand) -> "Value":
        return self._combine("Mul", other, -1)

    def __truediv__(self, other: Operand) -> "Value":
        return self._combine("Div", other)

    def __rtruediv__(self, other: Operand) -> "Value":
        return self._combine("Div", other, -1)

    def __matmul__(self, other: Operand) -> "Value":
        return self._combine("MatMul", other)

    def __rmatmul__(self, other: Operand) -> "Value":
        return self._combine("MatMul", other, -1)


class Graph:
    """A model that is being built. Each operator is checked as it is added."""

    def __init__(self) -> None:
        self._builder = _native.Builder()
        self._calls: list[tuple[str, tuple[Any, ...]]] = []  # Replayed when unpickling.

    def _call(self, method: str, *arguments: Any) -> Any:
        result = getattr(self._builder, method)(*arguments)
        self._calls.append((method, arguments))
        return result

    def __getstate__(self) -> dict[str, Any]:
        return {"version": 1, "calls": list(self._calls)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Graph.__init__(self)
        for method, arguments in state["calls"]:
            self._call(method, *arguments)

    def _number_of(self, operand: Operand) -> int:
        value = operand if isinstance(operand, Value) else self.constant(operand)
        if value.graph is not self:
            raise InvalidError(f"'{value.port.name}' belongs to another graph")
        return value._number

    def placeholder(self, name: str, dtype: DTypeLike, shape: Sequence[int | str | None]) -> Value:
        """Adds an input. A name or None in `shape` is a dynamic dimension."""
        dims = [-1 if it is None or isinstance(it, str) else it for it in shape]
        names = [it if isinstance(it, str) else "" for it in shape]
        return Value(self, self._call("add_input", name, np.dtype(dtype).name, dims, names))

    def constant(self, value: ArrayLike, name: str = "") -> Value:
        """Adds a copy of an array. Python floats become float32. Only named constants train."""
        array = dense(value).copy()
        if array.dtype.kind == "f" and not isinstance(value, np.ndarray | np.generic):
            array = array.astype(np.float32)
        return Value(self, self._call("add_constant", name, array))

    def op(self, op: str, /, *inputs: "Operand | None", **attributes: Any) -> Value:
        """Adds an ONNX operator, or one named as "domain.Name" or "domain.Name/version"."""
        return self.ops(1, op, *inputs, **attributes)[0]

    def ops(
        self, count: int, op: str, /, *inputs: "Operand | None", **attributes: Any
    ) -> list[Value]:
        """Like `op`, for an operator with `count` outputs."""
        full_name, _, version = op.partition("/")
        domain, _, name = full_name.rpartition(".")
        numbers = [None if it is None else self._number_of(it) for it in inputs]
        plain = {key: _attribute(value) for key, value in attributes.items()}
        arguments = (domain, name, int(version) if version else None, numbers, plain, count)
        return [Value(self, number) for number in self._call("add_node", *arguments)]

    def output(self, name: str, value: Value) -> None:
        self._call("add_output", name, self._number_of(value))


def _attribute(value: Any) -> Any:
    """A NumPy array becomes a tensor attribute, and a sequence becomes a list of one type."""
    if isinstance(value, np.ndarray):
        return dense(value).copy()
    return np.asarray(value).tolist()
