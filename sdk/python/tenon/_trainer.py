"""Fine-tuning a model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from tenon import _native
from tenon._arrays import Array, Inputs, by_position, converted, inputs_for, ports_from
from tenon._errors import InvalidError
from tenon._model import Model, Options, PathLike, Source


@dataclass(frozen=True)
class Metrics:
    loss: float
    accuracy: float | None
    """From 0 to 1, or None for "mse"."""


def _metrics(loss: float, predictions: int, correct: int) -> Metrics:
    return Metrics(loss, correct / predictions if predictions else None)


def _patterns(patterns: Sequence[str] | str) -> list[str]:
    return [patterns] if isinstance(patterns, str) else list(patterns)


class Trainer:
    """Trains a copy of a model's parameters. The arguments are the keys of a training config."""

    def __init__(
        self,
        model: Source,
        *,
        loss: str = "cross_entropy",
        reduction: str = "mean",
        optimizer: str = "sgd",
        learning_rate: float | None = None,
        optimizer_settings: Mapping[str, float] | None = None,
        trainable: Sequence[str] | str = (),
        last_layers: int = 0,
        reinitialize: Sequence[str] | str = (),
        classes: int = 0,
        seed: int = 0,
        memory_budget_bytes: int = 0,
        target_count: int = 1,
        **options: Unpack[Options],
    ) -> None:
        settings = dict(optimizer_settings or {})
        if learning_rate is not None:
            settings["learning_rate"] = learning_rate
        self._takes_classes = loss == "cross_entropy"
        self._model = Model(model, options)
        training = {
            "loss": loss,
            "reduction": reduction,
            "optimizer": optimizer,
            "settings": settings,
            "trainable": _patterns(trainable),
            "last_layers": last_layers,
            "reinitialize": _patterns(reinitialize),
            "classes": classes,
            "seed": seed,
            "memory_budget_bytes": memory_budget_bytes,
            "target_count": target_count,
        }
        self._native = _native.Trainer(self._model.native, self._model.options | training)
        self._inputs, self._targets, self._parameters = map(ports_from, self._native.ports())
        self._model.pass_on_log()

    def _target(self, value: ArrayLike) -> Array:
        is_class = self._takes_classes and np.asarray(value).dtype.kind in "iu"
        return converted(value, np.dtype(np.int64 if is_class else np.float32), "a target")

    def _batch(self, inputs: Inputs, targets: Inputs) -> tuple[list[Array], list[Array]]:
        self._model.pass_on_log()
        given = inputs_for(inputs, self._inputs)
        wanted = by_position(targets, self._targets, "target")
        for found, ports in ((given, self._inputs), (wanted, self._targets)):
            if missing := [port.name for index, port in enumerate(ports) if index not in found]:
                raise InvalidError(f"the batch has nothing for {', '.join(missing)}")
        return (
            [given[index] for index in sorted(given)],
            [self._target(wanted[index]) for index in sorted(wanted)],
        )

    def step(self, inputs: Inputs, targets: Inputs) -> Metrics:
        """Learns from a batch, whose first axis counts samples. The metrics are from before."""
        return _metrics(*self._native.step(*self._batch(inputs, targets)))

    def evaluate(self, inputs: Inputs, targets: Inputs) -> Metrics:
        return _metrics(*self._native.evaluate(*self._batch(inputs, targets)))

    def set_learning_rate(self, rate: float) -> None:
        self._native.set_learning_rate(rate)

    def parameters(self) -> dict[str, Array]:
        """Copies of those that are trained."""
        return {port.name: self._native.read(index) for index, port in enumerate(self._parameters)}

    def save(self, path: PathLike, epoch: int = 0, sample: int = 0) -> None:
        """Writes a checkpoint, with the place in the data that `load` gives back."""
        self._native.save(os.fsencode(path), epoch, sample)

    def load(self, path: PathLike) -> tuple[int, int]:
        return self._native.load(os.fsencode(path))

    def export(self, path: PathLike) -> None:
        """Writes the model's file again, in its own format, with the present parameters."""
        self._native.export(os.fsencode(path))
