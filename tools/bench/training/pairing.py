"""Pairs tenon's parameters with PyTorch's by their values, since exporters rename and transpose."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from peers.runtimes import Array, Arrays


class PairingError(Exception):
    """tenon and PyTorch do not train the same parameters."""


@dataclass(frozen=True)
class Match:
    """A tenon parameter that equals a PyTorch parameter transposed by `axes` and then reshaped."""

    name: str
    shape: tuple[int, ...]
    torch_shape: tuple[int, ...]
    axes: tuple[int, ...]

    def from_torch(self, array: Array) -> Array:
        return array.transpose(self.axes).reshape(self.shape)

    def to_torch(self, array: Array) -> Array:
        reordered = array.reshape([self.torch_shape[axis] for axis in self.axes])
        return reordered.transpose(np.argsort(self.axes))


def find_match(wanted: Array, candidates: Arrays) -> Match | None:
    for name, array in candidates.items():
        if array.size == wanted.size and array.flat[0] == wanted.flat[0]:
            for axes in permutations(range(wanted.ndim)):
                match = Match(name, array.shape, wanted.shape, axes)
                if np.array_equal(match.from_torch(wanted), array):
                    return match
    return None


class Pairing:
    def __init__(self, tenon: Arrays, torch: Arrays) -> None:
        unpaired = dict(tenon)
        self._matches: dict[str, Match] = {}
        for name, array in torch.items():
            if match := find_match(array, unpaired):
                self._matches[name] = match
                del unpaired[match.name]
        missing = [name for name in torch if name not in self._matches]
        if missing or unpaired:
            raise PairingError(f"only PyTorch trains {missing}, and only tenon {list(unpaired)}")

    def from_torch(self, arrays: Arrays) -> dict[str, Array]:
        return {match.name: match.from_torch(arrays[name]) for name, match in self._matches.items()}

    def to_torch(self, arrays: Arrays) -> dict[str, Array]:
        return {name: match.to_torch(arrays[match.name]) for name, match in self._matches.items()}
