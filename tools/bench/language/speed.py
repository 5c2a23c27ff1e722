"""The table of speed, load time and memory on SmolLM2-135M at 4 bits."""

import json
import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from language.bandwidth import bytes_per_second
from language.runs import PeerRuntime, TenonRuntime, in_new_process
from peers.command import Tenon
from peers.console import MB, print_heading, print_row, speed_cells
from peers.timing import alternate

SHORT, PREFILL, LONG = 32, 512, 1024  # The prompts' lengths.
NEW_TOKENS = 64

Runtime = TenonRuntime | PeerRuntime


class Figures(NamedTuple):
    prefill: float
    short_decode: float
    long_decode: float
    load_ms: float
    peak_mb: float


TITLES = [
    f"Prefill of {PREFILL}",
    f"Decode at {SHORT}",
    f"Decode at {LONG:,}",
    "Load",
    "Peak memory",
]
UNITS = ["tokens/s", "tokens/s", "tokens/s", "ms", "MB"]
IS_RATE = [unit == "tokens/s" for unit in UNITS]


def runtimes(command: Tenon, folder: Path) -> tuple[list[Runtime], list[Runtime]]:
    """Returns tenon on each peer's file, and the peers."""
    gguf, genai = folder / "smol-q4_0.gguf", folder / "genai-int4"
    llama = partial(PeerRuntime, model=gguf, loader="language.llama.Llama")
    return [
        TenonRuntime("tenon, GGUF", gguf, command),
        TenonRuntime("tenon, GenAI folder", genai, command),
    ], [
        llama("llama.cpp"),
        llama("llama.cpp, flash attention", options={"flash": True}),
        PeerRuntime("ONNX Runtime GenAI", genai, "language.genai.GenAi", cache_value_bytes=4),
    ]


def measure(runtime: Runtime, threads: int) -> Figures:
    ids = random.Random(0).choices(range(100, 20_000), k=LONG)
    prefill = runtime.run(threads, ids[:PREFILL], 2)
    short = runtime.run(threads, ids[:SHORT], NEW_TOKENS)
    long = runtime.run(threads, ids, NEW_TOKENS)
    return Figures(
        prefill.prefill_tokens_per_s,
        short.decode_tokens_per_s,
        long.decode_tokens_per_s,
        median(run.load_ms for run in (prefill, short, long)),
        long.peak_rss_bytes / MB,
    )


def bytes_per_token(runtime: Runtime, folder: Path, prompt_length: int) -> float:
    """A step reads the weights, whose embedding is also the head, and the whole cache."""
    weights = runtime.model / "model.onnx.data" if runtime.model.is_dir() else runtime.model
    config = json.loads((folder / "hf/config.json").read_text())
    head_size = config["hidden_size"] // config["num_attention_heads"]
    values: int = 2 * config["num_hidden_layers"] * config["num_key_value_heads"] * head_size
    positions = prompt_length + NEW_TOKENS / 2
    return weights.stat().st_size + positions * values * runtime.cache_value_bytes


def advantages(
    ours: Sequence[Figures], peers: Sequence[Sequence[Figures]], index: int
) -> list[float]:
    """One figure of tenon's against the peer with the best median, in each round."""
    best = (max if IS_RATE[index] else min)(peers, key=lambda it: median(f[index] for f in it))
    ratios = [a[index] / b[index] for a, b in zip(ours, best, strict=True)]
    return ratios if IS_RATE[index] else [1 / ratio for ratio in ratios]


def report_speed(command: Tenon, folder: Path, threads: int, rounds: int) -> None:
    ours, peers = runtimes(command, folder)
    everyone = ours + peers
    results = alternate([partial(measure, runtime, threads) for runtime in everyone], rounds)
    bandwidth = in_new_process(bytes_per_second, threads)

    print(f"\nThreads: {threads}. Memory is read at {bandwidth / 1e9:.1f} GB/s.")
    headings = (f"{title} ({unit})" for title, unit in zip(TITLES, UNITS, strict=True))
    print_heading("Runtime", *headings, f"Share of bandwidth at {SHORT} / {LONG:,}")
    for runtime, each in zip(everyone, results, strict=True):
        figures = Figures(*map(median, zip(*each, strict=True)))
        rates = {SHORT: figures.short_decode, LONG: figures.long_decode}
        read = (rate * bytes_per_token(runtime, folder, length) for length, rate in rates.items())
        shares = " / ".join(f"{per_second / bandwidth:.0%}" for per_second in read)
        print_row(runtime.name, *(f"{figure:.0f}" for figure in figures), shares)

    print_heading("Against the best peer", *TITLES)
    for runtime, each in zip(ours, results, strict=False):
        cells = (speed_cells(advantages(each, results[len(ours) :], i)) for i in range(len(TITLES)))
        print_row(runtime.name, *(f"{middle} ({spread})" for middle, spread in cells))


METHOD = f"""
Medians of alternating rounds; above 1x, tenon is better. Each prompt is the first that a new
process reads, and decoding is greedy over the next {NEW_TOKENS} tokens. Peak memory is for the
longest prompt: tenon's whole process, and what a peer adds to Python with its library loaded."""
