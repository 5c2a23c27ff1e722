"""How far two runtimes' answers may be apart."""

import numpy as np

from peers.runtimes import Floats

RELATIVE_TOLERANCE = 1e-4  # Of the largest logit.


def largest_difference(found: Floats, expected: Floats) -> float:
    """Infinite when the two cannot be compared, so that no such answer passes."""
    if found.shape != expected.shape or not np.isfinite(found).all():
        return float("inf")
    return float(np.abs(found - expected).max())
