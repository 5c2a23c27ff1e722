"""Writes the synthetic ONNX models that the benchmarks run."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def save_graph(
    path: Path,
    nodes: Sequence[onnx.NodeProto],
    constants: Mapping[str, object],
    input_shape: tuple[int, ...],
    output_shape: tuple[int, ...] | None = None,
) -> None:
    """The graph's input is the first node's first input, and its output is the last node's."""
    x = helper.make_tensor_value_info(nodes[0].input[0], TensorProto.FLOAT, input_shape)
    y = helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, output_shape)
    stored = [numpy_helper.from_array(np.asarray(array), name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, path.stem, [x], [y], stored)
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
