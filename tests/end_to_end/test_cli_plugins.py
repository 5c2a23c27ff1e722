"""Finding plugins, and reporting the broken ones."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest

from cli_support import assert_fails, difference_model, save_json

BUILT_IN = {
    "cpu": "backend",
    "opencl": "backend",
    "reference": "backend",
    "onnx": "importer",
    "tflite": "importer",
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
