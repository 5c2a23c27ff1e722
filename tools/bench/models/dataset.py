"""Reads Fashion-MNIST from Debian's package dataset-fashion-mnist."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

FOLDER = Path("/usr/share/datasets/fashion-mnist")
SIDE = 28
LABELS = (
    "T-shirt/top",
    "Trouser",
    "Pullover",
    "Dress",
    "Coat",
    "Sandal",
    "Shirt",
    "Sneaker",
    "Bag",
    "Ankle boot",
)


@dataclass(frozen=True)
class Split:
    pictures: NDArray[np.uint8]  # [samples, SIDE, SIDE], light on a black background.
    classes: NDArray[np.uint8]  # Indices into LABELS.

    def scaled(self) -> NDArray[np.float32]:
        """The pictures as [samples, 1, SIDE, SIDE], from 0 to 1."""
        return self.pictures[:, np.newaxis].astype(np.float32) / np.float32(255)


def _read_idx(name: str) -> NDArray[np.uint8]:
    data = gzip.decompress((FOLDER / name).read_bytes())
    rank = data[3]
    shape = np.frombuffer(data, ">u4", count=rank, offset=4)
    return np.frombuffer(data, np.uint8, offset=4 + 4 * rank).reshape(shape.tolist())


def load(split: Literal["train", "t10k"]) -> Split:
    return Split(
        _read_idx(f"{split}-images-idx3-ubyte.gz"), _read_idx(f"{split}-labels-idx1-ubyte.gz")
    )
