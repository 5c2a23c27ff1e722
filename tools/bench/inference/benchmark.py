"""Checks tenon's answers, then times it beside ONNX Runtime, LiteRT and OpenVINO.

Prints Markdown. Exits with 1, and times nothing, if one of tenon's answers is wrong.
"""

import argparse
import sys
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from statistics import geometric_mean

from inference.answers import Answers
from inference.cases import STANDARD, Case, find_case
from inference.chart import draw_chart
from inference.overheads import report_overheads
from inference.runners import PEERS, SIDES, Tenon
from inference.timing_round import Heat
from peers.console import count, counts, describe_machine, print_heading, print_row
from peers.package import use_build
from peers.runtimes import Runner, peer_for

MB = 1e6


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "tools/benchmark",
        description=__doc__,
        epilog=f"The standard models: {' '.join(STANDARD)}",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "models",
        nargs="*",
        metavar="MODEL",
        help="a standard model, 'standard' for all of them (the default), a file with an input "
        "beside it in FILE.input.npy, or a folder with a case.json",
    )
    add("--check-only", action="store_true", help="compare the answers and stop")
    add("--overheads", action="store_true", help="time synthetic graphs instead of models")
    add("--rounds", type=count, default=7, help="turns for each side (default: %(default)s)")
    add("--threads", type=counts, default="1,2", help="thread counts (default: %(default)s)")
    add("--chart", type=Path, metavar="FILE", help="also draw the speeds, as SVG")
    add("--build-dir", type=use_build, help="use this built folder, and build nothing")
    # These two are for tools/benchmark, which first asks what it must build and export.
    add("--print-needs", action="store_true", help=argparse.SUPPRESS)
    add("--model-dir", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    given = [] if arguments.overheads else arguments.models or ["standard"]
    names = [name for each in given for name in (STANDARD if each == "standard" else [each])]
    if arguments.print_needs:
        needs = {
            "package": arguments.build_dir is None,
            "fma-peak": arguments.build_dir is None and arguments.overheads,
            "standard-models": any(name in STANDARD for name in names),
        }
        print(*(need for need, is_needed in needs.items() if is_needed))
        parser.exit()
    try:
        arguments.cases = [find_case(name, arguments.model_dir) for name in names]
    except OSError as error:
        parser.error(str(error))
    return arguments


def check_answers(case: Case, thread_counts: list[int]) -> Answers:
    answers = Answers.of(case, thread_counts)
    result = "not checked" if peer_for(case.model) in answers.saturating else "ok"
    left_out = [f"{p.name}: {why}" for p in answers.peers if (why := answers.objection(p))]
    print_row(
        *(case.name, peer_for(case.model).name),
        *(f"{answers.differences[Tenon]:.1e}", f"{answers.allowed:.1e}"),
        *(result if answers.agrees(Tenon) else "FAILED", ", ".join(left_out)),
    )
    return answers


def print_times(heat: Heat) -> None:
    def time_of(side: type[Runner]) -> str:
        text = f"{heat.median_ms(side):.3g}" if side in heat.times else ""
        return f"({text})" if text and side in heat.uncounted else text

    print_row(
        *(heat.case.name, heat.threads),
        *map(time_of, SIDES),
        *(f"{heat.speed:.2f}x", f"{min(heat.speeds):.2f} to {max(heat.speeds):.2f}"),
    )


def report_starts(heats: list[Heat]) -> None:
    print_heading(
        "Model", "Peer", "First result (ms)", "The peer's", "Memory growth (MB)", "The peer's"
    )
    for heat in heats:
        peer = peer_for(heat.case.model)
        starts = heat.starts[Tenon], heat.starts[peer]
        print_row(
            *(heat.case.name, peer.name),
            *(f"{start.first_result_ms:.1f}" for start in starts),
            *(f"{start.growth_bytes / MB:.1f}" for start in starts),
        )


def report(arguments: argparse.Namespace) -> int:
    print_heading("Model", "Against", "Difference", "Allowed", "Result", "Peers that do not count")
    answers = [check_answers(case, arguments.threads) for case in arguments.cases]
    if not all(each.agrees(Tenon) for each in answers):
        return 1
    if arguments.check_only:
        return 0
    sides = (f"{side.name} (ms)" for side in SIDES)
    print_heading("Model", "Threads", *sides, "Speed", "Range")
    heats = []
    for case, checked in zip(arguments.cases, answers, strict=True):
        for threads in arguments.threads:
            heat = Heat.run(checked.timed_peers, case, threads, arguments.rounds)
            heats.append(replace(heat, uncounted=set(checked.peers) - set(checked.counted_peers)))
            print_times(heats[-1])
    mean = geometric_mean(heat.speed for heat in heats)
    print(
        f"\nMedians of {arguments.rounds} alternating rounds. Speed is the fastest peer's time "
        f"over tenon's in the same round. Geometric mean: {mean:.2f}x"
    )
    report_starts([heat for heat in heats if heat.threads == arguments.threads[0]])
    if arguments.chart:
        arguments.chart.write_text(draw_chart(heats))
    return 0


def main() -> int:
    arguments = parse_arguments()
    import tenon

    versions = ", ".join(f"{peer.name} {metadata.version(peer.wheel)}" for peer in PEERS)
    print(f"{describe_machine()}; {versions}")
    try:
        if not arguments.overheads:
            return report(arguments)
        report_overheads(arguments.build_dir / "tools/bench/native/fma-peak", arguments.rounds)
    except tenon.Error as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
