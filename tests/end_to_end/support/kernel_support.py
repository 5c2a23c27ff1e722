"""Models of one operator, for the tests of kernels and decompositions."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from outcomes import assert_same

# The operators that opset 21, which ONNX Runtime has more kernels for, lacks.
LATER_OPERATORS = {"BitCast", "CumProd", "Swish", "TensorScatter"}


def real(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(np.float32)


def whole(*shape, low=0, high=4, dtype=np.int64):
    return np.random.default_rng(shape).integers(low, high, shape).astype(dtype)


def ints(*items):
    return np.array(items, np.int64)


def floats(*items):
    return np.array(items, np.float32)


def case(op, *inputs, outputs=1, **attributes):
    return pytest.param(
        op, [x if x is None else np.asarray(x) for x in inputs], outputs, attributes, id=op
    )


def cases(*params):
    return pytest.mark.parametrize(("op", "inputs", "outputs", "attributes"), params)


def save_model(folder, op, inputs, outputs=1, fed=1, **attributes):
    """The first `fed` inputs have open dimensions and the others are constants.

    None leaves one out.
    """
    names = ["" if array is None else f"x{index}" for index, array in enumerate(inputs)]
    named = list(zip(inputs, names, strict=True))
    results = [f"y{index}" for index in range(outputs)]
    graph = helper.make_graph(
        [helper.make_node(op, names, results, **attributes)],
        op,
        [
            helper.make_tensor_value_info(
                n, helper.np_dtype_to_tensor_dtype(a.dtype), [None] * a.ndim
            )
            for a, n in named[:fed]
        ],
        [helper.make_empty_tensor_value_info(name) for name in results],
        [numpy_helper.from_array(a, n) for a, n in named[fed:] if n],
    )
    path = folder / "model.onnx"
    version = 26 if op in LATER_OPERATORS else 21
    opsets = [helper.make_opsetid("", version), helper.make_opsetid("tenon", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), path)
    return path


def onnx_runtime(model, feeds):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options).run(None, feeds)


def onnx_reference(model, feeds):
    return ReferenceEvaluator(str(model)).run(None, feeds)


def assert_agrees(tenon, peer, op, inputs, outputs, attributes, backends="cpu,reference"):
    model = save_model(tenon.folder, op, inputs, outputs, **attributes)
    assert_same(
        tenon.run(model, inputs[:1], "--backends", backends), peer(model, {"x0": inputs[0]})
    )


def run_alone(tenon, op, *inputs, **attributes):
    """The operator's first output, on the reference backend."""
    inputs = [x if x is None else np.asarray(x) for x in inputs]
    model = save_model(tenon.folder, op, inputs, **attributes)
    return tenon.run(model, inputs[:1], "--backends", "reference")[0]


def refusal(tenon, op, *inputs, **attributes):
    """The message with which a run on the reference backend fails."""
    model = save_model(tenon.folder, op, inputs, **attributes)
    np.save(tenon.folder / "data.npy", inputs[0])
    done = tenon("run", model, "--input", tenon.folder / "data.npy", "--backends", "reference")
    assert done.returncode > 0, done.stderr
    return done.stderr
