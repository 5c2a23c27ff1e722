"""One side of the benchmark, in a process of its own that waits between its turns."""

import ctypes
import multiprocessing
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from peers.library import Runtime
from training.subject import Subject

WARM_UP_STEPS = 2
TURN_SECONDS = 0.25  # Or one step, if that is longer.
PAUSE_SECONDS = 0.05  # For the last side's idle threads to stop spinning.

Step = Callable[..., float]
# Loads a side's code, and gives what then loads the model. Memory is idle between the two.
Side = Callable[[Subject, int], Callable[[], Step]]


def tenon_side(library: Path, subject: Subject, threads: int) -> Callable[[], Step]:
    ctypes.CDLL(str(library))
    return lambda: subject.trainer(Runtime(library, threads)).step


def torch_side(channels_last: bool, subject: Subject, threads: int) -> Callable[[], Step]:
    import torch

    from training.pytorch import TorchTrainer

    torch.set_num_threads(threads)
    return lambda: TorchTrainer(subject, channels_last=channels_last, fused=True).step


def status_bytes(key: str) -> int:
    (kilobytes,) = re.findall(rf"{key}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return 1024 * int(kilobytes)


class Worker:
    """The state of a contender's process."""

    step: Callable[[], float]
    idle_bytes: int

    @classmethod
    def start(cls, side: Side, subject: Subject, threads: int) -> list[float]:
        load = side(subject, threads)
        batch = subject.samples(0, subject.batch_size)
        Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
        cls.idle_bytes = status_bytes("VmRSS")
        cls.step = partial(load(), *batch)
        return [cls.step() for _ in range(WARM_UP_STEPS)]

    @classmethod
    def median_ms(cls) -> float:
        time.sleep(PAUSE_SECONDS)
        seconds: list[float] = []
        while sum(seconds) < TURN_SECONDS:
            start = time.perf_counter()
            cls.step()
            seconds.append(time.perf_counter() - start)
        return 1000 * statistics.median(seconds)

    @classmethod
    def peak_bytes(cls) -> int:
        return status_bytes("VmHWM") - cls.idle_bytes


class Contender(ProcessPoolExecutor):
    def __init__(self, side: Side, subject: Subject, threads: int) -> None:
        super().__init__(1, multiprocessing.get_context("spawn"))
        self._start = self.submit(Worker.start, side, subject, threads)

    def first_losses(self) -> list[float]:
        """Waits until the side is warm."""
        return self._start.result()

    def median_ms(self) -> float:
        """Takes a turn."""
        return self.submit(Worker.median_ms).result()

    def peak_bytes(self) -> int:
        """Of resident memory, above the idle process."""
        return self.submit(Worker.peak_bytes).result()
