"""Writes a case as a TFLite model."""

from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from peers.runtimes import Array, LiteRt
from sweep.case import QUANTIZED, Case, is_input
from sweep.quantization import Quantization, quantize_operands

# The real range that the format prescribes for an operator's quantised output.
FIXED_RANGES = {
    "LOGISTIC": (0, 1),
    "SOFTMAX": (0, 1),
    "TANH": (-1, 1),
    "L2_NORMALIZATION": (-1, 1),
    "LOG_SOFTMAX": (-255 / 16, 1 / 16),
}
# Operators whose output may have another scale than their input.
RESCALING = {
    *("ADD", "SUB", "MUL", "DIV", "SQUARED_DIFFERENCE", "MEAN", "SUM", "EXP", "LOG", "RSQRT"),
    *("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED", "BATCH_MATMUL"),
    *("HARD_SWISH", "LEAKY_RELU", "PRELU", "GELU", "ELU", "RELU", "RELU6", "QUANTIZE"),
}


def tensor(name: str, dtype: str, shape: tuple[int, ...], how: Quantization | None) -> Any:
    made = schema.TensorT(list(shape), getattr(schema.TensorType, dtype.upper()), name=name)
    if how:
        made.quantization = schema.QuantizationParametersT(
            scale=[how.scale], zeroPoint=[how.zero_point]
        )
    return made


def operator(case: Case, inputs: list[int], outputs: list[int]) -> Any:
    made = schema.OperatorT(0, inputs, outputs)
    fields = dict(case.attributes)
    if table := fields.pop("table", None):
        made.builtinOptionsType = getattr(schema.BuiltinOptions, f"{table}Options")
        made.builtinOptions = getattr(schema, f"{table}OptionsT")(**fields)
    return made


def save(
    case: Case, path: Path, arrays: list[Array | None], types: list[Quantization | None], y: Any
) -> list[Array]:
    """`y` is the first output's tensor. Any others have its type, or are TOPK_V2's indices."""
    graph = schema.SubGraphT(tensors=[], inputs=[])
    buffers, fed, operands = [schema.BufferT()], [], []
    for operand, array, how in zip(case.operands, arrays, types, strict=True):
        operands.append(-1 if array is None else len(graph.tensors))
        if array is None:
            continue
        stored = how.store(array) if how else array
        graph.tensors.append(tensor(f"x{operands[-1]}", stored.dtype.name, stored.shape, how))
        if is_input(operand):
            graph.inputs.append(operands[-1])
            fed.append(stored)
        else:
            graph.tensors[-1].buffer = len(buffers)
            buffers.append(schema.BufferT(np.frombuffer(stored.tobytes(), np.uint8)))
    graph.outputs = [len(graph.tensors) + index for index in range(case.outputs)]
    graph.tensors.append(y)
    for index in range(1, case.outputs):
        other = schema.TensorT(y.shape, y.type, name=f"y{index}", quantization=y.quantization)
        graph.tensors.append(tensor("i", "int32", y.shape, None) if case.op == "TOPK_V2" else other)
    graph.operators = [operator(case, operands, graph.outputs)]

    code = schema.OperatorCodeT(version=2 if case.op == "BROADCAST_TO" else 1)
    code.builtinCode = getattr(schema.BuiltinOperator, case.op)
    code.deprecatedBuiltinCode = min(code.builtinCode, 127)
    builder = flatbuffers.Builder()
    builder.Finish(schema.ModelT(3, [code], [graph], buffers=buffers).Pack(builder), b"TFL3")
    path.write_bytes(builder.Output())
    return fed


def output_quantization(op: str, dtype: str, real: Array) -> Quantization:
    if op not in FIXED_RANGES:
        return Quantization.covering(dtype, real)
    if dtype == "int16":
        return Quantization(dtype, 1 / 32768)
    low, high = FIXED_RANGES[op]
    scale = (high - low) / 256
    return Quantization(dtype, scale, round(np.iinfo(dtype).min - low / scale))


def write_tflite(case: Case, path: Path) -> list[Array]:
    """Returns the model's inputs. A first run, unquantised, gives the output's shape and range."""
    dtype = "float32" if case.dtype in QUANTIZED else case.dtype
    result = case.result or case.dtype
    arrays = case.arrays(dtype, "int32")
    types: list[Quantization | None] = [None] * len(arrays)
    real = arrays[0]
    if real is None or case.op not in ("QUANTIZE", "DEQUANTIZE"):
        y = tensor("y", "float32" if result in QUANTIZED else result, (), None)
        inputs = save(case, path, arrays, types, y)
        real = LiteRt(path, 1, plain=True).run(*inputs)
    if case.dtype in QUANTIZED:
        types = quantize_operands(case, arrays)
    how = None
    if result in QUANTIZED:
        result = QUANTIZED[result]
        how = next(filter(None, types), None)
        if case.op in RESCALING or case.op in FIXED_RANGES:
            how = output_quantization(case.op, result, real)
    return save(case, path, arrays, types, tensor("y", result, real.shape, how))
