"""Times tenon and a peer in short alternating turns, so that a machine's drift affects both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Round:
    tenon_ms: float
    peer_ms: float

    @property
    def speed(self) -> float:
        """Above 1 when tenon is the faster."""
        return self.peer_ms / self.tenon_ms


def alternate(turns: Sequence[Callable[[], float]], rounds: int) -> list[list[float]]:
    """Gives each turn's result in each round. Every round starts with the next turn."""
    results: list[list[float]] = [[] for _ in turns]
    for first in range(rounds):
        for offset in range(len(turns)):
            index = (first + offset) % len(turns)
            results[index].append(turns[index]())
    return results
