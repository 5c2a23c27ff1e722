"""Quantises a case's operands as a converter would."""

from dataclasses import dataclass

import numpy as np

from peers.runtimes import Array
from sweep.case import QUANTIZED, Bias, Case, Weights


@dataclass(frozen=True)
class Quantization:
    dtype: str
    scale: float
    zero_point: int = 0

    @classmethod
    def covering(cls, dtype: str, *arrays: Array) -> "Quantization":
        low = min(0, *(float(array.min()) for array in arrays))
        high = max(1e-3, *(float(array.max()) for array in arrays))
        if dtype == "int16":
            return cls(dtype, max(high, -low) / 32767)
        scale = (high - low) / 255
        return cls(dtype, scale, round(np.iinfo(dtype).min - low / scale))

    def store(self, array: Array) -> Array:
        limits = np.iinfo(self.dtype)
        steps = np.round(array.astype(np.float64) / self.scale) + self.zero_point
        return np.asarray(np.clip(steps, limits.min, limits.max)).astype(self.dtype)


def quantize_operands(case: Case, arrays: list[Array | None]) -> list[Quantization | None]:
    """All activations share one range. Operands of a type of their own stay as they are."""
    stored, is_tflite = QUANTIZED[case.dtype], case.suffix == ".tflite"
    real = {
        index: array
        for index, (operand, array) in enumerate(zip(case.operands, arrays, strict=True))
        if array is not None and array.dtype == np.float32 and not hasattr(operand, "astype")
    }
    shared = Quantization.covering(stored, *real.values())
    weights = Quantization("int8", 0.2 / 127)
    if is_tflite and stored == "uint8":
        weights = Quantization("uint8", weights.scale, 121)
    wide = "int64" if is_tflite and stored == "int16" else "int32"
    by_role = {Weights: weights, Bias: Quantization(wide, shared.scale * weights.scale)}
    return [
        by_role.get(type(operand), shared) if index in real else None
        for index, operand in enumerate(case.operands)
    ]
