"""Finding plugins, and reporting the broken ones."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest

from cli_support import assert_fails, difference_model, save_json
from sdk_support import call

BUILT_IN = {
    "cpu": "backend",
    "opencl": "backend",
    "reference": "backend",
    "onnx": "importer",
    "tflite": "importer",
    "gguf": "importer",
}
MANIFEST = {
    "manifest_version": 1,
    "name": "vendor",
    "version": "1.0.0",
    "kind": "backend",
    "abi": {"min": "1.0", "max": "1"},
    "library": "libvendor.so",
}


def usable_kinds(report):
    return {plugin["name"]: plugin["kind"] for plugin in report["plugins"] if plugin["usable"]}


def named(report, name):
    return next(plugin for plugin in report["plugins"] if plugin["name"] == name)


def test_the_built_in_plugins_are_listed(tenon):
    assert usable_kinds(tenon.json("plugins")) == BUILT_IN
    rows = [line.split()[:2] for line in tenon("plugins").stdout.splitlines()]
    assert all([name, kind] in rows for name, kind in BUILT_IN.items())


def test_the_manifests_follow_their_schema(tenon, repository):
    schema = json.loads((repository / "config/plugin.schema.json").read_text())
    for plugin in tenon.json("plugins")["plugins"]:
        jsonschema.validate(json.loads(Path(plugin["manifest"]).read_text()), schema)
    validator = jsonschema.Draft202012Validator(schema)
    assert validator.is_valid(MANIFEST | {"from_the_future": 1})
    assert not validator.is_valid(MANIFEST | {"abi": {"min": 1, "max": 1}})


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        (json.dumps(MANIFEST), "libvendor.so"),
        (json.dumps(MANIFEST | {"abi": {"min": "2.0", "max": "2"}}), "ABI"),
        (json.dumps(MANIFEST)[:-9], "line 1"),
    ],
    ids=["missing library", "wrong ABI range", "malformed manifest"],
)
def test_a_broken_plugin_is_reported_and_stops_no_other(tenon, tmp_path, manifest, cause):
    file = tmp_path / "vendor.plugin.json"
    file.write_text(manifest)
    model, search = difference_model(tmp_path), ["--plugin-path", tmp_path]

    assert_fails(tenon("explain", model, *search, "--backends", "vendor,reference"), file, cause)
    assert tenon("explain", model, *search).returncode == 0

    report = tenon.json("plugins", *search)
    assert usable_kinds(report) == BUILT_IN
    assert cause in named(report, "vendor")["reason"]
    rejected = tenon("plugins", *search).stdout.split("Rejected")[1]
    assert str(file) in rejected
    assert cause in rejected


def test_an_unknown_backend(tenon, tmp_path):
    done = tenon("explain", difference_model(tmp_path), "--backends", "refrence")
    assert_fails(done, "'refrence'", "reference")


def test_the_plugin_path_is_searched_first(tenon, tmp_path):
    installed = named(tenon.json("plugins"), "reference")
    for name in ("mine", "yours"):
        (tmp_path / name).mkdir()
        for key in ("manifest", "library"):
            shutil.copy(installed[key], tmp_path / name)
    config = save_json(tmp_path / "c.json", model="m.onnx", plugin_path=["mine"])

    def folder_used(*arguments):
        return Path(named(tenon.json("plugins", *arguments), "reference")["manifest"]).parent.name

    assert folder_used(config) == "mine"
    flags = ["--plugin-path", tmp_path / "absent", "--plugin-path", tmp_path / "yours"]
    assert folder_used(config, *flags) == "yours"
    assert "(does not exist)" in tenon("plugins", *flags).stdout


def reason_for(tenon, folder, *flags, **keys):
    save_json(folder / "vendor.plugin.json", **MANIFEST | keys)
    report = tenon.json("plugins", "--plugin-path", folder, *flags)
    assert usable_kinds(report).items() >= BUILT_IN.items()
    return named(report, "vendor").get("reason")


def build_library(folder, name, source, *flags):
    include = Path(__file__).parents[3] / "sdk/include"
    command = ["cc", "-shared", "-fPIC", "-I", include, "-x", "c", "-", "-o", name, *flags]
    call(*command, input=source, cwd=folder)


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("*(volatile int*)0 = 1", "it crashed (SIGSEGV) while it was being loaded"),
        ('puts("noise"), exit(0)', "it ended the process, with status 0 while it was being loaded"),
    ],
)
def test_a_plugin_that_dies_while_loading_is_only_reported(tenon, tmp_path, statement, reason):
    source = f"""#include <stdio.h>
        #include <stdlib.h>
        __attribute__((constructor)) static void start(void) {{ {statement}; }}"""
    build_library(tmp_path, "libvendor.so", source)
    assert reason_for(tenon, tmp_path) == reason


def test_each_rejection_is_explained(tenon, tmp_path):
    doubler = (Path(__file__).parents[2] / "support/plugins/doubler.c").read_text()
    build_library(tmp_path, "libvendor.so", doubler)
    assert "TENON_MAKE_ABI(1, 9)" in doubler
    assert reason_for(tenon, tmp_path) is None
    assert "CPU feature amx_9" in reason_for(tenon, tmp_path, cpu_features=["amx_9"])
    assert "built for s390x" in reason_for(tenon, tmp_path, architecture="s390x")
    assert "from 2.0 to 2.x, but this tenon has 1.0" in reason_for(
        tenon, tmp_path, abi={"min": "2.0", "max": "2"}
    )
    for name in ("a", "vendor"):
        save_json(tmp_path / f"{name}.plugin.json", **MANIFEST)
    twin = tenon.json("plugins", "--plugin-path", tmp_path)["plugins"][1]
    assert twin["reason"] == f"{tmp_path}/a.plugin.json has the same name and comes first"
    (tmp_path / "a.plugin.json").unlink()

    library = bytearray((tmp_path / "libvendor.so").read_bytes())
    library[18:20] = (243).to_bytes(2, "little")  # e_machine
    (tmp_path / "libvendor.so").write_bytes(library)
    assert "is built for riscv, but this tenon for" in reason_for(tenon, tmp_path)

    build_library(tmp_path, "libvendor.so", doubler.replace("ABI(1, 9)", "ABI(2, 0)"))
    assert "built for ABI version 2.0, but this tenon has 1.0" in reason_for(tenon, tmp_path)

    build_library(tmp_path, "libdriver.so", "int driver;", "-Wl,-soname,libdriver.so")
    build_library(tmp_path, "libvendor.so", doubler, "-Wl,--no-as-needed", "-L.", "-ldriver")
    assert "libdriver.so: cannot open shared object file" in reason_for(tenon, tmp_path)
    assert reason_for(tenon, tmp_path, libraries=["libdriver.so"]) is None
