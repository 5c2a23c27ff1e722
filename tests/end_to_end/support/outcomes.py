"""What the importers' tests require of the command's answers."""

import numpy as np


def assert_same(got, want):
    """Allows floats the rounding of a short sum in another order, and others nothing."""
    assert len(got) == len(want)
    for ours, theirs in zip(got, want, strict=True):
        if theirs.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-5, strict=True)
        else:
            np.testing.assert_array_equal(ours, theirs, strict=True)


def refusal(tenon, model):
    """The message with which the command refuses a model, on one line."""
    done = tenon("explain", model)
    assert done.returncode == 2, done.stdout + done.stderr
    assert model.name in done.stderr
    return " ".join(done.stderr.split())
