"""Drives the tenon command, on a model that has a sample input beside it."""

import json
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from peers.runtimes import Floats


class TenonError(Exception):
    """The command failed. The message holds the command line and all that it printed."""


def sample_input(model: Path) -> Path:
    return model.with_name(f"{model.name}.input.npy")


@dataclass(frozen=True)
class Tenon:
    executable: Path

    def run(self, model: Path, threads: int) -> Floats:
        with tempfile.TemporaryDirectory() as folder:
            self._call("run", model, "--threads", str(threads), "--output-dir", folder)
            return np.asarray(np.load(Path(folder, "output_0.npy")))

    def convolution_backends(self, model: Path) -> list[str]:
        nodes = self._call("explain", model)["nodes"]
        return [node["backend"] for node in nodes if "Conv" in node["op"]]

    def median_ms(self, model: Path, threads: int, runs: int) -> float:
        report = self._call("bench", model, "--threads", str(threads), "--runs", str(runs))
        return float(report["median_ms"])

    def _call(self, action: str, model: Path, *flags: str) -> Any:
        return self.report(action, model, *flags, "--input", sample_input(model))

    def report(self, *arguments: object) -> Any:
        """The JSON of a command that must succeed."""
        command = [str(self.executable), *map(str, arguments), "--json"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            output = (result.stdout + result.stderr).rstrip()
            raise TenonError(f"{shlex.join(command)} ended with {result.returncode}:\n{output}")
        return json.loads(result.stdout)
