"""Remembers which translation units were clean, by content, so that every clone shares it."""

import functools
import hashlib
from pathlib import Path

from tidy.units import ROOT, Unit


@functools.cache
def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


class CleanUnits:
    """Findings are never stored, so they are always shown afresh."""

    def __init__(self, folder: Path, build: Path, tool: str) -> None:
        """`tool` is any text that changes when clang-tidy or its arguments do."""
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._build = build
        self._tool = tool

    def __contains__(self, unit: Unit) -> bool:
        return bool(unit.inputs) and self._entry(unit).exists()

    def add(self, unit: Unit) -> None:
        # A file saved while clang-tidy ran leaves it unknown which version was clean.
        if unit.inputs and all(_digest(path) == _digest.__wrapped__(path) for path in unit.inputs):
            self._entry(unit).touch()

    def _portable(self, text: str) -> str:
        return text.replace(str(self._build), "<build>").replace(str(ROOT), "<root>")

    def _entry(self, unit: Unit) -> Path:
        inputs = unit.inputs | {ROOT / ".clang-tidy"}
        files = [self._portable(f"{path} {_digest(path)}") for path in inputs]
        command = self._portable(" ".join([*map(str, unit.sources), *unit.flags]))
        key = "\n".join([self._tool, command, *sorted(files)])
        return self._folder / hashlib.sha256(key.encode()).hexdigest()
