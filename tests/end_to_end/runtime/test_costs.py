"""Cost tables as the command writes and reads them."""

import json

import jsonschema
import numpy as np
import pytest

from cli_support import assert_fails, save_array, save_json
from onnx_models import save_text


@pytest.fixture
def model(tmp_path):
    text = "g (float[1, 4, 10, 10] x) => (float[1, 8, 8, 8] y) { c = Conv(x, w) y = Relu(c) }"
    return save_text(tmp_path, text, w=np.ones((8, 4, 3, 3), np.float32))


def profile(tenon, model, *flags):
    path = tenon.folder / "profiled.json"
    tenon.succeed("profile", model, "--output", path, *flags)
    return path, json.loads(path.read_text())


def curves(table, backend):
    return {kernel["ops"]: kernel["us"] for kernel in table["backends"][backend]["kernels"]}


def test_a_profile_fits_the_schema_and_has_each_backend(tenon, model, repository):
    path, table = profile(tenon, model, "--threads", 1)
    jsonschema.validate(table, json.loads((repository / "config/costs.schema.json").read_text()))
    multiply_adds = 8 * 8 * 8 * 4 * 3 * 3
    assert [size for size, _ in curves(table, "cpu")["Conv+Relu"]] == [multiply_adds]
    assert [size for size, _ in curves(table, "reference")["Conv"]] == [multiply_adds]
    assert [size for size, _ in curves(table, "reference")["Relu"]] == [2 * 4 * 8 * 8 * 8]

    flags = ["--scheduler", "heft", "--costs", path]
    assert "it predicts" in tenon.json("explain", model, *flags, "--threads", 1)["scheduling"]
    stale = tenon.succeed("run", model, *flags, "--threads", 2, "--input", ones(tenon))
    assert "with a thread count of 1, not 2" in stale.stderr


def ones(tenon):
    return save_array(tenon.folder / "ones.npy", np.ones((1, 4, 10, 10)))


def test_a_profile_keeps_the_valid_entries_of_the_given_table(tenon, model, tmp_path):
    kernels = [{"ops": "Tanh", "type": "float32", "us": [[16, 2]]}]
    backends = {
        "cpu": {"kernels": kernels},
        "reference": {"version": "long ago", "kernels": kernels},
        "absent": {"device": "elsewhere", "kernels": kernels},
    }
    old = save_json(tmp_path / "old.json", costs_version=1, backends=backends)
    _, table = profile(tenon, model, "--costs", old)
    assert curves(table, "cpu")["Tanh"] == [[16, 2]]
    assert "Conv+Relu" in curves(table, "cpu")
    assert "Tanh" not in curves(table, "reference")
    assert table["backends"]["absent"] == backends["absent"]


def test_heft_without_a_table_warns_and_runs(tenon, model):
    done = tenon.succeed("run", model, "--scheduler", "heft", "--input", ones(tenon))
    assert "heft keeps the ordered placement: it has no cost table" in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("", "it is not JSON"),
        ('{"costs_version": 1, "backends": {"cpu": {"ker', "it is not JSON"),
        ('{"model": "net.onnx"}', "it is no cost table"),
        ('{"costs_version": 2}', "it has version 2"),
        ('{"costs_version": 1, "backends": {"cpu": {"kernels": [{}]}}}', "'cpu': kernel 0"),
    ],
)
def test_a_table_that_cannot_be_read_is_an_error(tenon, model, tmp_path, text, cause):
    path = tmp_path / "costs.json"
    if text is not None:
        path.write_text(text)
    assert_fails(tenon("explain", model, "--scheduler", "heft", "--costs", path), path, cause)
