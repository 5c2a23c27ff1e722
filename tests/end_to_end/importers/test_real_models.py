"""Real models with expected outputs, from an optional folder beside the checkout."""

import pytest

from shared_models import MODEL_CASES, SHARED, assert_expected_outputs

CASES = [str(path.relative_to(SHARED / "models")) for path in MODEL_CASES]
FLOAT_CNNS = [
    "basic-pitch-onnx",
    "blazeface-fp16",
    "magika",
    "mlperf-resnet8-float",
    "mnist-cntk",
    "ultraface-rfb-320",
    "yunet-dynamic",
]


def folder_of(case):
    folder = SHARED / "models" / case
    if not folder.is_dir():
        pytest.skip("there is no shared/models folder beside the checkout")
    return folder


@pytest.mark.parametrize("backends", ["cpu,reference", "reference", "opencl,cpu,reference"])
@pytest.mark.parametrize("case", CASES or ["absent"])
def test_a_real_model_gives_the_expected_outputs(tenon, backends, case):
    assert_expected_outputs(tenon, [folder_of(case)], "--backends", backends)


@pytest.mark.parametrize("name", FLOAT_CNNS)
def test_nine_in_ten_nodes_of_a_float_cnn_are_on_opencl(tenon, name):
    folder = folder_of(f"real/{name}")
    flags = ["--input", folder / "input_0.npy", "--backends", "opencl,cpu,reference"]
    nodes = tenon.json("explain", next(folder.glob("model.*")), *flags)["nodes"]
    assert sum(node["backend"] == "opencl" for node in nodes) >= 0.9 * len(nodes)
