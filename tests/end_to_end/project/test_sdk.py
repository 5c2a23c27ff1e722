"""What a vendor does with an installed tenon: finds it, writes a backend, and installs that."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from cli_support import assert_fails
from onnx_models import reals, save_text
from sdk_support import call, commands_in, follow, need

COMPILERS = {"c": ("CC", "clang"), "cpp": ("CXX", "g++"), "rust": ("RUSTC", "rustc")}

APPLICATION = """
#include <stdio.h>
#include <tenon/train.h>
int main(void) { return tenon_trainer_release(NULL), puts(tenon_version()) < 0; }
"""
CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.16)
project(user C CXX)
find_package(tenon {version} REQUIRED)
add_executable(application application.c)
target_link_libraries(application tenon::train)
add_library(vendor MODULE vendor/backend.cpp)
target_compile_features(vendor PRIVATE cxx_std_17)
target_link_libraries(vendor tenon::plugin)
install(TARGETS vendor DESTINATION ${{tenon_PLUGIN_SUBDIR}})
install(FILES vendor/vendor.plugin.json DESTINATION ${{tenon_PLUGIN_SUBDIR}})
"""


def install(own, name, language):
    """Runs the commands in the new project's README."""
    variable, compiler = COMPILERS[language]
    need(compiler)
    project = own.folder / name
    own.json("new-plugin", name, "--lang", language, "--output", project)
    printed = follow(commands_in(project / "README.md")[0], own, project, **{variable: compiler})
    assert "warning" not in printed.lower()
    assert re.search(rf"^\s*{name}\s+backend", printed, re.MULTILINE)
    assert re.search(rf"^{name}: [1-9]\d+ passed, 0 failed", printed, re.MULTILINE)


# The last Add broadcasts, so the template backends decline it.
NETWORK = """g (float[3, 5] x, float[3, 5] y, float[5] row) => (float[3, 5] out) {
    negated = Neg(x)
    kept = Relu(negated)
    sum = Add(kept, y)
    out = Add(sum, row) }"""


def assert_runs(own, placed, *flags):
    model = save_text(own.folder, NETWORK)
    nodes = own.json("explain", model, *flags)["nodes"]
    assert [node["backend"] for node in nodes] == [*placed, "cpu"]
    assert nodes[-1]["declined"][0]["reason"] == "it does not broadcast"
    x, y, row = reals(3, 5), reals(3, 5), reals(5)
    x[0, 0] = np.nan
    found = own.run(model, [x, y, row], *flags)[0]
    np.testing.assert_array_equal(found, np.maximum(-x, 0) + y + row)


@pytest.mark.parametrize("language", COMPILERS)
def test_a_new_plugin_builds_installs_conforms_and_runs_unchanged(own, language):
    install(own, "my-npu", language)
    assert_runs(own, ["my-npu"] * 3, "--backends", "my-npu,cpu")


def test_plugins_from_three_compilers_share_a_session(own):
    for language in COMPILERS:
        install(own, f"in_{language}", language)
    rules = ["--place-op", "Neg=in_rust", "--place-op", "Relu=in_cpp"]
    flags = ["--backends", "in_c,in_cpp,in_rust,cpu", *rules]
    assert_runs(own, ["in_rust", "in_cpp", "in_c"], *flags)


def test_cargo_builds_the_rust_backend_too(tenon, tmp_path):
    need("cargo")
    tenon.json("new-plugin", "my-npu", "--lang", "rust", "--output", tmp_path / "crate")
    call("cargo", "build", "--offline", "--target-dir", "target", cwd=tmp_path / "crate")
    built = tmp_path / "crate/target/debug"
    shutil.copy(tmp_path / "crate/my-npu.plugin.json", built)
    assert_runs(tenon, ["my-npu"] * 3, "--plugin-path", built, "--backends", "my-npu,cpu")


def test_the_cpp_backend_is_short(repository):
    assert len((repository / "sdk/templates/cpp/backend.cpp").read_text().splitlines()) < 80


