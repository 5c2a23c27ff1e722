"""Running models, and the API that is compatible with ONNX Runtime."""

import gc
import json
import logging
import re
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import tenon


def parsed(text):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> {text}')
    return model.SerializeToString()


NEGATE = parsed("g (float[n] x) => (float[n] y) { y = Neg(x) }")
RUNNING_SUM = parsed("g (float[1] x, float[1] sum) => (float[1] next) { next = Add(x, sum) }")
ENDLESS = parsed("""g (float[1] x) => (float[1] y) {
    y = Loop("", "", x) <body = b (int64 i, bool go, float[1] old) => (bool on, float[1] new) {
        on = Identity(go) new = Neg(old) }> }""")


def script(ort, path, x):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    session = ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    ports = [(it.name, it.type, it.shape) for it in session.get_inputs()]
    for it in session.get_outputs():  # tenon does not keep the names of an output's dimensions.
        ports.append((it.name, it.type, [None if isinstance(n, str) else n for n in it.shape]))
    feed = {session.get_inputs()[0].name: x}
    return ports, session.run(None, feed) + session.run([session.get_outputs()[0].name], feed)


def test_a_script_for_onnx_runtime_changes_only_its_import(example, pictures):
    for model, x in [(str(example / "model.onnx"), pictures[:1]), (NEGATE, pictures[0, 0, 0])]:
        found, expected = (script(ort, model, x) for ort in (tenon, onnxruntime))
        assert found[0] == expected[0]
        np.testing.assert_allclose(found[1], expected[1], atol=1e-4)


def test_both_bundled_models_agree_with_the_command_in_the_wheel(example, pictures, tmp_path):
    for name, x in [
        ("model.onnx", pictures[:1]),
        ("model.tflite", pictures[:1].reshape(1, 28, 28, 1)),
    ]:
        np.save(tmp_path / "x.npy", x)
        command = [Path(sys.executable).parent / "tenon", "run", example / name, "--input", "x.npy"]
        subprocess.run([*command, "--output-dir", "."], cwd=tmp_path, env={}, check=True)
        (found,) = tenon.Session(example / name, threads=2).run(x).values()
        np.testing.assert_array_equal(found, np.load(tmp_path / "output_0.npy"))


def test_the_wheel_uses_its_own_plugins_and_has_its_stubs():
    package = Path(tenon.__file__).parent
    printed = subprocess.check_output([sys.executable, "-m", "tenon", "plugins", "--json"])
    usable = {it["name"]: it["library"] for it in json.loads(printed)["plugins"] if it["usable"]}
    assert usable.keys() >= {"cpu", "reference", "onnx", "tflite"}
    assert all(Path(library).is_relative_to(package) for library in usable.values())
    loaded = subprocess.check_output(["ldd", package / "bin/tenon"], text=True)
    codecs = [line for line in loaded.splitlines() if re.search("lib(jpeg|png|webp|exif)", line)]
    assert len(codecs) == 5
    assert all(str(package) in line for line in codecs)
    assert (package / "py.typed").exists()
    assert (package / "_native.pyi").exists()


def test_arrays_are_not_copied():
    session, x = tenon.Session(NEGATE), np.ones(1_000_000, np.float32)
    x.flags.writeable = False
    tracemalloc.start()  # NumPy reports its allocations to tracemalloc.
    y = session.run({"x": x})["y"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10
    assert (y == -1).all()


@pytest.mark.parametrize("shapes", [None, {"x": [2]}])
def test_a_result_outlives_later_runs_and_its_session(shapes):
    session = tenon.Session(NEGATE, shapes=shapes)
    first = session.run([1, 2])["y"]
    session.run([3, 4])
    del session
    gc.collect()
    first += 1
    assert first.tolist() == [0, -1]


@pytest.mark.parametrize(
    "x",
    [
        np.float64([1, 2]),
        np.float32([1, 0, 2])[::2],
        np.array([1, 2], ">f4"),
        np.frombuffer(b"\0" + np.float32([1, 2]).tobytes(), np.float32, offset=1),
    ],
    ids=["float64", "strided", "big-endian", "unaligned"],
)
def test_inputs_are_converted_to_the_right_dtype_and_layout(x):
    assert tenon.Session(NEGATE).run(x)["y"].tolist() == [-1, -2]


def test_empty_arrays_and_scalars_keep_their_shapes():
    assert tenon.Session(NEGATE).run(np.float32([]))["y"].shape == (0,)
    y = tenon.Session(parsed("g (int32 x) => (int32 y) { y = Neg(x) }")).run(7)["y"]
    assert (y.shape, y.dtype, y) == ((), np.int32, -7)


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda: tenon.Session("absent.onnx"), tenon.NotFoundError, "absent.onnx: No such file"),
        (lambda: tenon.Session(b"version https://git-lfs"), tenon.InvalidError, "Git LFS pointer"),
        (lambda: tenon.Session(NEGATE, backends="cpuu"), tenon.NotFoundError, "did you mean 'cpu'"),
        (lambda: tenon.Session(NEGATE, thread=1), tenon.InvalidError, "did you mean 'threads'"),
        (lambda: tenon.Session(NEGATE, threads=-1), ValueError, "'threads' cannot be -1"),
        (lambda: tenon.Session(NEGATE).run({"z": [1]}), ValueError, "no input is named 'z'"),
        (lambda: tenon.Session(NEGATE).run({}), ValueError, "input 'x' is not bound"),
        (lambda: tenon.Session(NEGATE).bind().run(), ValueError, "input 'x' is not bound"),
        (lambda: tenon.Session(NEGATE).bind([1]).outputs(), ValueError, "run"),
        (lambda: tenon.Session(NEGATE).run([[1]]), ValueError, "input 'x'"),
        (lambda: tenon.Session(NEGATE).run(np.int32([1])), ValueError, "cannot hold the int32"),
        (
            lambda: tenon.Session(NEGATE, limits={"tensor_bytes": 7}).run([1, 2]),
            ValueError,
            "'tensor_bytes' of 7",
        ),
        (
            lambda: tenon.Session(ENDLESS, time_limit_ms=20).run([1]),
            tenon.CancelledError,
            "time limit",
        ),
    ],
)
def test_an_error_has_the_right_type_and_names_its_cause(action, error, message):
    with pytest.raises(error, match=message):
        action()


