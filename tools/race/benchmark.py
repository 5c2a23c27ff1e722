"""Checks tenon's answers against ONNX Runtime and LiteRT, then times it beside them.

Prints Markdown. Exits with 1, and times nothing, if an answer or a convolution's backend is wrong.
"""

import argparse
import sys
from pathlib import Path
from statistics import median

from peers import runtimes
from peers.agreement import measure_agreement
from peers.console import count, counts, describe_machine, print_heading, print_row
from peers.tenon import Tenon, TenonError, sample_input
from peers.timing import time_rounds

MODELS = "resnet18.onnx,mobilenet_v2.onnx,mobilenet_v2.tflite"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tools/benchmark", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--check-only", action="store_true", help="compare the answers and stop")
    add("--rounds", type=count, default=7, help="turns for each side (default: %(default)s)")
    add("--runs", type=count, default=30, help="timed runs in a turn (default: %(default)s)")
    add("--threads", type=counts, default="1,2", help="thread counts (default: %(default)s)")
    add(
        "--models",
        default=MODELS,
        help="some of %(default)s, or paths to models with an input beside them in MODEL.input.npy",
    )
    add("--tenon", type=Path, metavar="PATH", help="use this command, and build nothing")
    add("--model-dir", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    arguments.models = [
        arguments.model_dir / name if name in MODELS.split(",") else Path(name)
        for name in arguments.models.split(",")
    ]
    for file in [arguments.tenon, *arguments.models, *map(sample_input, arguments.models)]:
        if not file.is_file():
            parser.error(f"{file} is not a file")
    return arguments


def report_agreement(tenon: Tenon, models: list[Path], thread_counts: list[int]) -> bool:
    print_heading("Model", "Peer", "Largest difference", "Allowed", "Convolutions on cpu", "Result")
    all_hold = True
    for model in models:
        agreement = measure_agreement(tenon, model, thread_counts)
        print_row(
            model.name,
            runtimes.peer_for(model).name,
            f"{agreement.difference:.1e}",
            f"{agreement.allowed:.1e}",
            f"{agreement.convolutions_on_cpu} of {agreement.convolutions}",
            "ok" if agreement.holds else "FAILED",
        )
        all_hold &= agreement.holds
    return all_hold


def report_times(tenon: Tenon, arguments: argparse.Namespace) -> None:
    print_heading("Model", "Peer", "Threads", "tenon (ms)", "Peer (ms)", "Speed", "Range")
    for model in arguments.models:
        for threads in arguments.threads:
            rounds = time_rounds(tenon, model, threads, arguments.rounds, arguments.runs)
            speeds = [each.speed for each in rounds]
            print_row(
                model.name,
                runtimes.peer_for(model).name,
                threads,
                f"{median(each.tenon_ms for each in rounds):.2f}",
                f"{median(each.peer_ms for each in rounds):.2f}",
                f"{median(speeds):.2f}x",
                f"{min(speeds):.2f} to {max(speeds):.2f}",
            )
    print(
        f"\nMedians of {arguments.rounds} alternating rounds of {arguments.runs} runs. "
        "Speed is the peer's time over tenon's in the same round: above 1, tenon is faster."
    )


def main() -> int:
    arguments = parse_arguments()
    tenon = Tenon(arguments.tenon.absolute())
    print(f"{describe_machine()}; {runtimes.versions()}")
    try:
        if not report_agreement(tenon, arguments.models, arguments.threads):
            return 1
        if not arguments.check_only:
            report_times(tenon, arguments)
    except TenonError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
