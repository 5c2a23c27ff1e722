"""The output of `tenon train`, its example configs, and inference without its library."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from cli_support import assert_fails
from onnx_models import run_onnxruntime
from outcomes import assert_same
from tflite_models import run_litert
from train_support import WEIGHTS, X, logits_of, train_in_numpy


def test_piped_output_has_a_line_per_epoch_and_no_progress_bar(project):
    done = project.attempt()
    for number, result in enumerate(train_in_numpy()[1], 1):
        line = f"epoch {number}/2: loss {result['loss']:.4f}, accuracy {result['accuracy']:.2%}"
        assert line in done.stdout
    assert str(project.export) in done.stdout
    assert done.stderr == ""


def test_a_terminal_gets_a_progress_bar_that_is_cleared_at_the_end(tenon, project):
    screen, terminal = pty.openpty()
    command = [tenon.command, "train", project.config(), "--json"]
    report = json.loads(subprocess.check_output(command, stderr=terminal))
    os.write(terminal, b"$")
    shown = ""
    while not shown.endswith("$"):
        shown += os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert len(report["epochs"]) == 2
    assert re.search(r"epoch 1/2 \[=+ +\] loss [\d.]+, accuracy [\d.]+%, \d+ s left", shown)
    assert shown.endswith("\r\x1b[K$")


def test_a_trace_holds_one_step(project):
    project.train("--trace", project.folder / "trace.json")
    events = json.loads((project.folder / "trace.json").read_text())["traceEvents"]
    assert sum("CrossEntropy" in json.dumps(event) for event in events) == 1


def test_inference_works_without_the_training_library(tenon, prefix, project, tmp_path):
    shutil.copytree(prefix, tmp_path / "lean", True, shutil.ignore_patterns("*tenon-train*"))
    tenon.command = tmp_path / "lean/bin/tenon"
    assert_same(tenon.run(project.config(), [X[:1]]), [logits_of(WEIGHTS, X[:1])])
    assert_fails(project.attempt(), "cannot train", "tenon-train")


@pytest.fixture(scope="module")
def shapes(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("shapes")
    script = pytestconfig.rootpath / "tools/draw_shapes.py"
    subprocess.run([sys.executable, script, folder, "--count", "50"], check=True)
    return folder


@pytest.mark.parametrize(
    ("name", "shape", "peer"),
    [("model.onnx", (1, 1, 28, 28), run_onnxruntime), ("model.tflite", (1, 28, 28, 1), run_litert)],
    ids=["onnx", "tflite"],
)
def test_the_bundled_model_learns_shapes(tenon, repository, shapes, name, shape, peer):
    config, tuned = repository / "config/examples/tune-shapes.json", tenon.folder / name
    flags = ["--model", repository / "sdk/examples/fashion-mnist" / name, "--input", shapes]
    report = tenon.json("train", config, *flags, "--export", tuned)
    assert report["epochs"][-1]["validation_accuracy"] > 0.7  # Guessing gets 0.2.
    picture = shapes / "ring/0.png"
    ranked = tenon.json("run", tuned, "--input", picture, "--labels", report["labels"])
    assert ranked["outputs"][0]["top"][0][0]["label"] == "ring"
    pixels = np.float32(Image.open(picture).resize((28, 28))).reshape(shape) / 255
    assert_same(tenon.run(tuned, [pixels]), peer(tuned, [pixels]))


def test_the_example_from_fresh_weights_trains_every_layer(tenon, repository):
    report = tenon.json("explain", repository / "config/examples/train-fashion-mnist.json")
    assert report["trained_count"] == 16 * 10 + 32 * 145 + 64 * 289 + 10 * 577
    assert not any(node["fell_back"] for node in report["nodes"])