def test_the_rust_structs_and_constants_are_those_of_the_headers(repository, tmp_path):
    need("rustc")
    abi = repository / "sdk/templates/rust/src/abi.rs"
    facts = [(name, f"TENON_{name}") for name in re.findall(r"pub const (\w+)", abi.read_text())]
    for name, body in re.findall(r"pub struct (\w+) \{(.*?)\n\}", abi.read_text(), re.DOTALL):
        facts.append((f"size_of::<{name}>()", f"sizeof({name})"))
        for field in re.findall(r"pub (\w+):", body):
            member = field.rstrip("_")
            facts.append((f"place!({name}, {field}).0", f"offsetof({name}, {member})"))
            facts.append((f"place!({name}, {field}).1", f"sizeof((({name}*)0)->{member})"))
    assert len(facts) > 200
    (tmp_path / "facts.rs").write_text(f"""
        #[path = "{abi}"] mod abi;
        use abi::*;
        use std::mem::{{size_of, MaybeUninit}};
        fn size_at<T>(_: *const T) -> usize {{ size_of::<T>() }}
        macro_rules! place {{ ($kind:ty, $field:ident) => {{{{
            let whole = MaybeUninit::<$kind>::uninit();
            let field = unsafe {{ std::ptr::addr_of!((*whole.as_ptr()).$field) }};
            (field as usize - whole.as_ptr() as usize, size_at(field))
        }}}} }}
        fn main() {{ {"".join(f'println!("{{}}", {rust});' for rust, _ in facts)} }}""")
    (tmp_path / "facts.c").write_text(f"""
        #include <stdio.h>
        #include <tenon/backend.h>
        int main(void) {{ {"".join(f'printf("%zu ", (size_t){c});' for _, c in facts)} }}""")
    call("rustc", "--edition=2021", "facts.rs", "-o", "rust", cwd=tmp_path)
    call("cc", "-I", repository / "sdk/include", "facts.c", "-o", "c", cwd=tmp_path)
    in_rust, in_c = (
        dict(zip(facts, call(tmp_path / it).split(), strict=True)) for it in ("rust", "c")
    )
    assert in_rust == in_c


def test_pkg_config_builds_an_application(tenon, prefix, tmp_path):
    (tmp_path / "application.c").write_text(APPLICATION)
    environment = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = call("pkg-config", "--cflags", "--libs", "tenon-train", env=environment).split()
    call("cc", "application.c", *flags, f"-Wl,-rpath,{prefix}/lib", cwd=tmp_path)
    version = call("pkg-config", "--modversion", "tenon", env=environment)
    assert call(tmp_path / "a.out") == version
    assert tenon("--version").stdout == f"tenon {version}"


def test_cmake_builds_an_application_and_a_plugin(own, tmp_path):
    need("cmake")
    own.json("new-plugin", "vendor", "--output", tmp_path / "vendor")
    (tmp_path / "application.c").write_text(APPLICATION)
    configure = ["cmake", "-B", "build", "-G", "Ninja", "--install-prefix", own.command.parents[1]]
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_LISTS.format(version="99"))
    assert subprocess.run(configure, cwd=tmp_path, capture_output=True, check=False).returncode != 0
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_LISTS.format(version="0.1"))
    call(*configure, cwd=tmp_path)
    call("cmake", "--build", "build", "--target", "install", cwd=tmp_path)
    assert own("--version").stdout == f"tenon {call(tmp_path / 'build/application')}"
    assert_runs(own, ["vendor"] * 3, "--backends", "vendor,cpu")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "a name is needed"),
        (["My NPU"], "must start with a letter"),
        (["../npu"], "must start with a letter"),
        (["cpu"], "would replace"),
        (["npu", "--lang", "c++"], "unknown language 'c++'"),
        (["npu", "--output", "."], "not an empty folder"),
        (["npu", "--output", "notes.txt"], "not an empty folder"),
    ],
)
def test_a_bad_request_writes_nothing(tenon, tmp_path, arguments, cause):
    (tmp_path / "notes.txt").write_text("mine")
    assert_fails(tenon("new-plugin", *arguments, cwd=tmp_path), cause)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