@pytest.mark.parametrize("is_bound", [False, True])
def test_a_run_releases_the_gil_and_can_be_cancelled(is_bound):
    """With the GIL held, nothing could cancel the loop before its time limit."""
    session, ended = tenon.Session(ENDLESS, time_limit_ms=30_000), threading.Event()

    def keep_cancelling():
        while not ended.wait(0.01):
            session.cancel()

    with ThreadPoolExecutor() as pool:
        pool.submit(keep_cancelling)
        with pytest.raises(tenon.CancelledError) as raised:
            session.bind([1]).run() if is_bound else session.run([1])
        ended.set()
    assert "was cancelled" in str(raised.value)


def test_threads_share_a_session():
    session = tenon.Session(NEGATE)
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda n: session.run([n] * (n % 11))["y"].tolist(), range(400))
    assert list(results) == [[-n] * (n % 11) for n in range(400)]


def test_state_is_kept_until_a_reset():
    session = tenon.Session(RUNNING_SUM, feed={"next": "sum"})
    assert [session.run([2])["next"][0] for _ in range(3)] == [2, 4, 6]
    session.reset()
    assert session.run([2])["next"][0] == 2


def test_a_fallback_shows_in_explain_and_in_the_log(caplog):
    model = parsed("g (double[n] x) => (double[n] y) { a = Softmax(x) y = Neg(a) }")
    with caplog.at_level(logging.WARNING, "tenon"):
        plan = tenon.Session(model).explain(np.zeros(3))
    assert [node["backend"] for node in plan["nodes"]] == ["reference", "cpu"]
    assert "(Softmax) falls back to 'reference'" in caplog.text


@pytest.mark.parametrize("is_bound", [False, True])
@pytest.mark.parametrize(
    ("op", "backends", "warnings"), [("Det", None, 1), ("Det", "reference", 0), ("Neg", None, 0)]
)
def test_a_slow_reference_is_reported_once(caplog, is_bound, op, backends, warnings):
    model = parsed(f"g (float[2, 2] x) => (y) {{ y = {op}(x) }}")
    session = tenon.Session(model, backends=backends)
    run = session.bind(np.eye(2)).run if is_bound else lambda: session.run(np.eye(2))
    caplog.clear()
    with caplog.at_level(logging.WARNING, "tenon"):
        for _ in range(8):
            run()
    assert len(caplog.messages) == warnings
    assert all("'reference' backend takes 100% of a run (Det 100%)" in it for it in caplog.messages)


def test_bindings_keep_their_inputs_and_read_them_in_place():
    model = parsed("g (float[n] a, float[n] b) => (float[n] y) { y = Sub(a, b) }")
    a = np.float32([5, 7])
    bindings = tenon.Session(model).bind({"a": a, "b": [1, 2]})
    gc.collect()
    bindings.run()
    first = bindings.outputs()
    a += 10
    bindings.bind({"b": [0, 1]})
    bindings.run()
    np.testing.assert_equal([first, bindings.outputs(["y"])], [{"y": [4, 5]}, {"y": [15, 16]}])


def test_bindings_refuse_a_second_thread():
    session = tenon.Session(ENDLESS, time_limit_ms=30_000)
    bindings = session.bind([1])
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(bindings.run) for _ in range(2)]
        refused = next(as_completed(runs))
        while wait(runs, 0.01).not_done:
            session.cancel()
    assert "another thread is using" in str(refused.exception())


def test_an_observer_gets_each_kernel_of_a_bound_run():
    bindings, events = tenon.Session(NEGATE).bind([1, 2]), []
    bindings.observe(events.append)
    before = time.monotonic_ns()
    bindings.run()
    bindings.observe(None)
    bindings.run()
    (event,) = events
    assert (event.kind, event.detail, event.backend) == ("kernel", "Neg", "cpu")
    assert event.written_bytes == 8
    assert before <= event.start_ns <= event.end_ns <= time.monotonic_ns()


def test_a_clone_shares_packed_weights_but_not_state(example, pictures):
    session = tenon.Session(example / "model.onnx")
    expected, clone = session.run(pictures[:1]), session.clone()
    np.testing.assert_equal(clone.run(pictures[:1]), expected)
    memory = clone.explain(pictures[:1])["memory"]
    assert memory["packed_shared_bytes"] == memory["packed_bytes"] > 0
    summing = tenon.Session(RUNNING_SUM, feed={"next": "sum"})
    assert summing.run([2])["next"] == summing.clone().run([2])["next"] == 2
