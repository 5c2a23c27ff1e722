"""Running a model."""

import json
from collections.abc import Sequence
from typing import Any, Unpack, cast

from tenon import _native
from tenon._arrays import Array, Inputs, Port, inputs_for, ports_from, position_of
from tenon._model import Model, Options, Source


class Session:
    """A model that is ready to run: a file's path, its bytes, or a `Graph`.

    Threads may share it, and their runs take turns. It pickles as its model and its options, so a
    copy starts from fresh state.
    """

    def __init__(self, model: Source, **options: Unpack[Options]) -> None:
        self._model = Model(model, options)
        try:
            self._native = _native.Session(self._model.native, self._model.options)
        finally:
            self._model.pass_on_log()
        inputs, outputs, _ = self._native.ports()
        self.inputs: tuple[Port, ...] = ports_from(inputs)
        self.outputs: tuple[Port, ...] = ports_from(outputs)

    def run(self, inputs: Inputs, outputs: Sequence[str] | None = None) -> dict[str, Array]:
        """Gives the named outputs, or all in the model's order. The GIL is released meanwhile."""
        wanted = self._positions(outputs)
        arrays = self._run(inputs, wanted)
        return {self.outputs[index].name: it for index, it in zip(wanted, arrays, strict=True)}

    def _positions(self, outputs: Sequence[str] | None) -> Sequence[int]:
        if outputs is None:
            return range(len(self.outputs))
        return [position_of(name, self.outputs, "output") for name in outputs]

    def _run(self, inputs: Inputs, wanted: Sequence[int]) -> list[Array]:
        try:
            return self._native.run(inputs_for(inputs, self.inputs), wanted)
        finally:
            self._model.pass_on_log()

    def explain(self, inputs: Inputs | None = None) -> dict[str, Any]:
        """The plan, as `tenon explain --json` has it. Only inputs with open shapes are needed."""
        plan = self._native.explain(inputs_for({} if inputs is None else inputs, self.inputs))
        return cast(dict[str, Any], json.loads(plan))

    def reset(self) -> None:
        """Returns the model's state, and the fed inputs, to their start."""
        self._native.reset()

    def cancel(self) -> None:
        """Has the runs that other threads are in raise `CancelledError`."""
        self._native.cancel()

    def __getstate__(self) -> dict[str, Any]:
        return {"version": 1, "model": self._model.source, "options": self._model.options}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Session.__init__(self, state["model"], **state["options"])
