"""Splitting a model into stages at data-dependent shapes changes neither results nor weights."""

import numpy as np
import onnxruntime
import pytest

from onnx_models import save_text


def assert_as_onnxruntime(tenon, path, **inputs):
    expected = onnxruntime.InferenceSession(path).run(None, inputs)
    for found, wanted in zip(tenon.run(path, inputs.values()), expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-6, strict=True)


def test_weights_stay_quantised_in_a_later_stage(tenon, tmp_path):
    text = """g (float[4, 256] x, bool[4] keep) => (float[N, 256] y) {
        weights = DequantizeLinear(stored, scale)
        rows = Compress<axis = 0>(x, keep)
        y = MatMul(rows, weights) }"""
    stored = np.ones((256, 256), np.int8)
    path = save_text(tmp_path, text, 18, stored=stored, scale=np.float32(2))
    report = tenon.json("explain", path)
    assert [node["op"] for node in report["nodes"]] == ["Compress", "MatMul"]
    assert stored.size <= report["memory"]["packed_bytes"] < 2 * stored.size


def test_an_old_operator_follows_a_carried_value_that_changes_rank(tenon, tmp_path):
    text = """g (int64 count, float[2, 3] x) => (float[A, B, C, D] y) {
        y = Loop(count, "", x) <body = b (int64 i, bool go, float[] v) => (bool on, float[] w) {
            on = Identity(go)
            s = Softmax<axis = 1>(v)
            w = Unsqueeze<axes = [0]>(s) }> }"""
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    assert_as_onnxruntime(tenon, save_text(tmp_path, text, 11), count=np.array(2), x=x)


def test_a_loop_body_may_declare_its_iteration_number_with_rank_1(tenon, tmp_path):
    text = """g (int64 count) => (int64[N, 1] y) {
        y = Loop(count, "") <body = b (int64[1] i, bool go) => (bool on, int64[1] row) {
            on = Identity(go)
            row = Neg(i) }> }"""
    assert_as_onnxruntime(tenon, save_text(tmp_path, text, 18), count=np.array(3))


def test_split_sizes_given_at_run_time_must_add_up(tenon, tmp_path):
    text = """g (float[5] x, int64[2] sizes) => (float[N] y) {
        pieces = SplitToSequence(x, sizes)
        y = ConcatFromSequence<axis = 0>(pieces) }"""
    path, x = save_text(tmp_path, text, 18), np.arange(5, dtype=np.float32)
    assert_as_onnxruntime(tenon, path, x=x, sizes=np.int64([2, 3]))
    with pytest.raises(AssertionError, match=r"error: .*Split"):
        tenon.run(path, [x, np.int64([2, 1])])


def test_loops_nested_too_deep_are_refused(tenon, tmp_path):
    nodes = "y0 = Neg(x)"
    for n in range(1, 13):
        body = f"b (int64 i{n}, bool c{n}) => (bool d{n}, float[] y{n - 1})"
        nodes = f'y{n} = Loop(count, "") <body = {body} {{ d{n} = Identity(c{n}) {nodes} }}>'
    path = save_text(tmp_path, f"g (int64 count, float x) => (float[] y12) {{ {nodes} }}", 18)
    done = tenon("explain", path)
    assert done.returncode == 2
    assert "nested more than 6 deep" in done.stderr
