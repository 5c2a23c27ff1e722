"""What is trained: an exported model with its samples, and an optimiser."""

import argparse
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from peers.library import Array, Runtime
from peers.trainer import Trainer


@dataclass(frozen=True)
class Optimizer:
    """In tenon's terms."""

    name: str
    settings: dict[str, float]


@dataclass
class Subject:
    stem: Path  # Of the files from models.training_models.
    batch_size: int
    optimizer: Optimizer

    @cached_property
    def _samples(self) -> dict[str, Array]:
        return dict(np.load(self.stem.with_suffix(".npz")))

    def samples(self, start: int, count: int) -> tuple[Array, Array]:
        """Inputs and their classes. The first sample follows the last."""
        inputs, classes = self._samples["inputs"], self._samples["classes"]
        rows = np.arange(start, start + count) % len(inputs)
        return inputs[rows], classes[rows]

    def trainer(self, runtime: Runtime) -> Trainer:
        model = runtime.load(self.stem.with_suffix(".onnx"))
        return Trainer(model, self.optimizer.name, self.optimizer.settings)


def library_in(folder: str) -> Path:
    for library in Path(folder).glob("core/**/libtenon-train.so"):
        return library.absolute()
    raise argparse.ArgumentTypeError(f"libtenon-train.so has not been built in {folder}")


def add_folder_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--build-dir",
        dest="library",
        type=library_in,
        required=True,
        metavar="DIR",
        help="use this built Meson folder, in place of building build/release",
    )
    parser.add_argument("--model-dir", type=Path, required=True, help=argparse.SUPPRESS)
