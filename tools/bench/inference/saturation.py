"""Finds the peers whose int8 kernels saturate their accumulators, which is faster but wrong."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from peers.onnx_graph import save_graph
from peers.runtimes import LiteRt, Runner

DEPTH = 64


def largest_int8_weight(model: Path) -> int:
    """The largest magnitude in the model's int8 weights, or 0 if it has none."""
    if model.suffix == ".tflite":
        tensors = LiteRt.import_module().Interpreter(str(model)).get_tensor_details()
        return 127 if any(tensor["dtype"] == np.int8 for tensor in tensors) else 0
    stored = onnx.load(model, load_external_data=False).graph.initializer
    weights = [t for t in stored if t.data_type == TensorProto.INT8 and len(t.dims) > 1]
    return max(
        (int(np.abs(numpy_helper.to_array(t).astype(int)).max()) for t in weights), default=0
    )


def saturates(peer: type[Runner], weight: int) -> bool:
    """Whether the peer miscomputes a quantised Conv with inputs of 255 and weights of `weight`."""
    if weight == 0 or ".onnx" not in peer.suffixes:
        return False
    exact = 255 * weight * DEPTH
    constants = {
        "one": np.float32(1),
        "zero": np.uint8(0),
        "step": np.float32(exact / 200),
        "stored": np.full((DEPTH, DEPTH, 1, 1), min(weight, 127), np.int8),
    }
    nodes = [
        helper.make_node("QuantizeLinear", ["x", "one", "zero"], ["bytes"]),
        helper.make_node("DequantizeLinear", ["bytes", "one", "zero"], ["image"]),
        helper.make_node("DequantizeLinear", ["stored", "one"], ["weights"]),
        helper.make_node("Conv", ["image", "weights"], ["sums"]),
        helper.make_node("QuantizeLinear", ["sums", "step", "zero"], ["steps"]),
        helper.make_node("DequantizeLinear", ["steps", "step", "zero"], ["y"]),
    ]
    shape = (1, DEPTH, 8, 8)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "probe.onnx")
        save_graph(path, nodes, constants, shape, shape)
        found = peer(path, threads=1).run(np.full(shape, 255, np.float32))
    return not np.allclose(found, exact, rtol=0.02)
