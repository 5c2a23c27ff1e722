"""Those who race: tenon, through its library, and the peers."""

import ctypes
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from peers.library import Runtime, Session
from peers.runtimes import Array, Feeds, LiteRt, OnnxRuntime, OpenVino, Runner, Step

LIBRARY_VARIABLE = "TENON_RACE_LIBRARY"  # Which the contenders' processes inherit.
PEERS: list[type[Runner]] = [OnnxRuntime, LiteRt, OpenVino]


class Tenon(Runner):
    name = "tenon"

    def __init__(self, model: Path, threads: int, plain: bool = False) -> None:
        self._model = Runtime(Path(os.environ[LIBRARY_VARIABLE]), threads).load(model)
        self._decoder: Session | None = None

    @classmethod
    def load_code(cls) -> Any:
        return ctypes.CDLL(os.environ[LIBRARY_VARIABLE])

    @cached_property
    def session(self) -> Session:
        return Session(self._model)

    def bind(self, inputs: Sequence[Array]) -> None:
        """Further inputs keep their defaults."""
        self.session.bind(dict(zip(self.session.inputs, inputs, strict=False)))
        self.invoke = self.session.invoker()

    def first_output(self) -> Array:
        return self.session.output(0)

    def decode(self, steps: Sequence[Step], cache: Step, feeds: Feeds) -> Array:
        """The cache is the session's state, which starts empty."""
        self._decoder = decoder = self._decoder or Session(self._model, feeds)
        decoder.reset()
        invoke = decoder.invoker()
        for step in steps:
            decoder.bind(step)
            invoke()
        return decoder.output(0)


SIDES: list[type[Runner]] = [Tenon, *PEERS]
