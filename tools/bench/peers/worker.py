"""Runs one runtime of a benchmark in its own process, which is idle between timing rounds."""

import multiprocessing
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

WARM_UP_CALLS = 2
ROUND_SECONDS = 0.2  # Or one call, if that is longer.
PAUSE_SECONDS = 0.05  # Lets the previous runtime's idle threads stop spinning.

Timed = Callable[[], object]
# Imports a runtime, and returns a function that loads the model and returns the function to time.
# The memory baseline is measured between the import and the load.
Setup = Callable[[], Callable[[], Timed]]


class Startup(NamedTuple):
    results: list[float]  # What the warm-up calls returned, if they return floats (losses).
    first_result_ms: float  # From opening the model file to the end of the first run.
    growth_bytes: int  # Resident memory above the baseline, after warming up.


def status_bytes(key: str) -> int:
    (kilobytes,) = re.findall(rf"{key}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return 1024 * int(kilobytes)


class WorkerState:
    """Global state and functions inside a worker process."""

    timed: Timed
    idle_bytes: int

    @classmethod
    def start(cls, setup: Setup) -> Startup:
        load = setup()
        Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
        cls.idle_bytes = status_bytes("VmRSS")
        began = time.perf_counter()
        cls.timed = load()
        results = [cls.timed()]
        first_result_ms = 1000 * (time.perf_counter() - began)
        results += [cls.timed() for _ in range(WARM_UP_CALLS - 1)]
        numbers = [result for result in results if isinstance(result, float)]
        return Startup(numbers, first_result_ms, status_bytes("VmRSS") - cls.idle_bytes)

    @classmethod
    def median_ms(cls) -> float:
        time.sleep(PAUSE_SECONDS)
        timed, clock = cls.timed, time.perf_counter
        seconds: list[float] = []
        end = clock() + ROUND_SECONDS
        while (start := clock()) < end:
            timed()
            seconds.append(clock() - start)
        return 1000 * statistics.median(seconds)

    @classmethod
    def peak_bytes(cls) -> int:
        return status_bytes("VmHWM") - cls.idle_bytes

    @classmethod
    def idle_ms(cls) -> float:
        cls.timed()
        before = time.process_time()
        time.sleep(1)
        return 1000 * (time.process_time() - before)


class WorkerProcess(ProcessPoolExecutor):
    """The constructor starts the process, loads the model and warms it up."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(1, multiprocessing.get_context("spawn"))
        self.startup = self.submit(WorkerState.start, setup).result()

    def median_ms(self) -> float:
        """Runs one timing round."""
        return self.submit(WorkerState.median_ms).result()

    def peak_bytes(self) -> int:
        """Peak resident memory above the baseline."""
        return self.submit(WorkerState.peak_bytes).result()

    def idle_ms(self) -> float:
        """The CPU time that the worker's threads use in the second after a run."""
        return self.submit(WorkerState.idle_ms).result()
