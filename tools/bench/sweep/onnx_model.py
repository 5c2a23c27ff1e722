"""Writes a case as an ONNX model. A quantised one is in QDQ form."""

from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import onnx
from onnx import helper, numpy_helper, parser

from peers.runtimes import Array, OnnxRuntime
from sweep.case import QUANTIZED, Case, is_input
from sweep.quantization import Quantization, quantize_operands

OPSET = 23
OLDER_OPSETS = {"RoiAlign": 21}  # ONNX Runtime has no kernel for the later version.


def operator_nodes(case: Case, inputs: list[str], outputs: list[str]) -> list[onnx.NodeProto]:
    if case.nodes:
        return [parser.parse_node(line.strip()) for line in case.nodes.strip().splitlines()]
    attributes = dict(case.attributes)
    if "to" in attributes:
        attributes["to"] = getattr(onnx.TensorProto, attributes["to"].upper())
    return [helper.make_node(case.op, inputs, outputs, **attributes)]


def write_onnx(case: Case, path: Path) -> list[Array]:
    """Returns the model's inputs."""
    is_quantized = case.dtype in QUANTIZED
    arrays = case.arrays("float32" if is_quantized else case.dtype, "int64")
    types = quantize_operands(case, arrays) if is_quantized else [None] * len(arrays)
    names = ["" if array is None else ascii_lowercase[i] for i, array in enumerate(arrays)]
    outputs = ["y", *(f"y{index}" for index in range(1, case.outputs))]
    nodes = operator_nodes(case, names, outputs)
    fed: dict[str, Array] = {}
    constants: dict[str, Array] = {}

    def convert(op: str, source: str, target: str, how: Quantization) -> onnx.NodeProto:
        constants[f"{target}_scale"] = np.array(how.scale, np.float32)
        constants[f"{target}_zero"] = np.array(how.zero_point, how.dtype)
        return helper.make_node(op, [source, f"{target}_scale", f"{target}_zero"], [target])

    for name, operand, array, how in zip(names, case.operands, arrays, types, strict=True):
        if array is None:
            continue
        values = fed if is_input(operand) else constants
        if how is None:
            values[name] = array
        else:
            values[f"{name}_stored"] = how.store(array)
            nodes.insert(0, convert("DequantizeLinear", f"{name}_stored", name, how))
    if is_quantized:
        inputs = write_onnx(replace(case, dtype="float32"), path)
        real = OnnxRuntime(path, 1, plain=True).run(*inputs)
        if real.dtype == np.float32:
            how = Quantization.covering(QUANTIZED[case.dtype], real)
            outputs[0] = "y_stored"
            nodes.append(convert("QuantizeLinear", "y", "y_stored", how))

    ports = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in fed.items()
    ]
    stored = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    results = [helper.make_empty_tensor_value_info(name) for name in outputs]
    graph = helper.make_graph(nodes, case.op, ports, results, stored)
    opsets = [helper.make_opsetid("", OLDER_OPSETS.get(case.op, OPSET))]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=11), path)
    return list(fed.values())
