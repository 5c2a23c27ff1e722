"""Writes a model's inputs beside it, as a folder that tools/benchmark can time."""

import argparse
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from peers.runtimes import Array

# Writes one model into a folder, and returns its inputs.
Writer = Callable[[Path], Sequence[Array]]


def noise(*shape: int) -> Array:
    return np.random.default_rng(0).random(shape, np.float32)


def write_cases(writers: Mapping[str, Writer]) -> None:
    """Makes a folder for each writer, inside the one that the command line names."""
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parent: Path = parser.parse_args().folder
    for name, write in writers.items():
        folder = parent / name
        folder.mkdir()
        inputs = write(folder)
        (model,) = [path for path in folder.iterdir() if path.suffix in {".onnx", ".tflite"}]
        for index, array in enumerate(inputs):
            np.save(folder / f"input_{index}.npy", array)
        listing = {"model": model.name, "inputs": [f"input_{i}" for i in range(len(inputs))]}
        (folder / "case.json").write_text(json.dumps(listing))
