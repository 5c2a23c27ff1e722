"""Builds small ONNX models, and asks ONNX Runtime what they give."""

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper


def reals(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def declare(name, array, shape=None):
    element = helper.np_dtype_to_tensor_dtype(array.dtype)
    return helper.make_tensor_value_info(name, element, array.shape if shape is None else shape)


def make_model(nodes, inputs, outputs=("y",), initializers=(), opset=21, ir_version=10):
    """`inputs` are declarations, and `outputs` names, whose types are left to be inferred."""
    declared = [helper.make_empty_tensor_value_info(name) for name in outputs]
    graph = helper.make_graph(nodes, "test", inputs, declared, initializers)
    opsets = [helper.make_opsetid("", opset)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=ir_version)


def one_node(op, opset, x, *constants, outputs=1, is_open=False, **attributes):
    """A model of one node that reads the input `x` and constants. None leaves one out."""
    names = ["" if array is None else f"c{i}" for i, array in enumerate(constants)]
    stored = [numpy_helper.from_array(a, n) for a, n in zip(constants, names, strict=True) if n]
    results = [f"y{i}" for i in range(outputs)]
    node = helper.make_node(op, ["x", *names], results, **attributes)
    shape = [f"d{axis}" for axis in range(x.ndim)] if is_open else None
    return make_model([node], [declare("x", x, shape)], results, stored, opset)


def save(model, folder):
    path = folder / "model.onnx"
    path.write_bytes(model.SerializeToString())
    return path


def run_onnxruntime(path, inputs):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    names = [declared.name for declared in session.get_inputs()]
    return session.run(None, dict(zip(names, inputs, strict=True)))
