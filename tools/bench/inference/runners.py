"""The runtimes that are compared: tenon, through its Python package, and its peers."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from peers.runtimes import Array, Arrays, Feeds, LiteRt, OnnxRuntime, OpenVino, Runner

if TYPE_CHECKING:
    import tenon


class Tenon(Runner):
    name = module = "tenon"

    def __init__(self, model: Path, threads: int, plain: bool = False) -> None:
        self._model, self._threads = model, threads
        self._session: tenon.Session | None = None

    def _open(self, feeds: Feeds | None = None) -> "tenon.Session":
        """Creates the session on first use, since a decoder's feeds are only known then."""
        if self._session is None:
            logging.getLogger("tenon").setLevel(logging.ERROR)  # Fallbacks would break the tables.
            self._session = self.import_module().Session(
                self._model, threads=self._threads, feed=feeds
            )
            self._bindings: tenon.Bindings = self._session.bind()
            self._first_output = self._session.outputs[0].name
            self.invoke = self._bindings.run
        return self._session

    def bind(self, inputs: Sequence[Array]) -> None:
        """Any further inputs of the model keep their defaults."""
        names = [port.name for port in self._open().inputs]
        self._bindings.bind(dict(zip(names, inputs, strict=False)))

    def first_output(self) -> Array:
        return self._bindings.outputs([self._first_output])[self._first_output]

    def backend_times(self, run: Callable[[], object], runs: int = 5) -> Counter[str]:
        """The nanoseconds that each backend's kernels take in `runs` calls of `run`."""
        events: list[tenon.Event] = []
        run()
        self._bindings.observe(events.append)
        for _ in range(runs):
            run()
        self._bindings.observe(None)
        times: Counter[str] = Counter()
        for event in events:
            times[event.backend] += event.end_ns - event.start_ns
        return times

    def reference_share(self, run: Callable[[], object]) -> float:
        """The part of the kernels' time in `run` that the `reference` backend takes."""
        times = self.backend_times(run)
        return times["reference"] / max(times.total(), 1)

    def decode(self, steps: Sequence[Arrays], cache: Arrays, feeds: Feeds) -> Array:
        """Ignores `cache`: the KV cache is the session's own state, and starts empty."""
        self._open(feeds).reset()
        for step in steps:
            self._bindings.bind(step)
            self._bindings.run()
        return self.first_output()


PEERS: list[type[Runner]] = [OnnxRuntime, LiteRt, OpenVino]
RUNNERS: list[type[Runner]] = [Tenon, *PEERS]
