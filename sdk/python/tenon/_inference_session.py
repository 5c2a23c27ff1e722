"""The common parts of ONNX Runtime's Python API, so that a script needs only a new import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from numpy.typing import ArrayLike

from tenon._arrays import Array, Port
from tenon._model import Options, Source
from tenon._session import Session

_ONNX_NAMES = {"float32": "float", "float64": "double"}


@dataclass(frozen=True)
class NodeArg:
    name: str
    type: str
    shape: list[int | str | None]


def _node_arg(port: Port) -> NodeArg:
    element = _ONNX_NAMES.get(port.element, port.element)
    return NodeArg(port.name, f"tensor({element})", list(port.shape or ()))


class SessionOptions:
    """Only `intra_op_num_threads` has an effect. Other attributes may be set, and are ignored."""

    def __init__(self) -> None:
        self.intra_op_num_threads = 0


class InferenceSession:
    """`providers` and their options are ignored; tenon's own `backends` choose the devices."""

    def __init__(
        self,
        path_or_bytes: Source,
        sess_options: SessionOptions | None = None,
        providers: Sequence[Any] | None = None,
        provider_options: Sequence[Any] | None = None,
        **options: Unpack[Options],
    ) -> None:
        if sess_options is not None:
            options.setdefault("threads", sess_options.intra_op_num_threads)
        self._session = Session(path_or_bytes, **options)

    def get_inputs(self) -> list[NodeArg]:
        return [_node_arg(port) for port in self._session.inputs if not port.is_optional]

    def get_outputs(self) -> list[NodeArg]:
        return [_node_arg(port) for port in self._session.outputs]

    def get_providers(self) -> list[str]:
        return ["CPUExecutionProvider"]

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, ArrayLike],
        run_options: object = None,
    ) -> list[Array]:
        return self._session._run(input_feed, self._session._positions(output_names or None))
