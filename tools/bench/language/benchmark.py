"""Checks tenon on language models, then times it beside ONNX Runtime GenAI and llama.cpp.

Prints Markdown. Exits with 1, and times nothing, if a check fails.
"""

import argparse
import sys
from importlib import metadata
from pathlib import Path

from language.runs import in_new_process
from language.speed import METHOD, report_speed
from peers.command import CommandError, Tenon
from peers.console import count, counts, describe_machine
from peers.package import use_build


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "tools/benchmark --language-models", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    only = parser.add_mutually_exclusive_group().add_argument
    only("--check-only", action="store_true", help="check the answers and stop")
    only("--time-only", action="store_true", help="leave out the checks")
    add("--rounds", type=count, default=7, help="timing rounds (default: %(default)s)")
    add("--threads", type=counts, default="1,2", help="thread counts (default: %(default)s)")
    add("--build-dir", type=Path, required=True, help="use this built folder, and build nothing")
    add("--model-dir", type=Path, required=True, help="use these models, and make none")
    add("--language-models", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def check(command: Tenon, build: Path, folder: Path) -> bool:
    from language.checks import check_greedy_tokens, check_perplexities
    from language.random_gguf import check_random_models

    use_build(build)
    return all(
        [
            check_random_models(command),
            check_greedy_tokens(command, folder),
            check_perplexities(folder),
        ]
    )


def main() -> int:
    arguments = parse_arguments()
    command, folder = Tenon(arguments.build_dir / "tools/cli/tenon"), arguments.model_dir
    wheels = ["onnxruntime-genai", "llama-cpp-python"]
    print(
        f"{describe_machine()};",
        ", ".join(f"{it} {metadata.version(it)}" for it in wheels),
        flush=True,
    )
    try:
        # PyTorch's threads and memory must be gone before anything is timed.
        if not arguments.time_only and not in_new_process(
            check, command, arguments.build_dir, folder
        ):
            return 1
        if not arguments.check_only:
            for threads in arguments.threads:
                report_speed(command, folder, threads, arguments.rounds)
            print(METHOD)
    except CommandError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
