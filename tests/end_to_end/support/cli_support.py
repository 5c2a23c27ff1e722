"""Small models and checks that the tests of the command share."""

import json
import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from onnx import helper

from onnx_models import make_model, save, save_text


def value(name, shape, dtype=np.float32):
    element = dtype if isinstance(dtype, int) else helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, element, shape)


def echo_model(folder, shape, dtype=np.float32, name="image"):
    """An Identity model, whose output shows how the command decoded an input file."""
    node = helper.make_node("Identity", [name], ["echo"])
    model = make_model([node], [value(name, shape, dtype)], [value("echo", shape, dtype)])
    return save(model, folder, "echo.onnx")


def difference_model(folder, default=None):
    """Computes left - right. `default`, if given, is the default value of the input `left`."""
    text = """g (float[3] left, float[3] right) => (float[3] difference) {
        [subtract] difference = Sub(left, right) }"""
    constants = {} if default is None else {"left": np.float32(default)}
    return save_text(folder, text, name="difference.onnx", **constants)


def fallback_model(folder):
    """A model of float64 Softmax, which only the reference backend supports."""
    return save_text(folder, "g (double[3] x) => (double[3] y) { [rare] y = Softmax(x) }")


def chain_model(folder, names=("first", "second", "third")):
    """Three nodes in a row, between tensors of 1024 bytes: x, a, b and y."""
    links = zip(["Sigmoid", "Neg", "Abs"], "xab", "aby", names, strict=True)
    nodes = [helper.make_node(op, [source], [result], name) for op, source, result, name in links]
    return save(make_model(nodes, [value("x", [256])], [value("y", [256])]), folder, "chain.onnx")


def repeated_model(folder, op, count, name=None):
    """A chain of `count` nodes of one operator, all with the same name."""
    nodes = [helper.make_node(op, [f"v{i}"], [f"v{i + 1}"], name) for i in range(count)]
    return save(make_model(nodes, [value("v0", [4])], [value(f"v{count}", [4])]), folder)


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


def limited(kind, size):
    """A `preexec_fn` that sets a resource limit, such as "FSIZE"."""
    return lambda: resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (size, size))


def killed_at_rename(folder, number):
    """An environment in which a process is killed just before that rename, counting from 1."""
    library = folder / "kill_at_rename.so"
    if not library.exists():
        source = Path(__file__).with_name("kill_at_rename.c")
        subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    preload = {"LD_PRELOAD": str(library), "ASAN_OPTIONS": sanitizer}
    return {**os.environ, **preload, "KILL_AT_RENAME": str(number)}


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
    done = tenon.succeed("run", *arguments, "--output-dir", folder, **options)
    return np.load(folder / "output_0.npy"), done.stderr


def assert_fails(done, *words, status=2):
    """Checks that the command failed and printed only one error line, which has all the words."""
    assert done.returncode == status, done.stderr
    assert done.stdout == ""
    assert done.stderr.startswith("error: ")
    assert len(done.stderr.splitlines()) == 1, done.stderr
    for word in words:
        assert str(word) in done.stderr, done.stderr
