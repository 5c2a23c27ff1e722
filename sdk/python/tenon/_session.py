"""Running a model."""

import json
from collections.abc import Sequence
from typing import Any, Unpack, cast

from tenon import _native
from tenon._arrays import Array, Inputs, Port, inputs_for, ports_from, positions_of
from tenon._events import Observer, notify
from tenon._model import Model, Options, Source


class Session:
    """A model that is ready to run, made from a file's path, its bytes, or a `Graph`.

    Threads may share a session, and their runs are serialised. Pickling saves the model and the
    options, so an unpickled session starts with fresh state.
    """

    def __init__(self, model: Source, **options: Unpack[Options]) -> None:
        self._open(Model(model, options))

    def _open(self, model: Model) -> None:
        self._model = model
        try:
            self._native = _native.Session(self._model.native, self._model.options)
        finally:
            self._model.flush_log()
        inputs, outputs, _ = self._native.ports()
        self.inputs: tuple[Port, ...] = ports_from(inputs)
        self.outputs: tuple[Port, ...] = ports_from(outputs)

    def run(self, inputs: Inputs, outputs: Sequence[str] | None = None) -> dict[str, Array]:
        """Runs with the GIL released. Returns the named outputs, or all in the model's order."""
        wanted = self._positions(outputs)
        arrays = self._run(inputs, wanted)
        return {self.outputs[index].name: it for index, it in zip(wanted, arrays, strict=True)}

    def _positions(self, outputs: Sequence[str] | None) -> Sequence[int]:
        if outputs is None:
            return range(len(self.outputs))
        return positions_of(outputs, self.outputs, "output")

    def _run(self, inputs: Inputs, wanted: Sequence[int]) -> list[Array]:
        try:
            return self._native.run(inputs_for(inputs, self.inputs), wanted)
        finally:
            self._model.flush_log()

    def bind(self, inputs: Inputs | None = None) -> "Bindings":
        """Returns new bindings, which run the model repeatedly with almost no overhead."""
        bindings = Bindings(self)
        if inputs is not None:
            bindings.bind(inputs)
        return bindings

    def clone(self) -> "Session":
        """Returns a session that shares this one's packed weights, options and thread pool.

        The clone has its own state, which starts fresh, and the two can run in parallel.
        """
        clone = Session.__new__(Session)
        clone._open(self._model)
        return clone

    def explain(self, inputs: Inputs | None = None) -> dict[str, Any]:
        """Returns the plan, like `tenon explain --json`. Only dynamic-shape inputs are needed."""
        try:
            plan = self._native.explain(inputs_for({} if inputs is None else inputs, self.inputs))
        finally:
            self._model.flush_log()
        return cast(dict[str, Any], json.loads(plan))

    def reset(self) -> None:
        """Resets the model's state, and the inputs named in `feed`, to their initial values."""
        self._native.reset()

    def cancel(self) -> None:
        """Makes the runs in progress on other threads raise `CancelledError`."""
        self._native.cancel()

    def __getstate__(self) -> dict[str, Any]:
        return {"version": 1, "model": self._model.source, "options": self._model.options}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Session.__init__(self, state["model"], **state["options"])


class Bindings:
    """A session's inputs and outputs, kept from run to run. `Session.bind` creates one.

    Only one thread at a time may use it; a call that overlaps another raises `InvalidError`.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._native = _native.Bindings(session._native)
        self._run = self._native.runner()
        self._observer: Observer | None = None

    def bind(self, inputs: Inputs) -> None:
        """Sets the given inputs, and keeps the others.

        A contiguous array of the input's dtype is read in place, so later runs see changes to it.
        Any other value is converted and copied now.
        """
        self._native.bind(inputs_for(inputs, self._session.inputs))

    def run(self) -> None:
        """Runs the model on the bound inputs, with the GIL released."""
        has_messages = True  # A run that fails may have left some too.
        try:
            has_messages = self._run()
        finally:
            if has_messages:
                self._session._model.flush_log()
                notify(self._observer, self._native.take_events())

    def outputs(self, names: Sequence[str] | None = None) -> dict[str, Array]:
        """Returns copies of the last run's named outputs, or of all in the model's order."""
        ports, wanted = self._session.outputs, self._session._positions(names)
        return {ports[index].name: self._native.output(index) for index in wanted}

    def observe(self, observer: Observer | None) -> None:
        """After each later run, calls `observer` with an `Event` per kernel. None stops that."""
        self._native.observe(observer is not None)
        self._observer = observer
