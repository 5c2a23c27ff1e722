"""Builds quantised ONNX models, and computes the documented integer arithmetic in NumPy."""

import itertools
from dataclasses import dataclass

import ml_dtypes
import numpy as np
from onnx import helper, numpy_helper

from onnx_models import declare, make_model, save


class Network:
    """Collects nodes. An operand is a value's name, an array for a constant, or None."""

    def __init__(self):
        self.nodes, self.constants, self.declared, self.inputs = [], [], [], []
        self._names = (f"v{number}" for number in itertools.count())

    def input(self, array, shape=None):
        name = next(self._names)
        self.declared.append(declare(name, np.asarray(array), shape))
        self.inputs.append(np.asarray(array))
        return name

    def _name(self, operand):
        if operand is None or isinstance(operand, str):
            return operand or ""
        self.constants.append(numpy_helper.from_array(np.asarray(operand), next(self._names)))
        return self.constants[-1].name

    def __call__(self, op, *operands, outputs=1, **attributes):
        results = [next(self._names) for _ in range(outputs)]
        self.nodes.append(helper.make_node(op, [*map(self._name, operands)], results, **attributes))
        return results[0] if outputs == 1 else results

    def quantize(self, x, form):
        return self("QuantizeLinear", x, form.scale, form.zero, **form.attributes)

    def dequantize(self, x, form):
        return self("DequantizeLinear", x, form.scale, form.zero, **form.attributes)

    def save(self, folder, *outputs, opset=21):
        return save(make_model(self.nodes, self.declared, outputs, self.constants, opset), folder)


@dataclass
class QuantParams:
    """A scale and zero point: per tensor, per index along `axis`, or per block along it."""

    scale: np.ndarray
    zero: np.ndarray
    axis: int = 0
    block_size: int = 0

    @property
    def attributes(self):
        return {"axis": self.axis, "block_size": self.block_size}

    def broadcast(self, parameter, shape):
        if self.block_size:
            return parameter.repeat(self.block_size, self.axis).take(
                range(shape[self.axis]), self.axis
            )
        later_axes = len(shape) - 1 - self.axis % len(shape) if parameter.ndim else 0
        return parameter.reshape(parameter.shape + (1,) * later_axes)

    def centered(self, stored):
        return stored.astype(np.int64) - self.broadcast(self.zero.astype(np.int64), stored.shape)

    def dequantize(self, stored):
        return self.centered(stored).astype(np.float32) * self.broadcast(self.scale, stored.shape)

    def saturate(self, steps):
        limits = ml_dtypes.iinfo(self.zero.dtype)
        shifted = np.rint(steps) + self.broadcast(self.zero.astype(np.int64), steps.shape)
        return shifted.clip(limits.min, limits.max).astype(np.int64).astype(self.zero.dtype)

    def quantize(self, reals):
        return self.saturate(
            np.float32(reals) / np.float32(self.broadcast(self.scale, reals.shape))
        )

    def requantize(self, sums, unit):
        """Quantises integer accumulators, whose scale (in float64) is `unit`."""
        return self.saturate(sums.astype(np.float32) * np.float32(unit / np.float64(self.scale)))


def integers(dtype, *shape):
    """Random integers over the whole range of the type."""
    limits = ml_dtypes.iinfo(dtype)
    generator = np.random.default_rng([limits.max, *shape])
    return np.asarray(generator.integers(limits.min, limits.max, shape, endpoint=True)).astype(
        dtype
    )


def per_tensor(scale, zero, dtype):
    return QuantParams(np.array(scale, np.float32), np.array(zero, dtype))


def varying(dtype, *shape, scale=0.01, **attributes):
    scales = np.random.default_rng(shape).uniform(scale / 2, scale, shape).astype(np.float32)
    return QuantParams(scales, integers(dtype, *shape), **attributes)


def convolve(x, w, group=1, pad=0, stride=1):
    """ONNX's Conv over two spatial axes, in the operands' own type."""
    padded = np.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, w.shape[2:], (2, 3))
    parts = zip(np.split(windows, group, 1), np.split(w, group), strict=True)
    sums = np.concatenate([np.einsum("nchwij,mcij->nmhw", *part) for part in parts], 1)
    return sums[:, :, ::stride, ::stride]


def operators(tenon, model, *flags):
    """The operators that remain after optimisation, except Reinterpret, which moves no data."""
    nodes = tenon.json("explain", model, *flags)["nodes"]
    return [node["op"] for node in nodes if node["op"] != "Reinterpret"]
