"""Checks tenon on transformers from Hugging Face, against PyTorch and ONNX Runtime.

Exits with 1 if a check fails.
"""

import argparse
import multiprocessing
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path

from peers import hub_checks
from peers.hub_checks import CheckResult
from peers.package import use_library

# A check's name starts with that of its model.
CHECKS: dict[str, Callable[[Path], CheckResult]] = {
    "minilm-float": hub_checks.minilm_float,
    "minilm-quantised-layers": hub_checks.minilm_quantised_layers,
    "minilm-quantised": hub_checks.minilm_quantised,
    "minilm-quantised-memory": hub_checks.minilm_memory,
    "minilm-sizes": hub_checks.minilm_sizes,
    "distilgpt2-torchscript": partial(hub_checks.decoding, exporter="torchscript"),
    "distilgpt2-dynamo": partial(hub_checks.decoding, exporter="dynamo"),
    "distilgpt2-four-bit": hub_checks.four_bit_logits,
    "distilgpt2-four-bit-memory": hub_checks.four_bit_memory,
    "vit-torchscript": partial(hub_checks.encoding, exporter="torchscript"),
    "vit-dynamo": partial(hub_checks.encoding, exporter="dynamo"),
    "whisper-torchscript": partial(hub_checks.encoding, exporter="torchscript"),
    "whisper-dynamo": partial(hub_checks.encoding, exporter="dynamo"),
}


def fetch_once(folder: Path) -> None:
    if folder.exists():
        return
    print(f"==> Fetching {folder.name} into {folder}", file=sys.stderr)
    unfinished = folder.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(parents=True)
    command = [sys.executable, "-m", "models.hub_models", folder.name, str(unfinished)]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
        raise SystemExit(f"error: could not fetch {folder.name}")
    unfinished.rename(folder)


def run_in_new_process(name: str, folder: Path) -> CheckResult:
    """A new process keeps other checks from affecting the resident memory that is measured."""
    import tenon

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        try:
            return pool.submit(CHECKS[name], folder).result()
        except (tenon.Error, BrokenProcessPool) as error:
            return CheckResult(False, str(error))


def main() -> int:
    parser = argparse.ArgumentParser(
        "tools/check-hub-models", description=__doc__, epilog=f"The checks: {' '.join(CHECKS)}"
    )
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="run only the checks with a WORD in their name"
    )
    parser.add_argument(
        "--library",
        type=use_library,
        required=True,
        help="use the libtenon.so of this built folder, and build nothing",
    )
    parser.add_argument("--model-dir", type=Path, required=True, help="where the models are kept")
    arguments = parser.parse_args()
    for word in arguments.words:
        if not any(word in name for name in CHECKS):
            parser.error(f"no check has '{word}' in its name")

    all_passed = True
    for name in CHECKS:
        if not any(word in name for word in arguments.words or [""]):
            continue
        folder = arguments.model_dir / name.partition("-")[0]
        fetch_once(folder)
        result = run_in_new_process(name, folder)
        print(f"{'ok' if result.passed else 'FAILED':6} {name:27} {result.detail}", flush=True)
        all_passed = all_passed and result.passed
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
