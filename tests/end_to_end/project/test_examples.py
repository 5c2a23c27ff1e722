"""The projects in sdk/examples and the tutorial, built outside the checkout as their pages say."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from onnx import helper

from cli_support import assert_fails, value
from onnx_models import make_model, reals, run_onnxruntime, save, save_text
from quantized_models import Network
from sdk_support import call, commands_in, follow, install_example, need


def inverted_residuals(folder):
    """MobileNetV2's kinds of layer, with a Concat near the end."""
    random, net = np.random.default_rng(0), Network()
    bounds = np.float32(0), np.float32(6)

    def weights(*shape):
        return np.float32(random.normal(0, 0.3, shape))

    def conv(x, shape, **attributes):
        return net("Conv", x, weights(*shape), weights(shape[0]), **attributes)

    x = net.input(np.float32(0), [1, 3, "h", "w"])
    stem = net("Clip", conv(x, (8, 3, 3, 3), strides=[2, 2], pads=[1] * 4), *bounds)
    wide = net("Clip", conv(stem, (24, 8, 1, 1)), *bounds)
    deep = net("Clip", conv(wide, (24, 1, 3, 3), group=24, pads=[1] * 4), *bounds)
    joined = net("Concat", net("Add", conv(deep, (8, 24, 1, 1)), stem), stem, axis=1)
    pooled = net("Flatten", net("GlobalAveragePool", joined))
    return net.save(folder, net("Gemm", pooled, weights(5, 16), weights(5), transB=1))


def test_xnnpack_conforms_takes_regions_and_can_be_bundled(own, repository, tmp_path):
    if not Path("/usr/include/xnnpack.h").exists():
        pytest.skip("libxnnpack-dev is not installed")
    printed = install_example(own, repository, "xnnpack")
    assert re.search(r"^xnnpack: \d{3,} passed, 0 failed", printed, re.MULTILINE)

    model, flags = inverted_residuals(tmp_path), ["--backends", "xnnpack,cpu"]
    nodes = own.json("explain", model, "--shape", "v0=1x3x9x9", *flags)["nodes"]
    assert {it["op"] for it in nodes if it["backend"] == "cpu"} == {"Transpose", "Concat"}
    assert len({it["group"] for it in nodes if it["backend"] == "xnnpack"}) == 2
    own.json("bundle", model, *flags, "--output", tmp_path / "bundle")
    bundled = type(own)(tmp_path / "bundle/bin/tenon", tmp_path / "bundle")
    x = reals(1, 3, 17, 12)
    for found in (own.run(model, [x], *flags), bundled.run(tmp_path / "bundle/tenon.json", [x])):
        np.testing.assert_allclose(found[0], run_onnxruntime(model, [x])[0], rtol=1e-4, atol=1e-5)

    # The bundle has the libraries, and they are the ones that are loaded.
    command = [bundled.command, "explain", tmp_path / "bundle/tenon.json"]
    traced = subprocess.run(
        command, env={"LD_DEBUG": "files"}, capture_output=True, text=True, check=True
    )
    started = re.findall(r"calling init: (.*(?:XNNPACK|pthreadpool|cpuinfo).*)", traced.stderr)
    assert len(started) == 3
    assert all(path.startswith(str(tmp_path / "bundle")) for path in started)


def gated(folder, width):
    """The type of `gated` is not declared, and the Softmax of opset 11 depends on its rank."""
    nodes = [
        helper.make_node("SwiGLU", ["x"], ["gated"], "gate", domain="com.example"),
        helper.make_node("Softmax", ["gated"], ["y"], axis=2),
    ]
    model = make_model(nodes, [value("x", ["n", 2, width])], [value("y", None)], opset=11)
    return save(model, folder, f"gated_{width}.onnx")


def test_a_custom_operator_has_its_own_shape_inference(own, repository, tmp_path):
    model, flags = gated(tmp_path, "w"), ["--backends", "swiglu,cpu"]
    assert "tenon does not know this operator" in own("explain", model).stderr
    printed = install_example(own, repository, "swiglu")
    assert re.search(r"^\s+SwiGLU +[1-9]\d* +0 ", printed, re.MULTILINE)

    report = own.json("explain", model, "--shape", "x=5x2x6", *flags)
    assert (report["outputs"][0]["shape"], report["stages"]) == ([5, 2, 3], 1)
    x = reals(4, 2, 10)
    expected = np.exp(x[..., :5] / (1 + np.exp(-x[..., :5])) * x[..., 5:])
    found = own.run(model, [x], *flags)[0]
    np.testing.assert_allclose(found, expected / expected.sum(-1, keepdims=True), rtol=1e-5)

    assert_fails(own("explain", gated(tmp_path, 7), *flags), "'gate'", "odd extent 7")
    assert "plugin 'swiglu' defines it" in own("explain", model, "--shape", "x=1x2x2").stderr


@pytest.mark.parametrize(("way", "folder"), [(0, "."), (1, "build")], ids=["pkg-config", "CMake"])
def test_the_embedding_examples_agree_with_the_command(
    tenon, prefix, repository, tmp_path, way, folder
):
    need("cmake")
    project = shutil.copytree(repository / "sdk/examples/embedding", tmp_path / "project")
    follow(commands_in(project / "README.md")[way], tenon, project)
    x = reals(1, 28, 28, 1)
    model = repository / "sdk/examples/fashion-mnist/model.tflite"
    nodes = "wide = Cast<to = 11>(x) [rare] shares = Softmax(wide) y = Cast<to = 1>(shares)"
    rare = save_text(tmp_path, f"g (float[784] x) => (float[784] y) {{ {nodes} }}")
    for name in ("classify", "classify-cpp"):
        done, logged, failed = (
            subprocess.run(
                [project / folder / name, it], input=x.tobytes(), capture_output=True, check=False
            )
            for it in (model, rare, project / "README.md")
        )
        assert done.stdout == tenon.run(model, [x])[0].tobytes()
        assert b"'rare' (Softmax) falls back to 'reference'" in logged.stderr
        assert failed.returncode == 1
        assert b"not a model" in failed.stderr


def test_the_c_example_is_short(repository):
    assert len((repository / "sdk/examples/embedding/classify.c").read_text().splitlines()) < 50


def test_the_tutorial(own, repository, tmp_path):
    page = repository / "docs/guide/tutorial.md"
    model = repository / "sdk/examples/fashion-mnist/model.onnx"
    printed = follow("\n".join(commands_in(page)), own, tmp_path, MODEL=str(model))
    for shown in re.findall(r"```text\n(.*?)```", page.read_text(), re.DOTALL):
        for line in shown.splitlines():
            assert " ".join(line.split()) in " ".join(printed.split())
    config = json.loads((tmp_path / "my-npu/deploy/tenon.json").read_text())
    assert "my-npu" in config["pins"]
    assert call(tmp_path / "my-npu/deploy/bin/tenon", "--version").startswith("tenon ")
