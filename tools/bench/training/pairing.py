"""Pairs tenon's parameters with PyTorch's by their values, since exporters rename and transpose."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from peers.runtimes import Array, Arrays


class PairingError(Exception):
    """The two sides do not train the same parameters."""


@dataclass(frozen=True)
class Twin:
    """A parameter of tenon, which is one of PyTorch with its axes reordered and then reshaped."""

    name: str
    shape: tuple[int, ...]
    torch_shape: tuple[int, ...]
    axes: tuple[int, ...]

    def from_torch(self, array: Array) -> Array:
        return array.transpose(self.axes).reshape(self.shape)

    def to_torch(self, array: Array) -> Array:
        reordered = array.reshape([self.torch_shape[axis] for axis in self.axes])
        return reordered.transpose(np.argsort(self.axes))


def find_twin(wanted: Array, candidates: Arrays) -> Twin | None:
    for name, array in candidates.items():
        if array.size == wanted.size and array.flat[0] == wanted.flat[0]:
            for axes in permutations(range(wanted.ndim)):
                twin = Twin(name, array.shape, wanted.shape, axes)
                if np.array_equal(twin.from_torch(wanted), array):
                    return twin
    return None


class Pairing:
    def __init__(self, tenon: Arrays, torch: Arrays) -> None:
        unpaired = dict(tenon)
        self._twins: dict[str, Twin] = {}
        for name, array in torch.items():
            if twin := find_twin(array, unpaired):
                self._twins[name] = twin
                del unpaired[twin.name]
        missing = [name for name in torch if name not in self._twins]
        if missing or unpaired:
            raise PairingError(f"only PyTorch trains {missing}, and only tenon {list(unpaired)}")

    def from_torch(self, arrays: Arrays) -> dict[str, Array]:
        return {twin.name: twin.from_torch(arrays[name]) for name, twin in self._twins.items()}

    def to_torch(self, arrays: Arrays) -> dict[str, Array]:
        return {name: twin.to_torch(arrays[twin.name]) for name, twin in self._twins.items()}
