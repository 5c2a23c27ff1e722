"""A TFLite model of one operator."""

from dataclasses import dataclass, field, replace

import numpy as np

from tflite_models import Model, kind_of, stored


@dataclass
class Fed:
    """Marks an operand as a graph input. If a case marks none, its first operand is the input."""

    value: object


@dataclass
class State:
    """Marks an operand as a variable tensor, with the value's type and shape."""

    value: object


def value_of(operand):
    return operand.value if isinstance(operand, Fed | State) else operand


@dataclass
class Case:
    op: str
    operands: list  # None omits an optional operand.
    table: dict | None = None  # From options().
    kind: object = None  # The first output's type. None means the first input's type.
    others: list = field(default_factory=list)  # The types of the other outputs.
    intermediates: list = field(default_factory=list)
    custom_options: bytes | None = None

    def __post_init__(self):
        if not any(isinstance(operand, Fed) for operand in self.operands):
            self.operands = [Fed(self.operands[0]), *self.operands[1:]]

    def __str__(self):
        return f"{self.op}-{self.inputs()[0].dtype}-"

    def inputs(self):
        return [stored(operand.value) for operand in self.operands if isinstance(operand, Fed)]

    def changed(self, change, **fields):
        """Returns a copy in which each operand is replaced by `change(index, value)`."""

        def operand_like(place, old):
            new = None if old is None else change(place, value_of(old))
            return type(old)(new) if isinstance(old, Fed | State) else new

        operands = [operand_like(*operand) for operand in enumerate(self.operands)]
        return replace(self, operands=operands, **fields)

    def build(self, is_dynamic=False):
        """`is_dynamic` makes every input dimension dynamic, except the last."""
        model = Model()

        def tensor(operand):
            value = value_of(operand)
            if isinstance(operand, Fed):
                return model.input(value, range(stored(value).ndim - 1) if is_dynamic else ())
            if isinstance(operand, State):
                return model.tensor(kind_of(value), stored(value).shape, isVariable=True)
            return -1 if operand is None else model.constant(value)

        tensors = [tensor(operand) for operand in self.operands]
        first = next(
            kind_of(operand.value) for operand in self.operands if isinstance(operand, Fed)
        )
        kinds = [first if kind is None else kind for kind in (self.kind, *self.others)]
        model.add_all(self.op, tensors, self.table, kinds, self.custom_options)
        model.graph.operators[0].intermediates = [model.tensor(k, [0]) for k in self.intermediates]
        return model

    def save(self, folder, is_dynamic=False):
        return self.build(is_dynamic).save(folder)


def is_real(value):
    return isinstance(value, np.ndarray | np.generic) and value.dtype == np.float32


def some(cases, op, count):
    """Up to `count` of an operator's float32 cases, evenly spaced through the list."""
    found = [c for c in cases if c.op == op and any(is_real(value_of(x)) for x in c.operands)]
    assert found, op
    return [found[i] for i in sorted({*np.linspace(0, len(found) - 1, count).round().astype(int)})]
