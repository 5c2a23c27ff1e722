"""The peers behind one interface.

Each imports its package only when used, so that a timed process loads just one runtime.
"""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Array = NDArray[Any]
Feeds = Mapping[str, str]  # From outputs to the inputs that they become in the next step.
Arrays = Mapping[str, Array]


class Runner(ABC):
    """A runtime with a model loaded. `plain` turns off graph optimisation or delegates."""

    name: ClassVar[str]
    wheel: ClassVar[str]
    module: ClassVar[str]
    suffixes: ClassVar[set[str]] = {".onnx", ".tflite"}
    input_shape: tuple[int, ...]
    invoke: Callable[[], object]  # Runs on the bound inputs, with minimal Python overhead.

    @abstractmethod
    def __init__(self, model: Path, threads: int, plain: bool = False) -> None: ...

    @classmethod
    def import_module(cls) -> Any:
        return importlib.import_module(cls.module)

    @abstractmethod
    def bind(self, inputs: Sequence[Array]) -> None: ...

    @abstractmethod
    def first_output(self) -> Array: ...

    def run(self, *inputs: Array) -> Array:
        self.bind(inputs)
        self.invoke()
        return self.first_output()

    def decode(self, steps: Sequence[Arrays], cache: Arrays, feeds: Feeds) -> Array:
        """Runs the steps, starting from the KV `cache`, and returns the last step's logits."""
        raise NotImplementedError(f"{self.name} is not set up to decode")


class OnnxRuntime(Runner):
    name, wheel, module = "ONNX Runtime", "onnxruntime", "onnxruntime"
    suffixes: ClassVar = {".onnx"}

    def __init__(self, model: Path, threads: int, plain: bool = False) -> None:
        onnxruntime = self.import_module()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        if plain:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._binding = binding = self._session.io_binding()
        self.input_shape = tuple(self._session.get_inputs()[0].shape)
        self.invoke = lambda: self._session.run_with_iobinding(binding)

    def bind(self, inputs: Sequence[Array]) -> None:
        self._inputs = [np.require(array, requirements="C") for array in inputs]
        for port, array in zip(self._session.get_inputs(), self._inputs, strict=True):
            self._binding.bind_cpu_input(port.name, array)
        for port in self._session.get_outputs():
            self._binding.bind_output(port.name)

    def first_output(self) -> Array:
        return np.array(self._binding.get_outputs()[0].numpy())

    def decode(self, steps: Sequence[Arrays], cache: Arrays, feeds: Feeds) -> Array:
        wanted = [self._session.get_outputs()[0].name, *feeds]
        for step in steps:
            logits, *present = self._session.run(wanted, {**step, **cache})
            cache = dict(zip(feeds.values(), present, strict=True))
        return np.asarray(logits)


class LiteRt(Runner):
    name, wheel, module = "LiteRT", "ai-edge-litert", "ai_edge_litert.interpreter"
    suffixes: ClassVar = {".tflite"}

    def __init__(self, model: Path, threads: int, plain: bool = False) -> None:
        litert = self.import_module()
        resolver = litert.OpResolverType["BUILTIN_WITHOUT_DEFAULT_DELEGATES" if plain else "AUTO"]
        self._interpreter = litert.Interpreter(
            str(model), num_threads=threads, experimental_op_resolver_type=resolver
        )
        self._interpreter.allocate_tensors()
        self._ports = self._interpreter.get_input_details()
        self._output = self._interpreter.get_output_details()[0]["index"]
        self.input_shape = tuple(self._ports[0]["shape"].tolist())
        self.invoke = self._interpreter.invoke

    def bind(self, inputs: Sequence[Array]) -> None:
        for port, array in zip(self._ports, inputs, strict=True):
            self._interpreter.set_tensor(port["index"], array)

    def first_output(self) -> Array:
        return np.asarray(self._interpreter.get_tensor(self._output))


class OpenVino(Runner):
    name, wheel, module = "OpenVINO", "openvino", "openvino"

    def __init__(self, model: Path, threads: int, plain: bool = False) -> None:
        self._openvino = self.import_module()
        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            # By default it may round activations and caches to 16 or 8 bits.
            "INFERENCE_PRECISION_HINT": "f32",
            "KV_CACHE_PRECISION": "f32",
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
        }
        compiled = self._openvino.Core().compile_model(model, "CPU", settings)
        self._request = request = compiled.create_infer_request()
        self.invoke = lambda: request.infer(share_outputs=True)

    def bind(self, inputs: Sequence[Array]) -> None:
        for index, array in enumerate(inputs):
            self._request.set_input_tensor(index, self._openvino.Tensor(array))

    def first_output(self) -> Array:
        return np.array(self._request.get_output_tensor(0).data)

    def decode(self, steps: Sequence[Arrays], cache: Arrays, feeds: Feeds) -> Array:
        for step in steps:
            results = self._request.infer({**step, **cache}, share_outputs=True)
            cache = {past: results[present] for present, past in feeds.items()}
        return self.first_output()


def peer_for(model: Path) -> type[OnnxRuntime | LiteRt]:
    """The runtime that the model's format comes from."""
    return LiteRt if model.suffix == ".tflite" else OnnxRuntime
