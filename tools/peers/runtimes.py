"""ONNX Runtime and LiteRT behind one interface, for models with one input and one output.

Each imports its wheel only when used, so that a timed process holds just one of them.
"""

from importlib import metadata
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class OnnxRuntime:
    """With `plain`, no graph optimisation: the peer's second path to the same answer."""

    name = "ONNX Runtime"
    wheel = "onnxruntime"

    def __init__(self, model: Path, threads: int, plain: bool = False) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        if plain:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        (image,) = self._session.get_inputs()
        self._input_name: str = image.name
        self.input_shape: tuple[int, ...] = tuple(image.shape)

    def run(self, image: Floats) -> Floats:
        return np.asarray(self._session.run(None, {self._input_name: image})[0])


class LiteRt:
    """With `plain`, the built-in kernels in place of XNNPACK."""

    name = "LiteRT"
    wheel = "ai-edge-litert"

    def __init__(self, model: Path, threads: int, plain: bool = False) -> None:
        from ai_edge_litert.interpreter import Interpreter, OpResolverType

        resolver = (
            OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES if plain else OpResolverType.AUTO
        )
        self._interpreter = Interpreter(
            str(model), num_threads=threads, experimental_op_resolver_type=resolver
        )
        self._interpreter.allocate_tensors()
        (image,) = self._interpreter.get_input_details()
        (output,) = self._interpreter.get_output_details()
        self._input_index: int = image["index"]
        self._output_index: int = output["index"]
        self.input_shape: tuple[int, ...] = tuple(image["shape"].tolist())

    def run(self, image: Floats) -> Floats:
        self._interpreter.set_tensor(self._input_index, image)
        self._interpreter.invoke()
        return np.asarray(self._interpreter.get_tensor(self._output_index))


def peer_for(model: Path) -> type[OnnxRuntime | LiteRt]:
    return LiteRt if model.suffix == ".tflite" else OnnxRuntime


def versions() -> str:
    return ", ".join(
        f"{peer.name} {metadata.version(peer.wheel)}" for peer in (OnnxRuntime, LiteRt)
    )
