"""Per-kernel timings, for profiling runs and training steps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

_KINDS = {0: "kernel", 1: "transfer"}


@dataclass(frozen=True)
class Event:
    """A kernel that ran, or a tensor that was copied between backends."""

    kind: str
    """Either "kernel" or "transfer". Later versions may add others."""
    name: str
    """The name of the kernel's first node, or of the tensor that was copied."""
    detail: str
    """A kernel's operators, as "Conv+Relu", or a transfer's source and target, as "a -> b"."""
    backend: str
    written_bytes: int
    start_ns: int
    """Like `end_ns`, this uses the clock of `time.monotonic_ns`."""
    end_ns: int
    thread: int
    """A small number; 0 is the thread that started the run."""


Observer: TypeAlias = Callable[[Event], object]


def notify(observer: Observer | None, events: Iterable[tuple[Any, ...]]) -> None:
    if observer is not None:
        for kind, *fields in events:
            observer(Event(_KINDS.get(kind, "other"), *fields))
