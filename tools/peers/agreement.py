"""Decides whether tenon gives a peer's answers, and does so on its tuned backend."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from peers.runtimes import Floats, peer_for
from peers.tenon import Tenon, sample_input

RELATIVE_TOLERANCE = 1e-4  # Of the largest logit.
SPREAD_TOLERANCE = 4  # Times the difference between the peer's optimised and plain paths.


@dataclass(frozen=True)
class Agreement:
    difference: float  # The largest in any logit, at any thread count.
    allowed: float
    convolutions: int
    convolutions_on_cpu: int

    @property
    def holds(self) -> bool:
        return self.difference < self.allowed and 0 < self.convolutions_on_cpu == self.convolutions


def largest_difference(found: Floats, expected: Floats) -> float:
    """Infinite when the two cannot be compared, so that no such answer passes."""
    if found.shape != expected.shape or not np.isfinite(found).all():
        return float("inf")
    return float(np.abs(found - expected).max())


def measure_agreement(tenon: Tenon, model: Path, thread_counts: list[int]) -> Agreement:
    image = np.load(sample_input(model))
    peer = peer_for(model)
    expected = peer(model, threads=1).run(image)
    spread = float(np.abs(peer(model, threads=1, plain=True).run(image) - expected).max())
    backends = tenon.convolution_backends(model)
    return Agreement(
        difference=max(largest_difference(tenon.run(model, n), expected) for n in thread_counts),
        allowed=max(RELATIVE_TOLERANCE * float(np.abs(expected).max()), SPREAD_TOLERANCE * spread),
        convolutions=len(backends),
        convolutions_on_cpu=backends.count("cpu"),
    )
