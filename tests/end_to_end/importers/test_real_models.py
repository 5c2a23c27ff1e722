"""Real models with stored answers, from a folder beside the checkout that need not exist."""

import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[4] / "shared"
CASES = sorted(
    str(p.parent.relative_to(SHARED / "models")) for p in SHARED.glob("models/*/*/case.json")
)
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
def test_a_real_model_gives_the_stored_answers(tenon, backends, case):
    folder = folder_of(case)
    checker = [sys.executable, SHARED / "tools/check_models.py", tenon.command, folder]
    done = subprocess.run(
        [*checker, "--", "--backends", backends], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", FLOAT_CNNS)
def test_nine_in_ten_nodes_of_a_float_cnn_are_on_opencl(tenon, name):
    folder = folder_of(f"real/{name}")
    flags = ["--input", folder / "input_0.npy", "--backends", "opencl,cpu,reference"]
    nodes = tenon.json("explain", next(folder.glob("model.*")), *flags)["nodes"]
    assert sum(node["backend"] == "opencl" for node in nodes) >= 0.9 * len(nodes)
