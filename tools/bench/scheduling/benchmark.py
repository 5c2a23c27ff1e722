"""Measures scheduling across devices, and memory planning. Prints Markdown.

inception: an Inception-like network on one cpu thread, on the simulated NPU, and on both.
heft:      the heft scheduler beside the ordered one, on the models given.
memory:    the arena of the best planner beside its lower bound, on the models given.

Exits with 1, and times nothing more, if an answer on the Inception-like network is wrong.
"""

import argparse
import itertools
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from peers.agreement import RELATIVE_TOLERANCE, largest_difference
from peers.command import CommandError, Tenon, sample_input
from peers.console import count, describe_machine, print_heading, print_row, speed_cells
from peers.runtimes import peer_for
from peers.timing import alternate, speedups
from scheduling.inception import write_inception
from scheduling.workload import Workload, find_workloads, of_model

TABLES = ["inception", "heft", "memory"]
BACKEND_LISTS = ["cpu,reference", "npu,cpu,reference"]
EXECUTORS = ["linear", "parallel"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "tools/benchmark-scheduling",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("models", nargs="*", type=Path, help="model files, or folders of cases with a case.json")
    add("--table", action="append", choices=TABLES, help="repeatable (default: all)")
    add("--rounds", type=count, default=9, help="timing rounds (default: %(default)s)")
    add("--build-dir", type=Path, required=True, help="use this built folder, and build nothing")
    add("--keep", type=Path, metavar="DIR", help="leave the network and its cost table there")
    add = parser.add_argument_group("the heft table").add_argument
    add("--backends", action="append", help=f"repeatable (default: {' and '.join(BACKEND_LISTS)})")
    add("--executor", action="append", help=f"repeatable (default: {' and '.join(EXECUTORS)})")
    add("--threads", type=count, default=1, help="the cpu backend's threads (default: %(default)s)")
    arguments = parser.parse_args()

    arguments.tenon = Tenon(arguments.build_dir.absolute() / "tools/cli/tenon")
    arguments.plugins = arguments.build_dir / "tests/support/plugins"
    for file in [arguments.tenon.executable, arguments.plugins / "libnpu.so"]:
        if not file.is_file():
            parser.error(f"{file} has not been built")
    arguments.workloads = []
    for path in arguments.models:
        if not (found := find_workloads(arguments.tenon, path)):
            parser.error(f"{path} is neither a file nor a folder of cases")
        arguments.workloads += [each.using("--plugin-path", arguments.plugins) for each in found]
    if not arguments.models and set(arguments.table or []) - {"inception"}:
        parser.error("the heft and memory tables need models")
    return arguments


def time_workloads(workloads: list[Workload], rounds: int, runs: int) -> list[list[float]]:
    return alternate([partial(workload.median_ms, runs) for workload in workloads], rounds)


def answers_agree(model: Path, workloads: dict[str, Workload]) -> bool:
    peer = peer_for(model)
    expected = peer(model, threads=1).run(np.load(sample_input(model)))
    allowed = RELATIVE_TOLERANCE * float(np.abs(expected).max())
    print_heading("Inception on", "Nodes", f"Difference from {peer.name}", "Allowed", "Result")
    all_passed = True
    for name, workload in workloads.items():
        difference = largest_difference(workload.first_output(), expected)
        result = "ok" if difference < allowed else "FAILED"
        print_row(
            name, workload.describe_placement(), f"{difference:.1e}", f"{allowed:.1e}", result
        )
        all_passed &= difference < allowed
    return all_passed


def report_inception(arguments: argparse.Namespace, folder: Path) -> bool:
    model = folder / "inception.onnx"
    write_inception(model)
    base = of_model(arguments.tenon, model).using("--plugin-path", arguments.plugins)
    base = base.using("--threads", 1, "--plugin-option", "npu.copy_gb_per_s=2")
    both = base.using("--backends", "cpu,npu", "--executor", "parallel")
    workloads = {
        "cpu": base.using("--backends", "cpu"),
        "npu": base.using("--backends", "npu"),
        "both, heft and parallel": both.with_heft(folder / "inception.costs.json"),
    }
    if not answers_agree(model, workloads):
        return False
    runs = 20
    cpu, npu, _ = times = time_workloads(list(workloads.values()), arguments.rounds, runs)
    print_heading("Inception on", "Time (ms)", "Speed", "Range")
    for name, own in zip(workloads, times, strict=True):
        print_row(name, f"{median(own):.2f}", *speed_cells(speedups(own, map(min, cpu, npu))))
    print(
        f"\nMedians of {arguments.rounds} alternating rounds of {runs} runs. Speed is against the "
        "faster single backend of the same round. cpu has one thread; npu's nodes take as long as "
        "that thread's, and its copies run at 2 GB/s."
    )
    return True


def report_heft(arguments: argparse.Namespace, folder: Path) -> None:
    print_heading(
        "Model", "Backends", "Executor", "Placement", "ordered (ms)", "heft (ms)", "Speed", "Range"
    )
    for workload, backends, executor in itertools.product(
        arguments.workloads, arguments.backends or BACKEND_LISTS, arguments.executor or EXECUTORS
    ):
        ordered = workload.using(
            "--backends", backends, "--executor", executor, "--threads", arguments.threads
        )
        heft = ordered.with_heft(folder / "costs.json")
        placement = "kept" if heft.placement() == ordered.placement() else "changed"
        before, after = time_workloads([ordered, heft], arguments.rounds, ordered.runs_per_round())
        speeds = speedups(after, before)
        cells = f"{median(before):.3f}", f"{median(after):.3f}"
        print_row(workload.name, backends, executor, placement, *cells, *speed_cells(speeds))
    print(
        f"\nMedians of {arguments.rounds} alternating rounds, with --threads {arguments.threads}. "
        "Speed is ordered's time over heft's in the same round. Rows whose placement was kept show "
        "the noise."
    )


def report_memory(workloads: list[Workload]) -> None:
    print_heading("Model", "Arena (bytes)", "Lower bound (bytes)", "Above it")
    for workload in workloads:
        memory = workload.using("--executor", "linear", "--planner", "best").memory()
        arena, bound = memory["arena_bytes"], memory["lower_bound_bytes"]
        print_row(
            workload.name, f"{arena:,}", f"{bound:,}", f"{(arena - bound) / max(bound, 1):.1%}"
        )
    print("\nOn the default backends, under the linear executor, scratch included.")


def report(arguments: argparse.Namespace, folder: Path) -> int:
    tables = arguments.table or (TABLES if arguments.workloads else ["inception"])
    if "inception" in tables and not report_inception(arguments, folder):
        return 1
    if "heft" in tables:
        report_heft(arguments, folder)
    if "memory" in tables:
        report_memory(arguments.workloads)
    return 0


def main() -> int:
    arguments = parse_arguments()
    print(describe_machine())
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return report(arguments, arguments.keep or Path(scratch))
    except CommandError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
