"""The builds that tools/test makes beside the usual one: small, static, for Arm, and alone."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from cli_support import build_folder
from gguf_models import Decoder
from onnx_models import save_text
from sdk_support import call
from small_models import OPERATORS, keyword_spotter
from tflite_models import reals

MIB = 1 << 20
RUNTIMES = {"libc", "libm", "libgcc_s", "libstdc++"}


def built(name):
    folder = build_folder().parent / name
    if not (folder / "sdk/examples/classify").exists():
        pytest.skip(f"there is no build '{name}'; tools/test makes it")
    return folder


def stripped_size(path, scratch):
    call("strip", path, "-o", scratch / "stripped")
    return (scratch / "stripped").stat().st_size


def needed_by(path):
    return set(re.findall(r"NEEDED.*\[(lib.*?)\.so", call("readelf", "--dynamic", path)))


def classify(command, model, x):
    return subprocess.run([*command, model], input=x.tobytes(), capture_output=True, check=False)


def assert_same_integers(command, tenon):
    """The example prints a model's first output."""
    model, x = keyword_spotter()
    for _ in model.graph.outputs:
        path = model.save(tenon.folder)
        done = classify(command, path, x)
        assert done.returncode == 0, done.stderr
        expected = tenon.run(path, [x])[0]
        assert len(np.unique(expected)) > 5
        assert done.stdout == expected.tobytes()
        model.graph.outputs.reverse()


def test_the_core_needs_only_the_runtimes(prefix):
    assert needed_by(prefix / "lib/libtenon.so.1") <= RUNTIMES


def test_explain_lists_the_operators_to_build_with(tenon, repository, tmp_path):
    model = keyword_spotter()[0].save(tmp_path)
    assert tenon("explain", model, "--operators").stdout == OPERATORS + "\n"
    assert f"-Doperators={OPERATORS}" in (repository / "tools/dev/setup/builds.sh").read_text()


def test_a_small_build_as_shared_libraries(tenon, repository, tmp_path):
    folder = built("small")
    libraries = [folder / "core/libtenon.so.1", *folder.glob("plugins/*.so")]
    assert len(libraries) == 4
    assert stripped_size(libraries[0], tmp_path) <= MIB
    assert sum(stripped_size(library, tmp_path) for library in libraries) <= 2 * MIB
    assert_same_integers([folder / "sdk/examples/classify"], tenon)
    other = repository / "sdk/examples/fashion-mnist/model.tflite"
    refused = classify([folder / "sdk/examples/classify"], other, reals(28, 28))
    assert re.search(rb"MaxPool.*no kernel for this operator.*-Doperators", refused.stderr)


def test_a_small_core_has_no_other_schema_pass_or_scheduler(prefix):
    full, small = (
        call("nm", "--demangle", folder / "libtenon.so.1")
        for folder in (prefix / "lib", built("small") / "core")
    )
    for name in ("infer_attention", "decompose_einsum", "QdqPass", "Heft"):
        assert name in full
        assert name not in small


def test_explain_lists_operators_that_passes_remove(tenon, tmp_path):
    text = "g (float[1, 2, 3, 3] x) => (float[1, 2, 1, 1] y) { y = GlobalLpPool(x) }"
    report = tenon.json("explain", save_text(tmp_path, text))
    assert "GlobalLpPool" not in [node["op"] for node in report["nodes"]]
    assert "GlobalLpPool" in report["operators"]


def test_a_small_build_as_one_static_program(tenon, tmp_path):
    program = shutil.copy(built("static") / "sdk/examples/classify", tmp_path)
    assert needed_by(program) <= RUNTIMES
    assert "dlopen" not in call("nm", "--dynamic", program)
    assert stripped_size(program, tmp_path) <= 2 * MIB
    assert_same_integers([program], tenon)


def test_a_static_program_may_hold_the_runtimes_too(tenon, tmp_path):
    program = shutil.copy(built("static") / "sdk/examples/classify-standalone", tmp_path)
    assert needed_by(program) == set()
    assert_same_integers([program], tenon)


@pytest.fixture
def on_arm():
    return ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", built("arm") / "sdk/examples/classify"]


def test_arm_gives_the_same_integers(tenon, on_arm):
    assert_same_integers(on_arm, tenon)


def test_arm_runs_a_float_model(tenon, on_arm, repository):
    model, x = repository / "sdk/examples/fashion-mnist/model.tflite", np.abs(reals(1, 28, 28, 1))
    expected = tenon.run(model, [x])[0].ravel()
    found = np.frombuffer(classify(on_arm, model, x).stdout, np.float32)
    np.testing.assert_allclose(found, expected, atol=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize("name", ["reference", "cpu", "opencl", "onnx", "tflite", "gguf"])
def test_a_plugin_builds_alone_against_the_installed_sdk(tenon, prefix, repository, tmp_path, name):
    """The installation stands where sdk/ would, so that the compiler's cache knows the sources."""
    root = tmp_path / "alone"
    shutil.copytree(prefix, root / "sdk", symlinks=True)
    shutil.copytree(repository / "plugins" / name, root / "plugins" / name)
    shutil.copytree(repository / "config", root / "config")
    for file in [*repository.glob("meson*"), *repository.glob("plugins/*.*")]:
        shutil.copy(file, root / file.relative_to(repository))
    for file in (root / "sdk/lib/tenon").glob(f"*{name}*"):
        file.unlink()
    environment = {**os.environ, "CCACHE_BASEDIR": str(root)}
    where = ["--prefix", root / "sdk", "--pkg-config-path", root / "sdk/lib/pkgconfig"]
    call(
        "meson",
        "setup",
        "build/plugin",
        f"-Donly_plugin={name}",
        "-Dwerror=true",
        *where,
        cwd=root,
        env=environment,
    )
    call("meson", "install", "-C", "build/plugin", cwd=root, env=environment)

    own = type(tenon)(root / "sdk/bin/tenon", tmp_path)
    if name == "gguf":
        assert own.json("explain", Decoder().save(tmp_path))
        return
    model = (
        repository
        / "sdk/examples/fashion-mnist"
        / f"model.{'tflite' if name == 'tflite' else 'onnx'}"
    )
    backends = [] if name in ("onnx", "tflite") else ["--backends", name]
    assert own.json("compare", model, *backends)["first"] is None
