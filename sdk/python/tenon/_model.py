"""Loading a model, and the options that sessions and trainers share."""

import copy
import difflib
import json
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from tenon import _native
from tenon._errors import InvalidError
from tenon._graph import Graph

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | bytes | Graph

_LEVELS = [logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR]
_LIMITS = ["nodes", "nesting", "tensor_bytes", "folded_bytes", "memory_bytes"]


class Options(TypedDict, total=False):
    """Each option means the same as the command's config key of that name. None is the default."""

    backends: Sequence[str] | str | None
    threads: int | None
    signature: str | None
    shapes: Mapping[str, Sequence[int | None]] | None
    feed: Mapping[str, str] | None
    place_ops: Mapping[str, str] | None
    place_nodes: Mapping[str, str] | None
    strict: bool | None
    scheduler: str | None
    costs: PathLike | None
    executor: str | None
    planner: str | None
    plugin_path: Sequence[PathLike] | PathLike | None
    plugin_options: Mapping[str, Mapping[str, str | float | bool]] | None
    limits: Mapping[str, int] | None
    time_limit_ms: int | None


def check_names(given: Iterable[str], known: list[str], kind: str) -> None:
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            advice = f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(known)}"
            raise InvalidError(f"unknown {kind} '{name}'; {advice}")


def _absolute(path: PathLike) -> str:
    return str(Path(path).absolute())


def plain_options(options: Options) -> dict[str, Any]:
    """Checks the options, and converts them to picklable data with absolute paths."""
    check_names(options, list(Options.__annotations__), "option")
    plain: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
    check_names(plain.get("limits", ()), _LIMITS, "limit")
    for name, count in {**plain, **plain.get("limits", {})}.items():
        if name in ("threads", "time_limit_ms", *_LIMITS) and not 0 <= count < 2**63:
            raise InvalidError(f"'{name}' cannot be {count}; it must be from 0 to 2**63 - 1")
    if isinstance(plain.get("backends"), str):
        plain["backends"] = plain["backends"].split(",")
    if isinstance(folders := plain.get("plugin_path", []), str | os.PathLike):
        folders = [folders]
    plain["plugin_path"] = [_absolute(folder) for folder in folders]
    if "costs" in plain:
        plain["costs"] = _absolute(plain["costs"])
    plain["shapes"] = {
        name: [-1 if size is None else int(size) for size in shape]
        for name, shape in plain.get("shapes", {}).items()
    }
    plain["plugin_options"] = {
        plugin: {name: it if isinstance(it, str) else json.dumps(it) for name, it in values.items()}
        for plugin, values in plain.get("plugin_options", {}).items()
    }
    return copy.deepcopy(plain)


def runtime_options(plain: dict[str, Any]) -> dict[str, Any]:
    """The native classes take the limits beside the other options."""
    return {**plain, **plain.get("limits", {})}


def write_log(lines: Iterable[tuple[int, str]]) -> None:
    for level, line in lines:
        logging.getLogger("tenon").log(_LEVELS[max(0, min(level, 3))], "%s", line)


class Model:
    def __init__(self, source: Source, options: Options) -> None:
        self.options = plain_options(options)
        self.source: str | bytes | Graph
        if isinstance(source, Graph):
            self.source = copy.copy(source)  # Later changes to the graph have no effect.
        elif isinstance(source, bytes | bytearray | memoryview):
            self.source = bytes(source)
        else:
            self.source = _absolute(source)
        content = self.source._builder if isinstance(self.source, Graph) else self.source
        self.native = _native.Model(content, runtime_options(self.options))

    def flush_log(self) -> None:
        write_log(self.native.take_log())
