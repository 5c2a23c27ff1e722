"""Runs some sides on one case, in alternating turns."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from statistics import median

from inference.cases import Case
from inference.runners import Tenon
from peers.runtimes import Runner
from peers.timing import alternate
from peers.worker import Contender, Start, Timed


def side_of(runner: type[Runner], case: Case, threads: int) -> Callable[[], Timed]:
    runner.load_code()
    return lambda: case.start(runner(case.model, threads))


def contender(runner: type[Runner], case: Case, threads: int) -> Contender:
    return Contender(partial(side_of, runner, case, threads))


@dataclass(frozen=True)
class Heat:
    case: Case
    threads: int
    times: dict[type[Runner], list[float]]  # In each round, in milliseconds for one run.
    starts: dict[type[Runner], Start]
    uncounted: set[type[Runner]] = field(default_factory=set)

    @classmethod
    def run(cls, peers: Sequence[type[Runner]], case: Case, threads: int, rounds: int) -> "Heat":
        runners: list[type[Runner]] = [Tenon, *peers]
        with ExitStack() as stack:
            sides = {
                runner: stack.enter_context(contender(runner, case, threads)) for runner in runners
            }
            turns = alternate([side.median_ms for side in sides.values()], rounds)
        times = [[ms / case.runs for ms in each] for each in turns]
        starts = {runner: side.start for runner, side in sides.items()}
        return cls(case, threads, dict(zip(sides, times, strict=True)), starts)

    def median_ms(self, runner: type[Runner]) -> float:
        return median(self.times[runner])

    @property
    def fastest_peer(self) -> type[Runner]:
        return min(self.times.keys() - self.uncounted - {Tenon}, key=self.median_ms)

    @property
    def speeds(self) -> list[float]:
        """The fastest peer's time over tenon's, in each round."""
        pairs = zip(self.times[self.fastest_peer], self.times[Tenon], strict=True)
        return [theirs / ours for theirs, ours in pairs]

    @property
    def speed(self) -> float:
        return median(self.speeds)
