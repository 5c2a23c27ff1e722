"""What the benchmarks' arguments and Markdown reports have in common."""

import argparse
import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import median

MB = 1e6


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def counts(text: str) -> list[int]:
    return [count(part) for part in text.split(",")]


def speed_cells(speeds: Sequence[float]) -> tuple[str, str]:
    return f"{median(speeds):.2f}x", f"{min(speeds):.2f} to {max(speeds):.2f}"


def describe_machine() -> str:
    name = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{name[1] if name else platform.machine()}, {len(os.sched_getaffinity(0))} cores"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))
