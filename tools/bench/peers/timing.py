"""Times tenon and a peer in short alternating measurements, so that a machine's drift affects both."""

from collections.abc import Callable, Sequence


def alternate(measurements: Sequence[Callable[[], float]], rounds: int) -> list[list[float]]:
    """Gives each turn's result in each round. Every round starts with the next turn."""
    results: list[list[float]] = [[] for _ in measurements]
    for first in range(rounds):
        for offset in range(len(measurements)):
            index = (first + offset) % len(measurements)
            results[index].append(measurements[index]())
    return results
