"""Small models and checks that the tests of the command share."""

import json
import os
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from onnx_models import save_text


def value(name, shape, dtype=np.float32):
    element = dtype if isinstance(dtype, int) else helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, element, shape)


def save_model(path, nodes, inputs, outputs, constants=None):
    initializers = [numpy_helper.from_array(a, name) for name, a in (constants or {}).items()]
    graph = helper.make_graph(nodes, "test", inputs, outputs, initializers)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)]), path)
    return path


def echo_model(folder, shape, dtype=np.float32, name="image"):
    """An Identity model, whose output shows how the command decoded an input file."""
    node = helper.make_node("Identity", [name], ["echo"])
    inputs, outputs = [value(name, shape, dtype)], [value("echo", shape, dtype)]
    return save_model(folder / "echo.onnx", [node], inputs, outputs)


def difference_model(folder, default=None):
    """Computes left - right. `default`, if given, is the default value of the input `left`."""
    node = helper.make_node("Sub", ["left", "right"], ["difference"], name="subtract")
    inputs = [value("left", [3]), value("right", [3])]
    constants = {} if default is None else {"left": np.float32(default)}
    outputs = [value("difference", [3])]
    return save_model(folder / "difference.onnx", [node], inputs, outputs, constants)


def fallback_model(folder):
    """A model of float64 Atanh, which only the reference backend supports."""
    node = helper.make_node("Atanh", ["x"], ["y"], name="rare")
    inputs, outputs = [value("x", [3], TensorProto.DOUBLE)], [value("y", [3], TensorProto.DOUBLE)]
    return save_model(folder / "fallback.onnx", [node], inputs, outputs)


def chain_model(folder, names=("first", "second", "third")):
    """Three nodes in a row, between tensors of 1024 bytes: x, a, b and y."""
    links = zip(["Sigmoid", "Neg", "Abs"], "xab", "aby", names, strict=True)
    nodes = [helper.make_node(op, [source], [result], name) for op, source, result, name in links]
    return save_model(folder / "chain.onnx", nodes, [value("x", [256])], [value("y", [256])])


def loop_model(folder):
    """Doubles x five times in a loop, and then returns the indices of its nonzero elements."""
    text = """
        looped (float[4] x) => (float[1, n] y) <int64 times = {5}> {
            start = Abs(x)
            grown = Loop(times, "", start) <body = step (int64 i, bool go, float[4] old)
                                                     => (bool again, float[4] new) {
                again = Identity(go)
                new = Add(old, old)
            }>
            found = NonZero(grown)
            y = Cast<to = 1>(found)
        }"""
    return save_text(folder, text, name="loop.onnx")


def with_name(model, name):
    """Replaces each placeholder(name) in a model file with `name`, which may be invalid UTF-8."""
    model.write_bytes(model.read_bytes().replace(placeholder(name).encode(), name))
    return model


def placeholder(name):
    return "@" * len(name)


def build_folder():
    if "TENON_BUILD" not in os.environ:
        pytest.skip("TENON_BUILD does not name a build folder with the tests")
    return Path(os.environ["TENON_BUILD"])


def with_test_plugins():
    return ["--plugin-path", build_folder() / "tests/support/plugins"]


def npu_flags():
    """Puts the simulated NPU, which has memory of its own, before the usual backends."""
    return [*with_test_plugins(), "--backends", "npu,cpu,reference"]


def words(text):
    return [line.split() for line in text.splitlines()]


def save_array(path, array, dtype=np.float32):
    np.save(path, np.asarray(array, dtype))
    return path


def save_json(path, **keys):
    path.write_text(json.dumps(keys, default=str))
    return path


def output_of(tenon, *arguments, **options):
    """Runs a model, and returns its first output and the command's standard error."""
    folder = tenon.folder / "outputs"
    done = tenon("run", *arguments, "--output-dir", folder, **options)
    assert done.returncode == 0, done.stderr
    return np.load(folder / "output_0.npy"), done.stderr


def assert_fails(done, *words, status=2):
    """Checks that the command failed and printed only one error line, which has all the words."""
    assert done.returncode == status, done.stderr
    assert done.stdout == ""
    assert done.stderr.startswith("error: ")
    assert len(done.stderr.splitlines()) == 1, done.stderr
    for word in words:
        assert str(word) in done.stderr, done.stderr
