"""A model with its inputs and flags, measured through the tenon command."""

import json
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from peers.command import Tenon, sample_input
from peers.runtimes import Floats

ROUND_MS = 250


@dataclass(frozen=True)
class Workload:
    tenon: Tenon
    name: str
    arguments: tuple[object, ...]

    def using(self, *flags: object) -> "Workload":
        return replace(self, arguments=(*self.arguments, *flags))

    def with_heft(self, costs: Path) -> "Workload":
        """Profiles the workload into `costs`, and returns it with heft scheduling."""
        costs.unlink(missing_ok=True)
        self._report("profile", "--output", costs)
        return self.using("--scheduler", "heft", "--costs", costs)

    def first_output(self) -> Floats:
        with tempfile.TemporaryDirectory() as folder:
            self._report("run", "--output-dir", folder)
            return np.asarray(np.load(Path(folder, "output_0.npy")))

    def placement(self) -> list[tuple[str, str]]:
        """Each node's name and backend."""
        return [(node["name"], node["backend"]) for node in self._report("explain")["nodes"]]

    def describe_placement(self) -> str:
        plan = self._report("explain")
        nodes = Counter(node["backend"] for node in plan["nodes"])
        copied = sum(transfer["bytes"] for transfer in plan["transfers"])
        counts = ", ".join(f"{count} on {backend}" for backend, count in sorted(nodes.items()))
        return f"{counts}; {len(plan['transfers'])} copies of {copied / 1e6:.1f} MB in all"

    def memory(self) -> dict[str, Any]:
        return dict(self._report("explain")["memory"])

    def median_ms(self, runs: int) -> float:
        return float(self._report("bench", "--runs", runs)["median_ms"])

    def runs_per_round(self) -> int:
        return min(max(round(ROUND_MS / self.median_ms(3)), 3), 20_000)

    def _report(self, action: str, *flags: object) -> Any:
        return self.tenon.report(action, *self.arguments, *flags)


def of_model(tenon: Tenon, model: Path) -> Workload:
    """Uses the sample input beside the model, or else lets the command generate inputs."""
    workload = Workload(tenon, model.name, (model,))
    sample = sample_input(model)
    return workload.using("--input", sample) if sample.is_file() else workload


def of_case(tenon: Tenon, folder: Path) -> Workload:
    """A streaming case is reduced to one step, on inputs that the command generates."""
    case = json.loads((folder / "case.json").read_text())
    flags = [flag for flag in case.get("flags", []) if flag != "--stream"]
    workload = Workload(tenon, folder.name, (folder / case["model"], *flags))
    if "--stream" in case.get("flags", []):
        return workload
    for index in range(len(case["inputs"])):
        workload = workload.using("--input", folder / f"input_{index}.npy")
    return workload


def find_workloads(tenon: Tenon, path: Path) -> list[Workload]:
    """Returns the workload of a model file, or one for each case.json below a folder."""
    if path.is_file():
        return [of_model(tenon, path)]
    return [of_case(tenon, file.parent) for file in sorted(path.rglob("case.json"))]
