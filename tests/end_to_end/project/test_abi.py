"""Code built for an earlier ABI still works, and tools/check-abi detects a breaking change."""

import shutil
import subprocess

import pytest

from sdk_support import call, need

# With the option factor=4 and a weight of 0.5, [1, -2] is weighed to [2, -4, 1, -2].
PRINTED = """\
frozen: packed
y: 2 -1 1 -0.5
kernels: Weigh@frozen LeakyRelu@cpu
a wrong rank is invalid: 1
it learns: 1, in epoch 4
"""


@pytest.mark.parametrize("headers", ["its own", "today's"])
def test_a_plugin_and_an_application_for_1_0_build_and_run(prefix, repository, tmp_path, headers):
    frozen = repository / "tests/abi/1.0"
    flags = ["c++", "-std=c++17", "-I", (frozen if headers == "its own" else prefix) / "include"]
    call(*flags, "-shared", "-fPIC", frozen / "plugin.cpp", "-o", tmp_path / "libfrozen.so")
    shutil.copy(frozen / "frozen.plugin.json", tmp_path)
    libraries = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-ltenon-train", "-ltenon"]
    call(*flags, frozen / "application.cpp", *libraries, "-o", tmp_path / "application")
    model = repository / "sdk/examples/fashion-mnist/model.onnx"
    assert call(tmp_path / "application", tmp_path, model, tmp_path) == PRINTED
    assert (tmp_path / "tuned.onnx").exists()


def check_abi(repository, *arguments):
    need("abidiff")
    command = [repository / "tools/check-abi", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_installed_headers_and_symbols_keep_every_baseline(prefix, repository):
    done = check_abi(repository, "--include", prefix / "include", "--lib", prefix / "lib")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "ABI 1.0: kept" in done.stdout


def check_edited(repository, tmp_path, header, *edits):
    include = shutil.copytree(repository / "tests/abi/1.0/include", tmp_path / "include")
    text = (include / "tenon" / header).read_text()
    for old, new in edits:
        assert text.count(old) == 1
        text = text.replace(old, new)
    (include / "tenon" / header).write_text(text)
    return check_abi(repository, "--include", include)


APPENDED = ("} tenon_host;", "  void* later;\n} tenon_host;")


def test_appending_a_field_passes(repository, tmp_path):
    done = check_edited(repository, tmp_path, "plugin.h", APPENDED)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("header", "edits", "named"),
    [
        ("plugin.h", [("  uint32_t abi_max;", "  uint32_t abi_max;\n  void* later;")], "later"),
        (
            "backend.h",
            [("} tenon_scratch_args;", "  uint8_t later;\n} tenon_scratch_args;")],
            "later",
        ),
        ("plugin.h", [APPENDED, ("level, const char* message", "level")], "tenon_host"),
        ("types.h", [("TENON_CANCELLED = 5", "TENON_CANCELLED = 8")], "TENON_CANCELLED"),
        (
            "tenon.h",
            [("TENON_EXPORT void tenon_cancel(tenon_bindings* bindings);", "")],
            "tenon_cancel",
        ),
    ],
    ids=[
        "inserted",
        "in the tail padding",
        "appended and changed",
        "a constant",
        "a function gone",
    ],
)
def test_any_other_change_fails(repository, tmp_path, header, edits, named):
    done = check_edited(repository, tmp_path, header, *edits)
    assert done.returncode == 1, done.stderr
    assert "ABI 1.0: BROKEN" in done.stdout
    assert named in done.stdout


def test_a_library_that_has_lost_a_symbol_fails(prefix, repository, tmp_path):
    for name in ("libtenon.so.1", "libtenon-train.so.1"):
        shutil.copy(prefix / "lib/libtenon-train.so.1", tmp_path / name)
    done = check_abi(repository, "--lib", tmp_path)
    assert done.returncode == 1
    assert "tenon_run" in done.stdout
