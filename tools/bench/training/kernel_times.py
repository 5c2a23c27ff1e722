"""Reports where the time of a training step goes in tenon."""

from collections import defaultdict
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from peers.console import print_heading, print_row
from training.case import TrainingCase

if TYPE_CHECKING:
    import tenon

SLOWEST = 25


class Kernel(NamedTuple):
    ms: float
    operators: str
    backend: str
    name: str
    written_bytes: int


def time_kernels(case: TrainingCase, threads: int, steps: int) -> list[Kernel]:
    """Returns each kernel with its median time over the steps."""
    trainer = case.trainer(threads)
    batch = case.samples(0, case.batch_size)
    trainer.step(*batch)
    runs: list[list[Kernel]] = []

    def note(event: "tenon.Event") -> None:
        ms = (event.end_ns - event.start_ns) / 1e6
        runs[-1].append(Kernel(ms, event.detail, event.backend, event.name, event.written_bytes))

    trainer.observe(note)
    for _ in range(steps):
        runs.append([])
        trainer.step(*batch)
    return [same[0]._replace(ms=median(k.ms for k in same)) for same in zip(*runs, strict=True)]


def report_kernels(kernels: list[Kernel]) -> None:
    total = sum(kernel.ms for kernel in kernels)
    print(f"{len(kernels)} kernels take {total:.2f} ms")

    kinds: dict[tuple[str, str], list[float]] = defaultdict(list)
    for kernel in kernels:
        kinds[kernel.operators, kernel.backend].append(kernel.ms)
    print_heading("ms", "Share", "Kernels", "Operators", "Backend")
    for kind, times in sorted(kinds.items(), key=lambda item: -sum(item[1])):
        print_row(f"{sum(times):.3f}", f"{sum(times) / total:.1%}", len(times), *kind)

    print_heading("ms", "Operators", "Backend", "Node", "Written (kB)")
    for ms, *words, written_bytes in sorted(kernels, reverse=True)[:SLOWEST]:
        print_row(f"{ms:.3f}", *words, written_bytes // 1000)
