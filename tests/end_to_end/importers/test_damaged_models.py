"""A damaged model either runs or is rejected with a message. It never crashes the process."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from outcomes import refusal

# The middle of each file is weights. The graph is within this many bytes of the start or end.
MARGIN = 4000


@pytest.fixture(params=["model.onnx", "model.tflite"])
def original(request, repository):
    return repository / "sdk/examples/fashion-mnist" / request.param


def test_a_truncated_model_is_reported_as_truncated(tenon, original):
    contents = original.read_bytes()
    size = len(contents)
    # A file under 8 bytes has no magic number, and the last 3 bytes may be only padding.
    lengths = [*range(8, 40), *range(40, size, size // 60), *range(size - 40, size - 3)]
    path = tenon.folder / original.name
    for length in lengths:
        path.write_bytes(contents[:length])
        assert "truncated" in refusal(tenon, path), length


def test_corrupt_bytes_end_in_a_result_or_a_refusal(tenon, original):
    def status(seed):
        random = np.random.default_rng(seed)
        contents = bytearray(original.read_bytes())
        for place in random.integers(-MARGIN, MARGIN, 3):
            contents[place] = random.choice([0, 1, 127, 128, 255, random.integers(256)])
        path = tenon.folder / f"{seed}-{original.name}"
        path.write_bytes(contents)
        return tenon("bench", path, "--runs", 1, "--threads", 1).returncode

    with ThreadPoolExecutor(2) as pool:
        statuses = dict(enumerate(pool.map(status, range(200))))
    assert {seed: code for seed, code in statuses.items() if code not in (0, 2)} == {}
    assert set(statuses.values()) == {0, 2}
