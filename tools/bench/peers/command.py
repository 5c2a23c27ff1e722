"""Drives the tenon command, on a model that has a sample input beside it."""

import json
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class CommandError(Exception):
    """The command failed. The message holds the command line and all that it printed."""


def sample_input(model: Path) -> Path:
    return model.with_name(f"{model.name}.input.npy")


@dataclass(frozen=True)
class Tenon:
    executable: Path

    def report(self, *arguments: object) -> Any:
        """Runs a command with --json and returns its report. Raises CommandError on failure."""
        command = [str(self.executable), *map(str, arguments), "--json"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            output = (result.stdout + result.stderr).rstrip()
            raise CommandError(f"{shlex.join(command)} ended with {result.returncode}:\n{output}")
        return json.loads(result.stdout)
