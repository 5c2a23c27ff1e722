"""Drives libtenon through its C API, so that one session serves many runs.

The structs are those of tenon.h, as far as they are used. Nothing is released before the process
ends.
"""

import ctypes
import json
from collections.abc import Callable, Mapping, Sequence
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_uint32, c_uint64, c_void_p, pointer
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peers.command import TenonError

Array = NDArray[Any]
Arrays = Mapping[str, Array]

ELEMENTS: dict[int, np.dtype[Any]] = dict(
    enumerate(map(np.dtype, ["float32", "uint8", "int8", "uint16", "int16", "int32", "int64"]), 1)
)


def struct(**fields: Any) -> Any:
    """A struct that starts with its size."""

    class Sized(ctypes.Structure):
        _fields_ = [("struct_size", c_uint32), *fields.items()]

        def __init__(self, **values: Any) -> None:
            super().__init__(struct_size=ctypes.sizeof(self), **values)

    return Sized


Write = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)
Sink = struct(owner=c_void_p, write=Write)
TensorType = struct(
    element=c_int32, rank=c_int32, dims=POINTER(c_int64), names=c_void_p, quantization=c_void_p
)
HostTensor = struct(type=POINTER(TensorType), data=c_void_p, size=c_uint64)
Values = POINTER(POINTER(struct(id=c_uint32, name=c_char_p, type=POINTER(TensorType))))
Signature = struct(
    input_count=c_uint32,
    output_count=c_uint32,
    inputs=Values,
    outputs=Values,
    state_count=c_uint32,
    states=Values,
)
RuntimeOptions = struct(
    threads=c_uint32,
    plugin_path_count=c_uint32,
    plugin_option_count=c_uint32,
    plugin_paths=c_void_p,
    plugin_options=c_void_p,
    log=c_void_p,
    log_self=c_void_p,
)
Feed = struct(output=c_char_p, input=c_char_p)
SessionOptions = struct(
    backend_count=c_uint32,
    backends=c_void_p,
    scheduler=c_char_p,
    executor=c_char_p,
    planner=c_char_p,
    strict=c_uint32,
    shape_count=c_uint32,
    shapes=c_void_p,
    unoptimized=c_uint32,
    feed_count=c_uint32,
    feeds=POINTER(POINTER(Feed)),
)


def collector(texts: list[str]) -> Any:
    return byref(Sink(write=Write(lambda _, text: texts.append(text.decode(errors="replace")))))


def host_tensor(array: Array) -> Any:
    """Points into a contiguous array, which the caller keeps alive."""
    (element,) = (number for number, dtype in ELEMENTS.items() if dtype == array.dtype)
    kind = TensorType(element=element, rank=array.ndim, dims=(c_int64 * array.ndim)(*array.shape))
    return HostTensor(type=pointer(kind), data=array.ctypes.data, size=array.nbytes)


def pointers(kind: Any, items: Sequence[object]) -> Any:
    return (POINTER(kind) * len(items))(*(POINTER(kind)(item) for item in items))


class Runtime:
    def __init__(self, library: Path, threads: int = 0) -> None:
        self.api = ctypes.CDLL(str(library))
        self.api.tenon_session_signature.restype = POINTER(Signature)
        self._handle = self.create("tenon_runtime_create", byref(RuntimeOptions(threads=threads)))

    def call(self, function: str, *arguments: object) -> None:
        errors: list[str] = []
        if getattr(self.api, function)(*arguments, collector(errors)) != 0:
            raise TenonError(f"{function}: {''.join(errors)}")

    def create(self, function: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self.call(function, *arguments, byref(handle))
        return handle

    def load(self, path: Path) -> "Model":
        return Model(self, self.create("tenon_model_load", self._handle, bytes(path), None))


class Model:
    def __init__(self, runtime: Runtime, handle: c_void_p) -> None:
        self.runtime = runtime
        self.handle = handle


class Session:
    """`feeds` maps outputs to the inputs that they become in the next run."""

    def __init__(self, model: Model, feeds: Mapping[str, str] | None = None) -> None:
        pairs = [Feed(output=o.encode(), input=i.encode()) for o, i in (feeds or {}).items()]
        options = SessionOptions(feed_count=len(pairs), feeds=pointers(Feed, pairs))
        self._runtime = runtime = model.runtime
        self._handle = session = runtime.create(
            "tenon_session_create", model.handle, byref(options)
        )
        self._bindings = runtime.create("tenon_bindings_create", session)
        signature = runtime.api.tenon_session_signature(session).contents
        self.inputs = [signature.inputs[i][0].name.decode() for i in range(signature.input_count)]
        self._bound: dict[str, Array] = {}

    def run(self, inputs: Arrays) -> Array:
        """Gives the first output."""
        self.bind(inputs)
        self._runtime.call("tenon_run", self._bindings)
        return self.output(0)

    def bind(self, inputs: Arrays) -> None:
        for name, array in inputs.items():
            self._bind(name, np.require(array, requirements="C"))

    def invoker(self) -> Callable[[], None]:
        """Gives a function that runs on what is bound, at little cost of its own."""
        errors: list[str] = []
        run, sink = self._runtime.api.tenon_run, collector(errors)

        def invoke() -> None:
            if run(self._bindings, sink) != 0:  # Holding `self` keeps the inputs alive.
                raise TenonError(f"tenon_run: {errors[-1]}")

        return invoke

    def reset(self) -> None:
        self._runtime.api.tenon_session_reset(self._handle)

    def output(self, index: int) -> Array:
        shown = POINTER(HostTensor)()
        self._runtime.call("tenon_bindings_get_output", self._bindings, index, byref(shown))
        kind = shown[0].type[0]
        contents = ctypes.string_at(shown[0].data, shown[0].size)
        return np.frombuffer(contents, ELEMENTS[kind.element]).reshape(kind.dims[: kind.rank])

    def memory(self) -> dict[str, Any]:
        """What tenon_explain says of the memory for the last inputs."""
        report: list[str] = []
        self._runtime.call("tenon_explain", self._bindings, collector(report))
        return dict(json.loads("".join(report))["memory"])

    def _bind(self, name: str, array: Array) -> None:
        self._bound[name] = array  # Runs read it where it lies.
        tensor = host_tensor(array)
        index = self.inputs.index(name)
        self._runtime.call("tenon_bindings_set_input", self._bindings, index, byref(tensor))
