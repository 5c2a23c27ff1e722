"""One timed generation: a new process loads a model, reads a prompt, and decodes greedily."""

import importlib
import multiprocessing
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from peers.command import Tenon
from peers.worker import status_bytes

T = TypeVar("T")


class Run(NamedTuple):
    """These are also the keys of `tenon generate --json`."""

    load_ms: float
    prefill_tokens_per_s: float
    decode_tokens_per_s: float
    peak_rss_bytes: float


def in_new_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def generate(command: Tenon, model: Path, prompt: Sequence[int], count: int, *flags: object) -> Any:
    """Returns the report of `tenon generate` on exactly `count` greedy tokens."""
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, np.array(prompt, np.int64))
        lengths = ["--prompt-ids", file.name, "--max-tokens", count, "--ignore-eos"]
        return command.report("generate", model, *lengths, *flags)


@dataclass(frozen=True)
class TenonRuntime:
    name: str
    model: Path
    command: Tenon
    cache_value_bytes: int = 2

    def run(self, threads: int, prompt: Sequence[int], count: int) -> Run:
        report = generate(self.command, self.model, prompt, count, "--threads", threads)
        return Run(*(report[key] for key in Run._fields))


@dataclass(frozen=True)
class PeerRuntime:
    name: str
    model: Path
    loader: str  # A class, by its full name, since only the new process may import it.
    cache_value_bytes: int = 2
    options: dict[str, bool] = field(default_factory=dict)

    def run(self, threads: int, prompt: Sequence[int], count: int) -> Run:
        return in_new_process(self._run, threads, prompt, count)

    def _run(self, threads: int, prompt: Sequence[int], count: int) -> Run:
        module, _, name = self.loader.rpartition(".")
        load = getattr(importlib.import_module(module), name)
        Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
        idle_bytes = status_bytes("VmRSS")
        began = time.perf_counter()
        peer = load(self.model, threads, len(prompt) + count, **self.options)
        loaded = time.perf_counter()
        peer.prefill(prompt)
        prefilled = time.perf_counter()
        for _ in range(count - 1):
            peer.decode()
        return Run(
            1000 * (loaded - began),
            len(prompt) / (prefilled - loaded),
            (count - 1) / (time.perf_counter() - prefilled),
            status_bytes("VmHWM") - idle_bytes,
        )
