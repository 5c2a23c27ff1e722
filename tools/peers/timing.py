"""Times tenon and a peer in short alternating turns, so that a machine's drift affects both."""

import subprocess
import sys
from dataclasses import dataclass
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


def time_rounds(tenon: Tenon, model: Path, threads: int, rounds: int, runs: int) -> list[Round]:
    results = []
    for index in range(rounds):
        if index % 2 == 0:
            tenon_ms = tenon.median_ms(model, threads, runs)
            peer_ms = peer_median_ms(model, threads, runs)
        else:
            peer_ms = peer_median_ms(model, threads, runs)
            tenon_ms = tenon.median_ms(model, threads, runs)
        results.append(Round(tenon_ms, peer_ms))
    return results
