"""Prints a peer's median time in milliseconds, given MODEL THREADS RUNS.

It is a process of its own because the peers' idle threads spin, and would slow tenon's turn.
"""

import statistics
import sys
import timeit
from pathlib import Path

import numpy as np

from peers.runtimes import peer_for
from peers.tenon import sample_input

WARM_UP_RUNS = 5


def median_ms(model: Path, threads: int, runs: int) -> float:
    peer = peer_for(model)(model, threads)
    image = np.load(sample_input(model))
    seconds = timeit.repeat(lambda: peer.run(image), number=1, repeat=WARM_UP_RUNS + runs)
    return 1000 * statistics.median(seconds[WARM_UP_RUNS:])


if __name__ == "__main__":
    print(median_ms(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])))
