"""Times a training step beside PyTorch's, and compares their peak memory.

Prints Markdown. Exits with 1 if the two runtimes' first losses differ.
"""

import argparse
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib import metadata
from statistics import median
from typing import Any

import numpy as np

from peers.console import MB, count, counts, describe_machine, print_heading, print_row, speed_cells
from peers.timing import alternate, speedups
from peers.worker import Timed, WorkerProcess
from training.case import Optimizer, TrainingCase, add_folder_arguments
from training.kernel_times import report_kernels, time_kernels

BATCH_SIZES = {"small-cnn": 32, "mobilenet-v2": 16, "transformer": 32, "resnet18": 16}
# A tiny learning rate keeps the gradients from vanishing as one batch is trained repeatedly.
OPTIMIZERS = {
    "sgd": Optimizer("sgd", {"learning_rate": 1e-6, "momentum": 0.9}),
    "adam": Optimizer("adam", {"learning_rate": 1e-6}),
}
LOSS_TOLERANCE = 1e-3
TITLES = (
    *("Model", "Batch", "Threads", "tenon (ms)", "PyTorch (ms)", "Its layout", "Speed", "Range"),
    *("tenon (MB)", "PyTorch (MB)", "Memory", "Arena (MB)", "Over its bound"),
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "tools/benchmark-training", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    add(
        "--model",
        action="append",
        choices=BATCH_SIZES,
        help="repeatable (default: small-cnn and mobilenet-v2)",
    )
    add("--threads", type=counts, default="1,2", help="thread counts (default: %(default)s)")
    add("--rounds", type=count, default=7, help="timing rounds (default: %(default)s)")
    add("--batch", type=count, help="samples in a step (default: the model's, 32 or 16)")
    add("--optimizer", choices=OPTIMIZERS, default="sgd", help="default: %(default)s")
    add(
        "--profile",
        choices=BATCH_SIZES,
        help="time tenon's kernels on this model instead, over as many steps as --rounds",
    )
    add_folder_arguments(parser)
    return parser.parse_args()


def set_up_tenon(case: TrainingCase, threads: int) -> Callable[[], Timed]:
    import tenon  # noqa: F401 (imported now, so that its code is part of the memory baseline)

    batch = case.samples(0, case.batch_size)

    def load() -> Timed:
        trainer = case.trainer(threads)
        return lambda: trainer.step(*batch).loss

    return load


def set_up_torch(channels_last: bool, case: TrainingCase, threads: int) -> Callable[[], Timed]:
    import torch

    from training.pytorch import TorchTrainer

    torch.set_num_threads(threads)
    batch = case.samples(0, case.batch_size)
    return lambda: partial(TorchTrainer(case, channels_last=channels_last, fused=True).step, *batch)


def compare(case: TrainingCase, threads: int, round_count: int) -> list[object]:
    """Returns the table cells for time and memory. Each uses PyTorch's better memory layout."""
    setups: dict[str, Callable[..., Any]] = {
        "tenon": set_up_tenon,
        "contiguous": partial(set_up_torch, False),
    }
    if case.samples(0, 1)[0].ndim == 4:
        setups["channels last"] = partial(set_up_torch, True)
    with ExitStack() as stack:
        workers = [
            stack.enter_context(WorkerProcess(partial(s, case, threads))) for s in setups.values()
        ]
        losses, *peer_losses = (each.startup.results for each in workers)
        if not np.allclose(losses, peer_losses, rtol=LOSS_TOLERANCE, atol=0):
            raise SystemExit(f"error: tenon's losses are {losses}, and PyTorch's {peer_losses}")
        timers = [each.median_ms for each in workers]
        times = dict(zip(setups, alternate(timers, round_count), strict=True))
        peak, *peer_peaks = (each.peak_bytes() for each in workers)

    own = times.pop("tenon")
    layout = min(times, key=lambda name: median(times[name]))
    return [
        f"{median(own):.2f}",
        f"{median(times[layout]):.2f}",
        layout,
        *speed_cells(speedups(own, times[layout])),
        f"{peak / MB:.1f}",
        f"{min(peer_peaks) / MB:.1f}",
        f"{peak / min(peer_peaks):.0%}",
    ]


def arena(case: TrainingCase, threads: int) -> list[object]:
    trainer = case.trainer(threads)
    memory = trainer.explain(*case.samples(0, case.batch_size))["memory"]
    size, bound = memory["arena_bytes"], memory["lower_bound_bytes"]
    return [f"{size / MB:.1f}", f"{size / bound - 1:.1%}"]


def report(arguments: argparse.Namespace) -> None:
    def case_for(name: str) -> TrainingCase:
        size = arguments.batch or BATCH_SIZES[name]
        return TrainingCase(arguments.model_dir / name, size, OPTIMIZERS[arguments.optimizer])

    if arguments.profile:
        case = case_for(arguments.profile)
        for threads in arguments.threads:
            print(f"\nThreads: {threads}")
            report_kernels(time_kernels(case, threads, arguments.rounds))
        return

    print_heading(*TITLES)
    for name in arguments.model or ["small-cnn", "mobilenet-v2"]:
        case = case_for(name)
        for threads in arguments.threads:
            cells = compare(case, threads, arguments.rounds)
            cells += arena(case, threads)
            print_row(name, case.batch_size, threads, *cells)
    print(
        f"\nMedians of {arguments.rounds} alternating rounds. Speed is PyTorch's time over tenon's "
        "in the same round. Memory is tenon's peak above its idle process, over PyTorch's."
    )


def main() -> int:
    arguments = parse_arguments()
    import tenon

    print(f"{describe_machine()}; PyTorch {metadata.version('torch')}; {arguments.optimizer}")
    try:
        report(arguments)
    except tenon.Error as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
