"""What is trained: an exported model with its samples, and an optimiser."""

import argparse
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from peers.package import use_build
from peers.runtimes import Array

if TYPE_CHECKING:
    import tenon


@dataclass(frozen=True)
class Optimizer:
    """An optimiser's name and settings, as tenon.Trainer takes them."""

    name: str
    settings: dict[str, float]


@dataclass
class TrainingCase:
    stem: Path  # The path, without suffix, of the files that models.training_models wrote.
    batch_size: int
    optimizer: Optimizer

    @cached_property
    def _samples(self) -> dict[str, Array]:
        return dict(np.load(self.stem.with_suffix(".npz")))

    def samples(self, start: int, count: int) -> tuple[Array, Array]:
        """Returns inputs and their classes, wrapping around at the end of the data."""
        inputs, classes = self._samples["inputs"], self._samples["classes"]
        rows = np.arange(start, start + count) % len(inputs)
        return inputs[rows], classes[rows]

    def trainer(self, threads: int) -> "tenon.Trainer":
        import tenon

        return tenon.Trainer(
            self.stem.with_suffix(".onnx"),
            optimizer=self.optimizer.name,
            optimizer_settings=self.optimizer.settings,
            threads=threads,
        )


def add_folder_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--build-dir",
        type=use_build,
        required=True,
        metavar="DIR",
        help="use this built Meson folder, in place of building build/release",
    )
    parser.add_argument("--model-dir", type=Path, required=True, help=argparse.SUPPRESS)
