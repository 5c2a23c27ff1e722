"""Exports the benchmark's models, each as FILE with a sample input beside it in FILE.input.npy.

ResNet-18 is pretrained. The others have seeded, calibrated weights: speed does not depend on them.
"""

import argparse
from pathlib import Path

import keras
import numpy as np
import timm
import torch
import torchvision
from numpy.typing import NDArray

from models.calibration import calibrate_keras, calibrate_torch, colour_pictures
from models.export import write_onnx, write_tflite
from peers.runtimes import peer_for

SIDE = 224
SHAPE = (1, 3, SIDE, SIDE)
CALIBRATION_PICTURES = 32
TORCH_NETWORKS = ["mobilenet_v2", "mobilenet_v3_small", "efficientnet_b0", "resnet50"]
KERAS_NETWORKS = {
    "mobilenet_v2": keras.applications.MobileNetV2,
    "resnet50": keras.applications.ResNet50,
}


def write_resnet18(path: Path) -> None:
    write_onnx(timm.create_model("resnet18.a1_in1k", pretrained=True), SHAPE, "logits", path)


def write_torch(path: Path, pictures: NDArray[np.float32]) -> None:
    torch.manual_seed(0)
    network = torchvision.models.get_model(path.stem)
    for module in network.modules():
        if isinstance(module, torch.nn.Linear):
            torch.nn.init.kaiming_normal_(module.weight)  # Some start so small that logits vanish.
    calibrate_torch(network, pictures)
    write_onnx(network, SHAPE, "logits", path)


def write_keras(path: Path, pictures: NDArray[np.float32]) -> Path:
    """Also writes an int8 version with float input and output, and returns its path."""
    keras.utils.set_random_seed(0)
    network = KERAS_NETWORKS[path.stem](
        input_shape=(SIDE, SIDE, 3), weights=None, classifier_activation=None
    )
    calibrate_keras(network, pictures)
    image = keras.Input((SIDE, SIDE, 3), batch_size=1, name="image")
    model, quantised = keras.Model(image, network(image)), path.with_stem(f"{path.stem}_int8")
    write_tflite(model, path)
    write_tflite(model, quantised, pictures[:8])
    return quantised


def write_sample(model: Path, pictures: NDArray[np.float32]) -> None:
    """Saves the first of two pictures, after checking that the logits tell them apart."""
    peer = peer_for(model)(model, threads=1)
    first, second = (peer.run(picture[np.newaxis]) for picture in pictures)
    largest, change = np.abs(first).max(), np.abs(first - second).max()
    print(f"{model.name}: largest logit {largest:.3g}, which another input moves by {change:.3g}")
    if not (largest > 0.1 and change > 0.05 * largest):
        raise SystemExit(f"the logits of {model} vanish or ignore the input")
    np.save(f"{model}.input.npy", pictures[:1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder: Path = parser.parse_args().folder

    channels_first = colour_pictures(2 + CALIBRATION_PICTURES, SIDE)
    channels_last = np.ascontiguousarray(channels_first.transpose(0, 2, 3, 1))

    write_resnet18(folder / "resnet18.onnx")
    write_sample(folder / "resnet18.onnx", channels_first[:2])
    for name in TORCH_NETWORKS:
        write_torch(folder / f"{name}.onnx", channels_first[2:])
        write_sample(folder / f"{name}.onnx", channels_first[:2])
    for name in KERAS_NETWORKS:
        path = folder / f"{name}.tflite"
        for model in (path, write_keras(path, channels_last[2:])):
            write_sample(model, channels_last[:2])


if __name__ == "__main__":
    main()
