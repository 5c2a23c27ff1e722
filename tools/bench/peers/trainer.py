"""Drives libtenon-train, for models with one input and one target. The structs are train.h's."""

import json
from collections.abc import Callable, Mapping
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_double, c_uint32, c_uint64, c_void_p
from typing import Any

import numpy as np

from peers.library import (
    Array,
    Arrays,
    HostTensor,
    Model,
    Signature,
    collector,
    host_tensor,
    pointers,
    struct,
)

VALUE, GRADIENT = 0, 1

Setting = struct(name=c_char_p, value=c_double)
TrainerOptions = struct(
    target_count=c_uint32,
    session=c_void_p,
    loss=c_char_p,
    reduction=c_char_p,
    optimizer=c_char_p,
    settings=POINTER(POINTER(Setting)),
    setting_count=c_uint32,
    trainable_count=c_uint32,
    trainable=c_void_p,
    last_layers=c_uint32,
    reinitialize_count=c_uint32,
    reinitialize=c_void_p,
    classes=c_uint64,
    seed=c_uint64,
    memory_budget_bytes=c_uint64,
)
Tensors = POINTER(POINTER(HostTensor))
Batch = struct(input_count=c_uint32, target_count=c_uint32, inputs=Tensors, targets=Tensors)
Metrics = struct(loss=c_double, predictions=c_uint64, correct=c_uint64)
ParameterArgs = struct(index=c_uint32, part=c_uint32, items=c_void_p, count=c_uint64)
Event = struct(
    kind=c_uint32,
    name=c_char_p,
    detail=c_char_p,
    backend=c_char_p,
    bytes=c_uint64,
    start_ns=c_uint64,
    end_ns=c_uint64,
)
OnEvent = CFUNCTYPE(None, c_void_p, POINTER(Event))
Observer = struct(owner=c_void_p, on_event=OnEvent)


def batch_of(inputs: Array, targets: Array) -> Any:
    return Batch(
        input_count=1,
        target_count=1,
        inputs=pointers(HostTensor, [host_tensor(inputs)]),
        targets=pointers(HostTensor, [host_tensor(targets)]),
    )


class Trainer:
    """`options` are further fields of tenon_trainer_options."""

    def __init__(
        self, model: Model, optimizer: str, settings: Mapping[str, float], **options: object
    ) -> None:
        listed = [Setting(name=name.encode(), value=value) for name, value in settings.items()]
        chosen = TrainerOptions(
            optimizer=optimizer.encode(),
            settings=pointers(Setting, listed),
            setting_count=len(listed),
            **options,
        )
        self._runtime = runtime = model.runtime
        self._handle = runtime.create("tenon_trainer_create", model.handle, byref(chosen))
        runtime.api.tenon_trainer_signature.restype = POINTER(Signature)
        signature = runtime.api.tenon_trainer_signature(self._handle).contents
        states = (signature.states[index][0] for index in range(signature.state_count))
        self._shapes = {s.name.decode(): s.type[0].dims[: s.type[0].rank] for s in states}

    def step(self, inputs: Array, targets: Array) -> float:
        """Gives the loss before the update."""
        return self._loss("step", inputs, targets)

    def compute_gradients(self, inputs: Array, targets: Array) -> float:
        return self._loss("compute_gradients", inputs, targets)

    def apply_gradients(self) -> None:
        self._call("apply_gradients")

    def read(self, part: int) -> dict[str, Array]:
        """The VALUE or GRADIENT of each parameter, by name."""
        arrays = {name: np.empty(shape, np.float32) for name, shape in self._shapes.items()}
        self._copy("read", part, arrays)
        return arrays

    def write(self, part: int, arrays: Arrays) -> None:
        self._copy("write", part, {n: np.ascontiguousarray(a) for n, a in arrays.items()})

    def explain(self, inputs: Array, targets: Array) -> dict[str, Any]:
        report: list[str] = []
        self._call("explain", byref(batch_of(inputs, targets)), collector(report))
        return dict(json.loads("".join(report)))

    def observe(self, on_event: Callable[[Any], None]) -> None:
        self._observer = Observer(on_event=OnEvent(lambda _, event: on_event(event[0])))
        self._call("set_observer", byref(self._observer))

    def _call(self, action: str, *arguments: object) -> None:
        self._runtime.call(f"tenon_trainer_{action}", self._handle, *arguments)

    def _loss(self, action: str, inputs: Array, targets: Array) -> float:
        metrics = Metrics()
        self._call(action, byref(batch_of(inputs, targets)), byref(metrics))
        return float(metrics.loss)

    def _copy(self, action: str, part: int, arrays: Arrays) -> None:
        for index, name in enumerate(self._shapes):
            array = arrays[name]
            args = ParameterArgs(index=index, part=part, items=array.ctypes.data, count=array.size)
            self._call(action, byref(args))
