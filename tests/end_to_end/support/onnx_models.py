"""Builds small ONNX models, and asks ONNX Runtime what they give."""

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper


def reals(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def declare(name, array, shape=None):
    element = helper.np_dtype_to_tensor_dtype(array.dtype)
    return helper.make_tensor_value_info(name, element, array.shape if shape is None else shape)


def stored(**arrays):
    return [numpy_helper.from_array(np.asarray(array), name) for name, array in arrays.items()]


def subgraph(nodes, inputs, outputs, initializers=()):
    """`inputs` and `outputs` are declarations, or names whose types are left to be inferred."""

    def declared(values):
        return [helper.make_empty_tensor_value_info(v) if isinstance(v, str) else v for v in values]

    return helper.make_graph(nodes, "test", declared(inputs), declared(outputs), initializers)


def make_model(nodes, inputs, outputs=("y",), initializers=(), opset=21, ir_version=10):
    graph = subgraph(nodes, inputs, outputs, initializers)
    opsets = [helper.make_opsetid("", opset)]
    opsets += [helper.make_opsetid(name, 1) for name in sorted({n.domain for n in nodes} - {""})]
    return helper.make_model(graph, opset_imports=opsets, ir_version=ir_version)


def one_node(op, opset, x, /, *constants, outputs=1, is_open=False, **attributes):
    """A model of one node that reads the input `x` and constants. None leaves one out."""
    names = ["" if array is None else f"c{i}" for i, array in enumerate(constants)]
    arrays = {name: array for name, array in zip(names, constants, strict=True) if name}
    results = [f"y{i}" for i in range(outputs)]
    node = helper.make_node(op, ["x", *names], results, **attributes)
    shape = [f"d{axis}" for axis in range(x.ndim)] if is_open else None
    return make_model([node], [declare("x", x, shape)], results, stored(**arrays), opset)


def hide_rank(model):
    """Takes the shape off the first input, so that the importer does not know even its rank."""
    model.graph.input[0].type.tensor_type.ClearField("shape")
    return model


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
