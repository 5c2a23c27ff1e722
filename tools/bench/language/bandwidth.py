"""Measures how fast the processor reads memory, which bounds decoding."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

BYTES = 1 << 29  # Far more than any cache.
COLUMNS = 1 << 12
Matrix = NDArray[np.float32]


def bytes_per_second(threads: int) -> float:
    """The best of several passes by two loops, which read one row and several rows at a time."""
    shape = BYTES // threads // COLUMNS // 4, COLUMNS
    parts = [np.ones(shape, np.float32) for _ in range(threads)]
    readers: list[Callable[[Matrix], object]] = [np.max, lambda part: part @ part[0]]
    seconds = []
    with ThreadPoolExecutor(threads) as pool:
        for read in readers * 5:
            began = time.perf_counter()
            list(pool.map(read, parts))
            seconds.append(time.perf_counter() - began)
    return sum(part.nbytes for part in parts) / min(seconds)
