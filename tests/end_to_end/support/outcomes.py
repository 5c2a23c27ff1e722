"""Assertions on the command's outputs and error messages."""

import numpy as np


def assert_same(got, want):
    """Floats may differ by the rounding error of a short sum. Other types must be equal."""
    assert len(got) == len(want)
    for ours, theirs in zip(got, want, strict=True):
        if theirs.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-5, strict=True)
        else:
            np.testing.assert_array_equal(ours, theirs, strict=True)


def refusal(tenon, model):
    """Checks that `tenon explain` rejects a model, and returns the message as one line."""
    done = tenon("explain", model)
    assert done.returncode == 2, done.stdout + done.stderr
    assert model.name in done.stderr
    return " ".join(done.stderr.split())
