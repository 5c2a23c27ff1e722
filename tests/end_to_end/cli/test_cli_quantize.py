"""--quantize: passing floats for a quantised input."""

import numpy as np
import pytest

from cli_support import assert_fails, output_of, save_array, save_json
from tflite_models import Model, Quantized


@pytest.fixture
def echo(tmp_path):
    """A model that returns its input: six int8 values with scale 0.5 and zero point 3."""
    model = Model()
    model.graph.outputs = [model.input(Quantized(np.int8, 0.5, 3).of(np.zeros(6)))]
    return model.save(tmp_path)


def test_reals_are_rounded_to_even_and_saturated_only_when_asked(tenon, echo, tmp_path):
    reals = save_array(tmp_path / "x.npy", [0, 0.25, 0.75, -1, 1000, -np.inf])
    assert_fails(tenon("run", echo, "--input", reals), "float32", "int8")
    config = save_json(tmp_path / "run.json", model=echo.name, quantize=True)
    for target in ([echo, "--quantize"], [config]):
        stored, _ = output_of(tenon, *target, "--input", reals)
        assert stored.tolist() == [3, 3, 5, 1, 127, -128]


def test_integers_are_taken_as_stored_and_nan_is_refused(tenon, echo, tmp_path):
    integers = save_array(tmp_path / "q.npy", range(6), np.int8)
    assert output_of(tenon, echo, "--quantize", "--input", integers)[0].tolist() == list(range(6))
    holed = save_array(tmp_path / "x.npy", [0, 0, np.nan, 0, 0, 0])
    assert_fails(tenon("run", echo, "--quantize", "--input", holed), "element 2 is NaN")


def test_explain_gives_the_scale_and_the_zero_point(tenon, echo):
    (port,) = tenon.json("explain", echo)["outputs"]
    assert (port["scale"], port["zero_point"]) == (0.5, 3)
