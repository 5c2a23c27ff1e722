"""These tests need the wheel to be installed; tools/test does that."""

from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def repository():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def example(repository):
    return repository / "sdk/examples/fashion-mnist"


@pytest.fixture
def pictures():
    return np.random.default_rng(0).random((6, 1, 28, 28), np.float32)
