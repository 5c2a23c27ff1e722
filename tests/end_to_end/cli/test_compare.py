"""`tenon compare` reports the first node on which backends differ, and no other."""

import json

import numpy as np
import pytest

from cli_support import (
    assert_fails,
    loop_model,
    npu_flags,
    save_array,
    with_test_plugins,
)
from onnx_models import save_text


def compare(tenon, *arguments):
    done = tenon("compare", *arguments, "--json")
    report = json.loads(done.stdout)
    assert done.returncode == (1 if report["first"] else 0)
    return report


@pytest.fixture
def sums(tmp_path):
    """Only `culprit` adds one-element tensors, which triggers the bug. Later nodes inherit it."""
    text = """g (float[3] x) => (float[3] y) {
        [sound] twice = Add(x, x)
        [total] total = ReduceSum(twice)
        [culprit] wrong = Add(total, total)
        [spread] spread = Mul(wrong, x)
        [later] y = Add(spread, x) }"""
    model = save_text(tmp_path, text)
    flags = [*with_test_plugins(), "--backends", "faulty,cpu", "--against", "reference"]
    return [model, "--input", save_array(tmp_path / "x.npy", [1, 2, 3]), *flags]


def test_a_backend_that_runs_nothing_does_not_agree(tenon, sums):
    done = tenon("compare", *sums, "--plugin-option=faulty.fault=idle")
    assert done.returncode != 0
    assert "backend 'faulty' runs no node" in done.stderr


@pytest.mark.parametrize("memory", ["host", "device"])
def test_only_the_node_at_fault_differs(tenon, sums, memory):
    flags = [f"--plugin-option=faulty.{it}" for it in ("fault=edge_value", f"memory={memory}")]
    report = compare(tenon, *sums, *flags)
    assert (report["compared"], report["differing"]) == (5, 1)
    first = report["first"]
    assert (first["node"], first["op"], first["backend"]) == ("culprit", "Add", "faulty")
    assert first["error"] == pytest.approx(1 / (24 + 24))
    assert (
        "node 'culprit' (Add on faulty):\n  element [0] is 25, not 24"
        in tenon("compare", *sums, *flags).stdout
    )
    assert compare(tenon, *sums, *flags, "--tolerance", 0.03)["first"] is None


def test_a_kernel_that_works_in_place_is_given_its_old_input(tenon, sums):
    assert compare(tenon, *sums, "--backends", "cpu")["largest_relative"]["error"] == 0


@pytest.mark.parametrize("name", ["model.onnx", "model.tflite"])
def test_sound_backends_agree_on_a_real_model(tenon, repository, name):
    model = repository / "sdk/examples/fashion-mnist" / name
    for flags in ([], npu_flags()):
        report = compare(tenon, model, *flags)
        assert report["first"] is None
        assert report["compared"] >= 5
        assert 0 < report["largest_relative"]["error"] < 1e-4
    assert compare(tenon, model, "--tolerance", 0)["first"]["op"].startswith("Conv")


def test_each_iteration_of_a_loop_is_compared(tenon, tmp_path):
    flags = [*with_test_plugins(), "--backends", "faulty,cpu,reference"]
    report = compare(tenon, loop_model(tmp_path), *flags, "--plugin-option", "faulty.fault=nan")
    assert (report["first"]["op"], report["first"]["error"]) == ("Add", None)
    assert report["compared"] >= 8


def test_quantised_errors_are_in_steps(tenon, tmp_path):
    text = """g (int8[3] x) => (int8[3] y) <float scale = {0.25}, int8 zero = {0}> {
        real = DequantizeLinear(x, scale, zero)
        [add] sum = Add(real, real)
        y = QuantizeLinear(sum, scale, zero) }"""
    model = save_text(tmp_path, text)
    flags = [
        model,
        "--input",
        save_array(tmp_path / "x.npy", [1, 2, 3], np.int8),
        *with_test_plugins(),
    ]
    flags += ["--backends", "faulty,cpu", "--plugin-option", "faulty.fault=three_steps"]
    first = compare(tenon, *flags)["first"]
    assert (first["node"], first["error"], first["unit"]) == ("add", 3, "steps")
    assert compare(tenon, *flags, "--steps", 3)["first"] is None


def test_what_cannot_be_compared_is_said(tenon, tmp_path):
    text = "g (float[3] x) => (float[3] y) { [dice] r = RandomNormalLike(x) y = Neg(r) }"
    model = save_text(tmp_path, text)
    report = compare(tenon, model)
    assert report["compared"] == 1
    assert report["unchecked"] == [
        "node 'dice' (RandomNormalLike on reference): its results are random"
    ]
    assert_fails(tenon("compare", model, "--against", "refrence"), "did you mean 'reference'?")
    done = tenon("compare", model, *with_test_plugins(), "--against", "doubler")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no node can be compared" in done.stderr
