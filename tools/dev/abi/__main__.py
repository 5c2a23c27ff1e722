"""Checks that the headers and libraries are still compatible with each frozen ABI."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[3]
FROZEN = ROOT / "tests/abi"
LIBRARIES = ["libtenon", "libtenon-train"]
WITHOUT_PATHS = ["--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-architecture"]


def probe_source(include: Path) -> str:
    """C source with a variable for each type, function and constant, so that abidw sees them."""
    headers = sorted(include.glob("tenon/*.h"))
    text = re.sub(r"//.*", "", "".join(header.read_text() for header in headers))
    lines = [f"#include <tenon/{header.name}>" for header in headers]
    types = re.findall(r"(?:^\} |^typedef \w+ |^struct )(tenon_\w+)(?:;| \{)", text, re.MULTILINE)
    lines += [f"{name}* type_{name};" for name in sorted(set(types))]
    functions = re.findall(r"^TENON_EXPORT[^(]*?(\w+)\(", text, re.MULTILINE)
    lines += [f"__typeof__({name})* function_{name};" for name in functions]
    # Each constant is encoded as an array length. Adding 2 keeps a value of -1 valid.
    constants = re.findall(r"(TENON_\w+) = ", text)
    lines += [f"char constant_{name}[{name} + 2];" for name in constants]
    return "\n".join(lines)


def describe(library: Path, description: Path) -> Path:
    subprocess.run(["abidw", *WITHOUT_PATHS, "--out-file", description, library], check=True)
    return description


def describe_headers(include: Path, folder: Path) -> Path:
    (folder / "probe.c").write_text(probe_source(include))
    flags = ["-g", "-shared", "-fPIC", "-I", str(include.resolve())]
    subprocess.run(["gcc", *flags, "probe.c", "-o", "probe.so"], cwd=folder, check=True)
    return describe(folder / "probe.so", folder / "headers.xml")


def describe_symbols(library: Path, folder: Path) -> Path:
    stripped = folder / library.name
    subprocess.run(["strip", library, "-o", stripped], check=True)
    return describe(stripped, folder / f"{library.name.partition('.')[0]}.xml")


def drop_appended_fields(description: Path, baseline: Path) -> None:
    """Truncates each struct to its old size. A new field in old tail padding stays, and fails."""
    old_sizes = {
        struct.attrib["name"]: int(struct.attrib["size-in-bits"])
        for struct in ElementTree.parse(baseline).iterfind(".//class-decl[@size-in-bits]")
    }
    tree = ElementTree.parse(description)
    for struct in tree.iterfind(".//class-decl[@size-in-bits]"):
        size = old_sizes.get(struct.attrib["name"])
        if size is None or int(struct.attrib["size-in-bits"]) <= size:
            continue
        struct.set("size-in-bits", str(size))
        for field in struct.findall("data-member"):
            if int(field.attrib["layout-offset-in-bits"]) >= size:
                struct.remove(field)
    # abidiff recognises its XML format only with single-quoted attributes.
    text = ElementTree.tostring(tree.getroot(), encoding="unicode")
    description.write_text(re.sub(r'="([^"]*)"', r"='\1'", text))


def describe_all(include: Path, library_folder: Path | None, folder: Path) -> list[Path]:
    libraries = [library_folder / f"{name}.so.1" for name in LIBRARIES] if library_folder else []
    return [describe_headers(include, folder), *(describe_symbols(it, folder) for it in libraries)]


def still_holds(frozen: Path, descriptions: list[Path]) -> bool:
    holds = True
    for description in descriptions:
        baseline = frozen / description.name
        trimmed = Path(shutil.copy(description, description.with_suffix(".trimmed")))
        drop_appended_fields(trimmed, baseline)
        flags = ["--no-added-syms", "--harmless", "--no-default-suppression"]
        holds &= subprocess.run(["abidiff", *flags, baseline, trimmed], check=False).returncode == 0
    print(f"ABI {frozen.name}: {'kept' if holds else 'BROKEN'}")
    return holds


def freeze(frozen: Path, include: Path, descriptions: list[Path]) -> None:
    if (frozen / "include").exists():
        sys.exit(f"error: {frozen} is frozen already, and is never edited")
    shutil.copytree(include, frozen / "include")
    for description in descriptions:
        shutil.copy(description, frozen)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/check-abi", description=__doc__)
    parser.add_argument("--include", type=Path, default=ROOT / "sdk/include", help="the headers")
    parser.add_argument("--lib", type=Path, help="an installed library folder, to check symbols")
    parser.add_argument("--freeze", metavar="VERSION", help="save the current ABI under this name")
    arguments = parser.parse_args()
    if arguments.freeze and not arguments.lib:
        parser.error("--freeze needs --lib")
    with tempfile.TemporaryDirectory() as scratch:
        descriptions = describe_all(arguments.include, arguments.lib, Path(scratch))
        if arguments.freeze:
            freeze(FROZEN / arguments.freeze, arguments.include, descriptions)
        results = [still_holds(frozen, descriptions) for frozen in sorted(FROZEN.iterdir())]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
