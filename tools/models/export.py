"""Writes models with their frameworks' own exporters, as users do."""

from pathlib import Path

import keras
import onnx
import tensorflow as tf
import torch


def export_onnx(
    network: torch.nn.Module, sample: torch.Tensor, path: Path, **options: object
) -> None:
    """Exports a network with one input of the sample's type into a single file."""
    program = torch.onnx.export(
        network.eval(), (sample,), opset_version=20, verbose=False, **options
    )
    model = program.model_proto
    # The exporter notes a Python stack trace on each node, with the paths of this machine.
    for entry in [model.graph, *model.graph.node]:
        del entry.metadata_props[:]
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, path)


def write_onnx(network: torch.nn.Module, shape: tuple[int, ...], output: str, path: Path) -> None:
    """Exports a network whose input is named "image"."""
    export_onnx(network, torch.zeros(shape), path, input_names=["image"], output_names=[output])


def write_tflite(network: keras.Model, path: Path) -> None:
    """Converts to float32 TFLite. The network's Input fixes the batch size."""
    path.write_bytes(tf.lite.TFLiteConverter.from_keras_model(network).convert())
