"""The rules that keep the kernel small and the plugins separate."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
# A folder may include only those listed before it.
LAYERS = {
    "core": "base ir ops passes registry memory shapes costs placement schedule compile plan "
    "execute host diagnostics session api train",
    "plugins/cpu": "ukernels base fusion gemm conv ops backend",
    "plugins/reference": "base ops",
    "sdk/generate": "base tokenizer jinja model decoding",
}
PUBLIC_HEADERS = sorted(ROOT.glob("sdk/include/tenon/**/*.h*"))


def includes(folder):
    """Each (source file, included name) below a folder."""
    found = [
        (source, name)
        for source in sorted(folder.rglob("*"))
        if source.suffix in {".c", ".cpp", ".h", ".hpp"}
        for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', source.read_text(), re.MULTILINE)
    ]
    assert found
    return found


@pytest.mark.parametrize("part", LAYERS)
def test_a_layer_includes_only_those_below_it(part):
    layers = LAYERS[part].split()
    assert {path.name for path in (ROOT / part).iterdir() if path.is_dir()} == set(layers)
    for index, layer in enumerate(layers):
        higher = tuple(f"{name}/" for name in layers[index + 1 :])
        assert not [item for item in includes(ROOT / part / layer) if item[1].startswith(higher)]


def test_the_core_includes_only_itself_and_the_c_headers():
    forbidden = ("core/", "plugins/", "tools/", "tenon/cpp/")
    assert not [
        (source, name)
        for source, name in includes(ROOT / "core")
        if name.startswith(forbidden) or ".." in name
    ]


@pytest.mark.parametrize(
    "folder",
    [
        *sorted(p for p in ROOT.glob("sdk/*") if p.is_dir() and any(p.rglob("*.[ch]*p"))),
        ROOT / "tools/cli",
        *sorted(p.parent for p in ROOT.glob("plugins/*/meson.build")),
    ],
    ids=lambda folder: folder.name,
)
def test_nothing_outside_the_core_includes_it_or_a_plugin(folder):
    forbidden = tuple(f"{name}/" for name in [*LAYERS["core"].split(), "core", "plugins"])
    assert not [
        (source, name)
        for source, name in includes(folder)
        if ".." in name or (name.startswith(forbidden) and not (folder / name).exists())
    ]


def test_public_headers_need_only_the_standard_library():
    names = {name for _, name in includes(ROOT / "sdk/include")}
    assert not [name for name in names if "/" in name and not name.startswith("tenon/")]


@pytest.mark.parametrize("header", PUBLIC_HEADERS, ids=lambda header: header.name)
def test_a_public_header_compiles_alone_as_c11_and_cpp17(header):
    languages = [(os.environ.get("CXX", "c++"), "c++", "c++17")]
    if header.suffix == ".h":
        languages.append((os.environ.get("CC", "cc"), "c", "c11"))
    for compiler, language, standard in languages:
        flags = f"-x {language} -std={standard} -fsyntax-only -Wall -Wextra -Wpedantic -Werror"
        subprocess.run(
            [*compiler.split(), *flags.split(), "-I", ROOT / "sdk/include", "-"],
            input=f'#include "{header}"\n',
            text=True,
            check=True,
        )


def inspect(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def exports(library):
    table = inspect("nm", "--dynamic", "--defined-only", "--format=posix", library)
    public = (line for line in table.splitlines() if "TENON_PRIVATE" not in line)
    return {line.split()[0].split("@")[0] for line in public}


def test_a_plugin_exports_one_symbol_and_links_to_nothing_of_ours(tenon):
    plugins = tenon.json("plugins")["plugins"]
    names = {plugin["name"] for plugin in plugins}
    assert names == {"cpu", "opencl", "reference", "onnx", "tflite", "gguf"}
    for plugin in plugins:
        assert plugin["usable"]
        assert exports(plugin["library"]) == {"tenon_plugin_entry"}
        assert not re.search(r"NEEDED.*tenon", inspect("readelf", "--dynamic", plugin["library"]))


@pytest.mark.parametrize(
    ("name", "header"),
    [("tenon", "tenon.h"), ("tenon-train", "train.h"), ("tenon-generate", "generate.h")],
)
def test_a_library_exports_exactly_its_api(tenon, name, header):
    text = (ROOT / "sdk/include/tenon" / header).read_text()
    declared = set(re.findall(r"TENON_EXPORT[^(]*?(\w+)\(", text))
    library = next(tenon.command.parents[1].glob(f"lib*/**/lib{name}.so.1"), None)
    if library is None:
        pytest.skip("TENON is not an installed command")
    assert exports(library) - {"TENON_1"} == declared


def test_libtenon_train_has_no_copy_of_the_core(prefix):
    def core_functions(name, which):
        table = inspect("nm", which, "--format=just-symbols", prefix / f"lib/lib{name}.so.1")
        names = {line.split("@")[0] for line in table.splitlines()}
        return {name for name in names if name.startswith("_ZN5tenon4core10infer_node")}

    assert core_functions("tenon", "--defined-only")
    assert not core_functions("tenon-train", "--defined-only")
    assert core_functions("tenon-train", "--undefined-only")
