"""--stream and --feed, and explaining a model whose shapes depend on its data."""

import numpy as np
import pytest

from cli_support import assert_fails, save_array, save_json
from onnx_models import save_text

STEPS = np.arange(12, dtype=np.float32).reshape(4, 1, 3)


@pytest.fixture
def history(tmp_path):
    """Appends x to its past, and sums all the rows so far."""
    text = """g (float[rows, 3] past, float[1, 3] x) => (float[3] sum, float[more, 3] present) {
        present = Concat<axis = 0>(past, x)
        sum = ReduceSum<keepdims = 0>(present, axes) }"""
    return save_text(tmp_path, text, name="history.onnx", axes=np.int64([0]))


@pytest.fixture
def nonzero(tmp_path):
    text = "g (float[3] x) => (int64[1, count] y) { places = NonZero(x) y = Neg(places) }"
    return save_text(tmp_path, text, name="nonzero.onnx")


def test_a_stream_stacks_outputs_and_writes_a_fed_one_once(tenon, history, backends):
    flags = ["--stream", "--feed", "present=past", "--backends", backends]
    sums, present = tenon.run(history, [STEPS], *flags)
    np.testing.assert_array_equal(sums, STEPS[:, 0].cumsum(axis=0))
    np.testing.assert_array_equal(present, STEPS[:, 0])


def test_a_fed_input_starts_from_its_named_file_or_its_shape(tenon, history, tmp_path):
    start = save_array(tmp_path / "start.npy", np.ones((2, 3)))
    flags = ["--stream", "--feed", "present=past"]
    _, present = tenon.run(history, [STEPS], *flags, "--input", f"past={start}")
    np.testing.assert_array_equal(present, np.vstack([np.ones((2, 3)), STEPS[:, 0]]))
    _, present = tenon.run(history, [STEPS], *flags, "--shape", "past=1x3")
    np.testing.assert_array_equal(present, np.vstack([np.zeros((1, 3)), STEPS[:, 0]]))


@pytest.mark.parametrize("feed", [{"present": "past"}, ["present=past"], "present=past"])
def test_a_config_names_feeds(tenon, history, tmp_path, feed):
    config = save_json(tmp_path / "run.json", model=history.name, feed=feed)
    _, present = tenon.run(config, [STEPS[1]])
    np.testing.assert_array_equal(present, STEPS[1])


def test_bench_and_explain_take_feeds(tenon, history):
    report = tenon.json("bench", history, "--stream", "--feed", "present=past", "--runs", 3)
    assert report["runs"] == 3
    report = tenon.json("explain", history, "--feed", "present=past")
    assert [port.get("is_fed") for port in report["inputs"]] == [True, None]
    assert [node["op"] for node in report["nodes"]] == ["Append", "ReduceSum"]


def test_mistakes_in_a_stream_are_named(tenon, history, nonzero, tmp_path):
    steps = save_array(tmp_path / "steps.npy", STEPS)
    run = ["run", history, "--stream", "--input", f"x={steps}"]
    assert_fails(tenon(*run, "--feed", "present"), "OUTPUT=INPUT")
    assert_fails(tenon(*run, "--feed", "present=pest"), "'pest'", "did you mean 'past'")
    assert_fails(tenon(*run, "--feed", "presant=past"), "'presant'", "did you mean 'present'")
    assert_fails(tenon(*run, "--feed", "sum=past"), "'sum' is float32[3]", "'past'")
    fewer = save_array(tmp_path / "fewer.npy", STEPS[:2])
    assert_fails(tenon(*run, "--input", fewer), "4 steps", "have 2")
    one = save_array(tmp_path / "one.npy", STEPS[0])
    assert_fails(tenon(*run, "--input", one), "[1, 3]", "leading axis")
    none = save_array(tmp_path / "none.npy", STEPS[:0])
    assert_fails(tenon(*run, "--input", none), "no steps")
    uneven = save_array(tmp_path / "uneven.npy", STEPS[:, 0])
    assert_fails(tenon("run", nonzero, "--stream", "--input", uneven), "'y'", "in step 1", "[1, 2]")


def test_explain_runs_a_model_to_plan_its_later_stages(tenon, nonzero, tmp_path):
    report = tenon.json("explain", nonzero, "--input", save_array(tmp_path / "x.npy", [1, 0, 1]))
    assert (report["stages"], report["is_complete"]) == (2, True)
    assert report["nodes"][1]["type"] == "int64[1, 2]"
