"""The benchmark's cases: models with their inputs."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from peers.command import sample_input
from peers.hub_checks import CACHE_FEEDS, EMPTY_CACHE, sentences, step_inputs
from peers.runtimes import Array, Runner

DECODED_TOKENS = 32


@dataclass(frozen=True)
class Case:
    name: str
    model: Path
    inputs: list[Array] = field(default_factory=list)
    mean_error: float = 0  # The case's own limit for its first output, if it states one.
    runs = 1  # How many times the function from `prepare` runs the model.

    def answer(self, runner: Runner) -> Array:
        return runner.run(*self.inputs)

    def prepare(self, runner: Runner) -> Callable[[], object]:
        """Returns the function to time."""
        runner.bind(self.inputs)
        return runner.invoke


class Decoding(Case):
    """Decodes one token at a time from an empty KV cache, so that every step has new shapes."""

    runs = DECODED_TOKENS

    def answer(self, runner: Runner) -> Array:
        return self.prepare(runner)()

    def prepare(self, runner: Runner) -> Callable[[], Array]:
        tokens = np.random.default_rng(0).integers(1000, 30000, (self.runs, 1, 1))
        steps = [step_inputs(token, past) for past, token in enumerate(tokens)]
        return lambda: runner.decode(steps, EMPTY_CACHE, CACHE_FEEDS)


def of_file(model: Path, name: str = "") -> Case:
    return Case(name or model.name, model, [np.load(sample_input(model))])


def of_sentence(model: Path, name: str) -> Case:
    return Case(name, model, list(sentences(1, 128).values()))


def of_path(path: Path) -> Case:
    """A model with an input beside it, or a folder with a case.json."""
    if not path.is_dir():
        return of_file(path)
    listed = json.loads((path / "case.json").read_text())
    inputs = [np.load(path / f"input_{index}.npy") for index in range(len(listed["inputs"]))]
    if "--stream" in listed.get("flags", []):
        inputs = [array[0] for array in inputs]
    limits = listed.get("outputs", [{}])[0]
    return Case(path.name, path / listed["model"], inputs, limits.get("mean_error", 0))


def of_decoder(model: Path, name: str) -> Case:
    return Decoding(name, model)


STANDARD = {
    "mobilenet-v2": (of_file, "mobilenet_v2.onnx"),
    "mobilenet-v3-small": (of_file, "mobilenet_v3_small.onnx"),
    "efficientnet-b0": (of_file, "efficientnet_b0.onnx"),
    "resnet-18": (of_file, "resnet18.onnx"),
    "resnet-50": (of_file, "resnet50.onnx"),
    "minilm": (of_sentence, "minilm/float.onnx"),
    "distilgpt2": (of_decoder, "distilgpt2/torchscript.onnx"),
    "minilm-int8": (of_sentence, "minilm/quantised.onnx"),
    "distilgpt2-4bit": (of_decoder, "distilgpt2/four-bit.onnx"),
    "tflite-mobilenet-v2": (of_file, "mobilenet_v2.tflite"),
    "tflite-resnet-50": (of_file, "resnet50.tflite"),
    "tflite-mobilenet-v2-int8": (of_file, "mobilenet_v2_int8.tflite"),
    "tflite-resnet-50-int8": (of_file, "resnet50_int8.tflite"),
}

# Case folders of other kinds of model. The kernels were never profiled on the held-out ones.
FURTHER = [
    *("whisper-tiny-encoder", "piper", "yamnet", "palm-detection", "lraspp", "deeplab-int8"),
    *("pose-landmark", "srvgg", "ppocr-rec", "dinov2-small"),
]
HELD_OUT = ["wav2vec2-base", "detr-resnet-50", "hand-landmark", "ppocr-det", "mobilevit-s"]
GROUPS = {"standard": list(STANDARD), "further": FURTHER, "held-out": HELD_OUT}


def find_case(name: str, standard_folder: Path, further_folder: Path) -> Case:
    """`name` is that of a model in one of the groups, or a path."""
    if name in FURTHER + HELD_OUT:
        return of_path(further_folder / name)
    if name not in STANDARD:
        return of_path(Path(name))
    make, file = STANDARD[name]
    return make(standard_folder / file, name)
