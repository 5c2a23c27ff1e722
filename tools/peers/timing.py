"""Times tenon and a peer in short alternating turns, so that a machine's drift affects both."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from peers.tenon import Tenon


@dataclass(frozen=True)
class Round:
    tenon_ms: float
    peer_ms: float

    @property
    def speed(self) -> float:
        """Above 1 when tenon is the faster."""
        return self.peer_ms / self.tenon_ms


def peer_median_ms(model: Path, threads: int, runs: int) -> float:
    command = [sys.executable, "-m", "peers.peer_turn", str(model), str(threads), str(runs)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"error: the peer failed on {model}:\n{result.stderr}")
    return float(result.stdout)


def alternate(turns: Sequence[Callable[[], float]], rounds: int) -> list[list[float]]:
    """Gives each turn's result in each round. Every round starts with the next turn."""
    results: list[list[float]] = [[] for _ in turns]
    for first in range(rounds):
        for offset in range(len(turns)):
            index = (first + offset) % len(turns)
            results[index].append(turns[index]())
    return results


def time_rounds(tenon: Tenon, model: Path, threads: int, rounds: int, runs: int) -> list[Round]:
    turns = [partial(side, model, threads, runs) for side in (tenon.median_ms, peer_median_ms)]
    return list(map(Round, *alternate(turns, rounds)))
