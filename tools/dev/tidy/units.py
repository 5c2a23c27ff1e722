"""Finds the project's translation units, their flags, and the files that each one reads."""

import json
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


@dataclass(frozen=True)
class Unit:
    sources: tuple[Path, ...]  # Several, if they are checked together as the unity build has them.
    flags: tuple[str, ...]
    inputs: frozenset[Path]  # The sources and all they include. Empty if one does not preprocess.


def _is_written_here(path: Path, build: Path) -> bool:
    return path.is_relative_to(ROOT) and not path.is_relative_to(build)


def _parsing_flags(command: str, build: Path) -> Iterator[str]:
    """Keeps the flags that decide what the source means. Warnings are left to the compiler."""
    words = iter(shlex.split(command))
    for word in words:
        if word.startswith("-I"):
            folder = (build / word.removeprefix("-I")).resolve()
            # Findings in generated and third-party headers are not ours to fix.
            yield f"-I{folder}" if _is_written_here(folder, build) else f"-isystem{folder}"
        elif word in ("-include", "-isystem"):
            yield from (word, next(words))
        elif word.startswith(("-D", "-U", "-O", "-m", "-std=", "-isystem", "-pthread")):
            yield word


def _scan_inputs(flags: dict[Path, tuple[str, ...]], build: Path) -> dict[Path, frozenset[Path]]:
    commands = [
        {
            "directory": str(build),
            "file": str(source),
            "arguments": ["/usr/bin/clang-22", *source_flags, "-c", str(source)],
        }
        for source, source_flags in flags.items()
    ]
    with tempfile.NamedTemporaryFile("w") as database:
        json.dump(commands, database)
        database.flush()
        # A unit that fails is left out of the answer; clang-tidy will say what is wrong with it.
        scan = subprocess.run(
            [
                "clang-scan-deps-22",
                "-format=experimental-full",
                "-compilation-database",
                database.name,
            ],
            capture_output=True,
            check=False,
        )
    return {
        Path(command["input-file"]): frozenset(
            Path(name).resolve() for name in command["file-deps"]
        )
        for unit in json.loads(scan.stdout)["translation-units"]
        for command in unit["commands"]
    }


def _sources_of(file: Path, build: Path) -> list[Path]:
    """The file itself or, for one that Meson generated for a unity build, those it includes."""
    sources = [file]
    if re.search(r"-unity\d+$", file.stem) and file.is_relative_to(build):
        names = re.findall(r"#include ?<(.*)>", file.read_text())
        sources = [(build / name).resolve() for name in names]
    return [source for source in sources if _is_written_here(source, build) and source.exists()]


def load_groups(build: Path) -> list[list[Unit]]:
    """One unit for each source, grouped as the build compiles them.

    A source that several targets compile appears once, with the first target's flags.
    """
    flags: dict[Path, tuple[str, ...]] = {}
    groups = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        sources = _sources_of((build / entry["file"]).resolve(), build)
        groups.append([source for source in sources if source not in flags])
        flags |= dict.fromkeys(groups[-1], tuple(_parsing_flags(entry["command"], build)))
    inputs = _scan_inputs(flags, build)
    return [
        [Unit((source,), flags[source], inputs.get(source, frozenset())) for source in group]
        for group in groups
        if group
    ]


def select_units(units: list[Unit], files: set[Path]) -> tuple[list[Unit], list[Path]]:
    """Returns units that between them read all the files, and the files that no unit reads."""
    chosen = [unit for unit in units if files.issuperset(unit.sources)]
    unread = []
    for file in sorted(files - {source for unit in chosen for source in unit.sources}):
        if any(file in unit.inputs for unit in chosen):
            continue
        if readers := [unit for unit in units if file in unit.inputs]:
            chosen.append(min(readers, key=lambda unit: len(unit.inputs)))
        else:
            unread.append(file)
    return chosen, unread


def merge_groups(chosen: list[Unit], groups: list[list[Unit]]) -> list[Unit]:
    """Makes one unit of each group that is chosen whole, so that its headers are parsed once."""
    left = set(chosen)
    merged = []
    for group in groups:
        if left.issuperset(group) and all(unit.inputs for unit in group):
            left.difference_update(group)
            sources = tuple(unit.sources[0] for unit in group)
            inputs = frozenset(path for unit in group for path in unit.inputs)
            merged.append(Unit(sources, group[0].flags, inputs))
    return [*merged, *left]
