"""Checks tenon's losses, gradients and updates against PyTorch's, at each step of a run.

Prints Markdown. Exits with 1 if a check fails. The errors are defined in
docs/reference/training-performance.md.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial

import torch

from peers.console import count, print_heading, print_row
from training.case import Optimizer, TrainingCase, add_folder_arguments
from training.lockstep import Lockstep, free_run, relative
from training.pairing import PairingError

TOLERANCE = 1e-3

SGD = {"learning_rate": 1e-3, "momentum": 0.9, "weight_decay": 0.1}
ADAM = {"learning_rate": 1e-4, "weight_decay": 0.1}
OPTIMIZERS = {
    "sgd": Optimizer("sgd", SGD),
    "adam": Optimizer("adam", ADAM),
    "adamw": Optimizer("adamw", ADAM | {"learning_rate": 1e-3}),
    "nesterov": Optimizer("sgd", SGD | {"nesterov": True}),
    "clipped": Optimizer("sgd", SGD | {"clip_norm": 5}),
}
BATCH_SIZES = {
    "small-cnn": 32,
    "small-cnn-batch-norm": 32,
    "mobilenet-v2-64": 4,
    "mobilenet-v2-64-batch-norm": 4,
    "transformer": 8,
}
FREE_RUNS = [("small-cnn", optimizer) for optimizer in OPTIMIZERS]
LOCKSTEP_RUNS = FREE_RUNS + [
    (model, optimizer)
    for model in BATCH_SIZES
    if model != "small-cnn"
    for optimizer in ("sgd", "adam")
]

Outcome = tuple[list[object], list[str]]  # The cells of a row, and what is wrong.


def check_steps(case: TrainingCase, threads: int, step_count: int) -> Outcome:
    run = Lockstep(case, threads)
    steps = [run.step() for _ in range(step_count)]
    gradient, update = max(s.gradient for s in steps), max(s.update for s in steps)
    errors = {
        "the loss": max(step.loss for step in steps),
        f"the gradient of {gradient.parameter}": gradient.relative,
        f"the update of {update.parameter}": update.relative,
    }
    cells = [
        *(f"{error:.1e}" for error in errors.values()),
        sum(step.moved_units for step in steps),
        *(
            f"{max(each).relative:.1e} ({sum(e.relative > TOLERANCE for e in each)})"
            for each in ([s.plain_gradient for s in steps], [s.torch_gradient for s in steps])
        ),
    ]
    return cells, [what for what, error in errors.items() if error > TOLERANCE]


def check_curve(case: TrainingCase, threads: int, step_count: int) -> Outcome:
    losses = free_run(case, threads, step_count)
    error = max(relative(own - peer, peer) for own, peer in losses)
    cells: list[object] = [*(f"{loss:.5f}" for loss in (losses[0][1], *losses[-1])), f"{error:.1e}"]
    return cells, ["the loss"] if error > TOLERANCE else []


def report_row(model: str, optimizer: str, check: Callable[[], Outcome]) -> bool:
    import tenon

    try:
        cells, faults = check()
    except (tenon.Error, PairingError) as error:
        cells, faults = [], [str(error)]
    print_row(model, optimizer, *cells, f"FAILED: {'; '.join(faults)}" if faults else "ok")
    return not faults


STEP_TITLES = ("Loss", "Gradient", "Update", "Units moved", "Unmoved", "PyTorch against float64")
CURVE_TITLES = ("First loss", "tenon's last", "PyTorch's last", "Largest difference")
TABLES = [(check_steps, LOCKSTEP_RUNS, STEP_TITLES), (check_curve, FREE_RUNS, CURVE_TITLES)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "tools/check-training", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    add("--model", action="append", choices=BATCH_SIZES, help="repeatable (default: all)")
    add("--optimizer", action="append", choices=OPTIMIZERS, help="repeatable (default: all)")
    add("--steps", type=count, default=20, help="steps in each run (default: %(default)s)")
    add("--threads", type=count, default=2, help="threads for each runtime (default: %(default)s)")
    add_folder_arguments(parser)
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    torch.set_num_threads(arguments.threads)
    models, optimizers = arguments.model or BATCH_SIZES, arguments.optimizer or OPTIMIZERS
    results = []
    for check, runs, titles in TABLES:
        chosen = [run for run in runs if run[0] in models and run[1] in optimizers]
        if chosen:
            print_heading("Model", "Optimiser", *titles, "Result")
        for model, optimizer in chosen:
            stem = arguments.model_dir / model
            case = TrainingCase(stem, BATCH_SIZES[model], OPTIMIZERS[optimizer])
            run = partial(check, case, arguments.threads, arguments.steps)
            results.append(report_row(model, optimizer, run))
    if not results:
        raise SystemExit("error: only small-cnn is checked with that optimiser")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
