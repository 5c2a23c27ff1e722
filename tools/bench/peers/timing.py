"""Interleaves short measurements, so that changes in the machine's speed affect all alike."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def alternate(measurements: Sequence[Callable[[], T]], rounds: int) -> list[list[T]]:
    """Returns results[measurement][round]. The order of the measurements rotates every round."""
    results: list[list[T]] = [[] for _ in measurements]
    for first in range(rounds):
        for offset in range(len(measurements)):
            index = (first + offset) % len(measurements)
            results[index].append(measurements[index]())
    return results


def speedups(times: Iterable[float], baseline: Iterable[float]) -> list[float]:
    return [theirs / ours for ours, theirs in zip(times, baseline, strict=True)]
