"""Times several runtimes on one case, in alternating rounds."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from statistics import median

from inference.cases import Case
from inference.runners import Tenon
from peers.runtimes import Runner
from peers.timing import alternate, speedups
from peers.worker import Startup, Timed, WorkerProcess


def set_up(runner: type[Runner], case: Case, threads: int) -> Callable[[], Timed]:
    runner.import_module()
    return lambda: case.prepare(runner(case.model, threads))


def start_worker(runner: type[Runner], case: Case, threads: int) -> WorkerProcess:
    return WorkerProcess(partial(set_up, runner, case, threads))


@dataclass(frozen=True)
class TimingRounds:
    case: Case
    threads: int
    times: dict[type[Runner], list[float]]  # Milliseconds per run, for each round.
    startups: dict[type[Runner], Startup]
    uncounted: set[type[Runner]] = field(default_factory=set)

    @classmethod
    def run(
        cls, peers: Sequence[type[Runner]], case: Case, threads: int, rounds: int
    ) -> "TimingRounds":
        runners: list[type[Runner]] = [Tenon, *peers]
        with ExitStack() as stack:
            workers = {
                runner: stack.enter_context(start_worker(runner, case, threads))
                for runner in runners
            }
            results = alternate([worker.median_ms for worker in workers.values()], rounds)
        times = [[ms / case.runs for ms in each] for each in results]
        startups = {runner: worker.startup for runner, worker in workers.items()}
        return cls(case, threads, dict(zip(workers, times, strict=True)), startups)

    def median_ms(self, runner: type[Runner]) -> float:
        return median(self.times[runner])

    @property
    def fastest_peer(self) -> type[Runner]:
        return min(self.times.keys() - self.uncounted - {Tenon}, key=self.median_ms)

    @property
    def speeds(self) -> list[float]:
        """The fastest peer's time over tenon's, in each round."""
        return speedups(self.times[Tenon], self.times[self.fastest_peer])

    @property
    def speed(self) -> float:
        return median(self.speeds)
