"""Finds the project's translation units, their flags, and the files that each one reads."""

import json
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: tuple[str, ...]
    inputs: frozenset[Path]  # The source and all it includes. Empty if it does not preprocess.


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


def load_units(build: Path) -> list[Unit]:
    """A source that several targets compile appears once, with the first target's flags."""
    flags: dict[Path, tuple[str, ...]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = (build / entry["file"]).resolve()
        if _is_written_here(source, build) and source.exists():
            flags.setdefault(source, tuple(_parsing_flags(entry["command"], build)))
    inputs = _scan_inputs(flags, build)
    return [Unit(source, flags[source], inputs.get(source, frozenset())) for source in flags]


def select_units(units: list[Unit], files: set[Path]) -> tuple[list[Unit], list[Path]]:
    """Returns units that between them read all the files, and the files that no unit reads."""
    chosen = [unit for unit in units if unit.source in files]
    unread = []
    for file in sorted(files - {unit.source for unit in chosen}):
        if any(file in unit.inputs for unit in chosen):
            continue
        if readers := [unit for unit in units if file in unit.inputs]:
            chosen.append(min(readers, key=lambda unit: len(unit.inputs)))
        else:
            unread.append(file)
    return chosen, unread
