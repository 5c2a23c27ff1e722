"""How far two runtimes' answers may be apart."""

import numpy as np

from peers.runtimes import Floats

RELATIVE_TOLERANCE = 1e-4  # Relative to the largest expected output.


def largest_difference(found: Floats, expected: Floats) -> float:
    """Returns infinity for a wrong shape or a non-finite value, so that any check fails."""
    if found.shape != expected.shape or not np.isfinite(found).all():
        return float("inf")
    return float(np.abs(found - expected).max())
