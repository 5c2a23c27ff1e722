"""Checks and times the sweep's cases, and prints them worst first."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from inference.runners import Tenon
from peers.agreement import RELATIVE_TOLERANCE
from peers.console import print_heading, print_row
from peers.runtimes import Array, peer_for
from peers.timing import alternate, speedups
from sweep import elementwise, indexing, layers, movement, reductions, sampling, sequences
from sweep.case import QUANTIZED, Case
from sweep.onnx_model import write_onnx
from sweep.tflite_model import write_tflite

FAMILIES = [elementwise, reductions, movement, indexing, sampling, sequences, layers]
ROUND_SECONDS = 1e-3
SHORT_SECONDS = 20e-6  # Below this, the call's own cost hides the kernel's.
SLOW = 0.8


@dataclass(frozen=True)
class Timing:
    name: str
    backends: str
    seconds: float
    peer_seconds: float
    speed: float
    is_right: bool


def agrees(case: Case, found: Array, expected: Array) -> bool:
    """The peers' quantised and float16 kernels round at other places than tenon's."""
    if found.shape != expected.shape or found.dtype != expected.dtype:
        return False
    if expected.dtype.kind == "f":
        largest = float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
        allowed = largest * (1e-2 if case.dtype == "float16" else RELATIVE_TOLERANCE)
    elif (case.result or case.dtype) in QUANTIZED:
        allowed = {1: 2, 2: 128}.get(expected.itemsize, 0)
    else:
        return np.array_equal(found, expected)
    return np.allclose(found.astype(float), expected.astype(float), 0, allowed, equal_nan=True)


def seconds_per_call(run: Callable[[], object]) -> float:
    """The fastest of a round's calls, of which the first warms the caches."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < ROUND_SECONDS:
        start = perf_counter()
        run()
        times.append(perf_counter() - start)
    return min(times)


def measure(case: Case, folder: Path, threads: int, rounds: int) -> Timing:
    model = folder / f"model{case.suffix}"
    inputs = (write_onnx if case.suffix == ".onnx" else write_tflite)(case, model)
    ours, peer = Tenon(model, threads), peer_for(model)(model, threads)
    found = ours.run(*inputs)
    is_right = agrees(case, found, peer.run(*inputs))
    if not is_right:  # An optimised kernel of the peer may approximate or saturate.
        is_right = agrees(case, found, peer_for(model)(model, 1, plain=True).run(*inputs))
    timers = [partial(seconds_per_call, runner.invoke) for runner in (ours, peer)]
    times, peer_times = alternate(timers, rounds)
    backends = ", ".join(sorted(ours.backend_times(ours.invoke, runs=1)))
    speed = median(speedups(times, peer_times))
    return Timing(case.name, backends, median(times), median(peer_times), speed, is_right)


def print_timings(title: str, timings: list[Timing]) -> None:
    if not timings:
        return
    print_heading("Speed", "tenon (us)", "Peer (us)", "Backend", title)
    for each in sorted(timings, key=lambda timing: timing.speed):
        times = (f"{seconds * 1e6:.0f}" for seconds in (each.seconds, each.peer_seconds))
        print_row(f"{each.speed:.2f}x", *times, each.backends, each.name)
    slow = sum(each.speed < SLOW for each in timings)
    mean = geometric_mean(each.speed for each in timings)
    print(f"\n{slow} of {len(timings)} are under {SLOW}x. Geometric mean: {mean:.2f}x")


def report_sweep(patterns: Sequence[str], threads: int, rounds: int) -> bool:
    """Takes the cases whose family or name matches a pattern. Returns whether all were right."""
    import tenon

    timings, failures = [], []
    for family in FAMILIES:
        for case in family.cases():
            text = f"{family.__name__.removeprefix('sweep.')} {case.name}"
            if patterns and not any(re.search(pattern, text) for pattern in patterns):
                continue
            try:
                with TemporaryDirectory() as folder:
                    timings.append(measure(case, Path(folder), threads, rounds))
            except tenon.Error as error:
                failures.append(f"{case.name}: {error}")
            except Exception as error:  # The peers' errors have no common base class.
                print(f"The peer cannot run {case.name}: {error}", file=sys.stderr)
    failures += [f"{each.name}: the answers differ" for each in timings if not each.is_right]
    long = [each for each in timings if each.seconds >= SHORT_SECONDS]
    print_timings(f"Case, on {threads} thread(s)", long)
    print_timings("Case under 20 us", [each for each in timings if each.seconds < SHORT_SECONDS])
    if not timings and not failures:
        failures.append(f"no case matches {' or '.join(patterns)}")
    for failure in failures:
        print(f"FAILED: {failure}")
    return not failures
