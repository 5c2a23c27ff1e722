"""Writes models with their frameworks' own exporters, as users do."""

from pathlib import Path

import keras
import numpy as np
import onnx
import tensorflow as tf
import torch
from numpy.typing import NDArray


def export_onnx(
    network: torch.nn.Module, sample: torch.Tensor, path: Path, **options: object
) -> None:
    """Exports a network with one input of the sample's type into a single file."""
    program = torch.onnx.export(
        network.eval(), (sample,), opset_version=20, verbose=False, **options
    )
    model = program.model_proto
    # The exporter records a Python stack trace on each node, which contains local paths.
    for entry in [model.graph, *model.graph.node]:
        del entry.metadata_props[:]
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, path)


def write_onnx(network: torch.nn.Module, shape: tuple[int, ...], output: str, path: Path) -> None:
    """Exports a network whose input is named "image"."""
    export_onnx(network, torch.zeros(shape), path, input_names=["image"], output_names=[output])


def write_tflite(
    network: keras.Model, path: Path, samples: NDArray[np.float32] | None = None
) -> None:
    """The network's Input fixes the batch size. `samples` calibrate int8 quantisation."""
    converter = tf.lite.TFLiteConverter.from_keras_model(network)
    if samples is not None:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([sample[np.newaxis]] for sample in samples)
    path.write_bytes(converter.convert())
