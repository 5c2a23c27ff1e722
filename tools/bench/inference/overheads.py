"""Measures per-node overhead, load time, idle CPU use and GEMM efficiency on synthetic graphs."""

import subprocess
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import onnx
from onnx import helper

from inference.cases import Case
from inference.runners import Tenon
from inference.scaling import report_scaling
from inference.timing_round import TimingRounds, start_worker
from peers.console import print_heading, print_row
from peers.onnx_graph import save_graph
from peers.runtimes import OnnxRuntime
from peers.timing import alternate

CHAIN_LENGTH = 1000
# M, K and N. The last three are 1x1 convolutions of ResNet-50.
GEMM_SIZES = [
    (1024, 1024, 1024),
    (128, 384, 1536),
    (784, 512, 128),
    (196, 256, 1024),
    (49, 2048, 512),
]


def write(
    path: Path, nodes: list[onnx.NodeProto], shape: tuple[int, ...], **weights: tuple[int, ...]
) -> Case:
    random = np.random.default_rng(0)
    constants = {name: random.random(size, np.float32) for name, size in weights.items()}
    save_graph(path, nodes, constants, shape)
    return Case(path.stem, path, [random.random(shape, np.float32)])


def chain(folder: Path, length: int) -> Case:
    """A chain of alternating Neg and Softmax nodes, which neither runtime fuses."""
    nodes = [
        helper.make_node(("Neg", "Softmax")[i % 2], [f"v{i}"], [f"v{i + 1}"]) for i in range(length)
    ]
    return write(folder / f"chain{length}.onnx", nodes, (8,))


def report_chains(folder: Path, rounds: int) -> None:
    short, long = chain(folder, CHAIN_LENGTH), chain(folder, 10 * CHAIN_LENGTH)
    timing = TimingRounds.run([OnnxRuntime], short, 1, rounds)
    print_heading(
        *("Runtime", "For each node (ns)", f"First result, {CHAIN_LENGTH:,} nodes (ms)"),
        *(f"{10 * CHAIN_LENGTH:,} nodes (ms)", "Growth"),
    )
    for runner in timing.times:
        startups = []
        for case in (short, long) * 3:
            with start_worker(runner, case, 1) as worker:
                startups.append(worker.startup.first_result_ms)
        few, many = median(startups[::2]), median(startups[1::2])
        each = 1e6 * timing.median_ms(runner) / CHAIN_LENGTH
        print_row(runner.name, f"{each:.0f}", f"{few:.1f}", f"{many:.1f}", f"{many / few:.1f}x")


def report_gemms(folder: Path, peak_program: Path, rounds: int) -> None:
    def peak() -> float:
        return float(subprocess.run([peak_program], capture_output=True, check=True).stdout)

    print_heading("Product", "GFLOP/s", "FMA peak", "Share")
    for rows, depth, columns in GEMM_SIZES:
        node = helper.make_node("MatMul", ["x", "w"], ["y"])
        case = write(folder / "gemm.onnx", [node], (rows, depth), w=(depth, columns))
        with start_worker(Tenon, case, 1) as worker:
            times, peaks = alternate([worker.median_ms, peak], rounds)
        rates = [2 * rows * depth * columns / ms / 1e6 for ms in times]
        share = median(rate / top for rate, top in zip(rates, peaks, strict=True))
        cells = f"{median(rates):.1f}", f"{median(peaks):.1f}", f"{share:.0%}"
        print_row(f"{rows} x {depth} by {depth} x {columns}", *cells)
    with start_worker(Tenon, case, 2) as worker:
        print(f"\nIn the second after a run, two threads take {worker.idle_ms():.1f} ms in all.")


def report_overheads(peak_program: Path, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        report_chains(Path(folder), rounds)
        report_scaling(Path(folder))
        report_gemms(Path(folder), peak_program, rounds)
