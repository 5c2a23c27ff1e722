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
from inference.cases import FURTHER, GROUPS, HELD_OUT, STANDARD, Case, find_case
from inference.chart import draw_chart
from inference.overheads import report_overheads
from inference.runners import PEERS, RUNNERS, Tenon
from inference.timing_round import TimingRounds
from peers.console import MB, count, counts, describe_machine, print_heading, print_row, speed_cells
from peers.package import use_build
from peers.runtimes import Runner, peer_for


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "tools/benchmark",
        description=__doc__,
        epilog=" ".join(f"{group}: {', '.join(names)}." for group, names in GROUPS.items()),
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "models",
        nargs="*",
        metavar="MODEL",
        help="a model or a group from the list below (default: standard), a file with an input "
        "beside it in FILE.input.npy, or a folder with a case.json",
    )
    add("--check-only", action="store_true", help="compare the answers and stop")
    add("--overheads", action="store_true", help="time synthetic graphs instead of models")
    add(
        "--sweep",
        nargs="*",
        metavar="PATTERN",
        help="time single operators instead of models, worst first: all, or those whose family "
        "or name matches a regular expression",
    )
    add(
        "--language-models", action="store_true", help="time SmolLM2 instead; it has its own --help"
    )
    add("--rounds", type=count, default=7, help="timing rounds (default: %(default)s)")
    add("--threads", type=counts, default="1,2", help="thread counts (default: %(default)s)")
    add("--chart", type=Path, metavar="FILE", help="also draw the speeds, as SVG")
    add("--build-dir", type=use_build, help="use this built folder, and build nothing")
    # These are for tools/benchmark, which first asks what it must build and export.
    add("--print-needs", action="store_true", help=argparse.SUPPRESS)
    add("--model-dir", type=Path, required=True, help=argparse.SUPPRESS)
    add("--further-dir", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    is_synthetic = arguments.overheads or arguments.sweep is not None
    given = [] if is_synthetic else arguments.models or ["standard"]
    names = [name for each in given for name in GROUPS.get(each, [each])]
    if arguments.print_needs:
        needs = {
            "package": arguments.build_dir is None,
            "fma-peak": arguments.build_dir is None and arguments.overheads,
            "standard-models": any(name in STANDARD for name in names),
            "further-models": any(name in FURTHER + HELD_OUT for name in names),
        }
        print(*(need for need, is_needed in needs.items() if is_needed))
        parser.exit()
    try:
        cases = [find_case(name, arguments.model_dir, arguments.further_dir) for name in names]
    except OSError as error:
        parser.error(str(error))
    arguments.cases = [case for case in cases if case.model.suffix in Runner.suffixes]
    for case in cases:
        if case.model.suffix not in Runner.suffixes:
            print(f"{case.name} is left out, since no peer reads {case.model.suffix} files.")
    if cases and not arguments.cases:
        parser.error("there is no model to compare")
    return arguments


def check_answers(case: Case, thread_counts: list[int]) -> Answers:
    answers = Answers.of(case, thread_counts)
    result = "not checked" if peer_for(case.model) in answers.saturating else "ok"
    left_out = [f"{p.name}: {why}" for p in answers.peers if (why := answers.exclusion_reason(p))]
    print_row(
        *(case.name, peer_for(case.model).name),
        *(f"{answers.differences[Tenon]:.1e}", f"{answers.allowed:.1e}"),
        *(result if answers.agrees(Tenon) else "FAILED", ", ".join(left_out)),
    )
    return answers


def print_times(timing: TimingRounds) -> None:
    def time_of(runner: type[Runner]) -> str:
        text = f"{timing.median_ms(runner):.3g}" if runner in timing.times else ""
        return f"({text})" if text and runner in timing.uncounted else text

    print_row(
        *(timing.case.name, timing.threads),
        *map(time_of, RUNNERS),
        *speed_cells(timing.speeds),
    )


def report_startups(timings: list[TimingRounds]) -> None:
    print_heading(
        *("Model", "Peer", "First result (ms)", "The peer's", "Memory growth (MB)", "The peer's"),
        "Time in `reference`",
    )
    for timing in timings:
        runner = Tenon(timing.case.model, timing.threads)
        peer = peer_for(timing.case.model)
        startups = timing.startups[Tenon], timing.startups[peer]
        print_row(
            *(timing.case.name, peer.name),
            *(f"{start.first_result_ms:.1f}" for start in startups),
            *(f"{start.growth_bytes / MB:.1f}" for start in startups),
            f"{runner.reference_share(timing.case.prepare(runner)):.1%}",
        )


def report(arguments: argparse.Namespace) -> int:
    print_heading("Model", "Against", "Difference", "Allowed", "Result", "Peers that do not count")
    answers = [check_answers(case, arguments.threads) for case in arguments.cases]
    if not all(each.agrees(Tenon) for each in answers):
        return 1
    if arguments.check_only:
        return 0
    columns = (f"{runner.name} (ms)" for runner in RUNNERS)
    print_heading("Model", "Threads", *columns, "Speed", "Range")
    timings = []
    for case, checked in zip(arguments.cases, answers, strict=True):
        for threads in arguments.threads:
            timing = TimingRounds.run(checked.timed_peers, case, threads, arguments.rounds)
            timings.append(
                replace(timing, uncounted=set(checked.peers) - set(checked.counted_peers))
            )
            print_times(timings[-1])
    mean = geometric_mean(timing.speed for timing in timings)
    print(
        f"\nMedians of {arguments.rounds} alternating rounds. Speed is the fastest peer's time "
        f"over tenon's in the same round. Geometric mean: {mean:.2f}x"
    )
    report_startups([timing for timing in timings if timing.threads == arguments.threads[0]])
    if arguments.chart:
        arguments.chart.write_text(draw_chart(timings))
    return 0


def main() -> int:
    arguments = parse_arguments()
    import tenon

    versions = ", ".join(f"{peer.name} {metadata.version(peer.wheel)}" for peer in PEERS)
    print(f"{describe_machine()}; {versions}")
    if arguments.sweep is not None:
        from sweep.run import report_sweep  # The timed workers must not load LiteRT's schema.

        right = [report_sweep(arguments.sweep, n, arguments.rounds) for n in arguments.threads]
        return 0 if all(right) else 1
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
