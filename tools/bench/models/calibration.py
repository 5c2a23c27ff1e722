"""Gives untrained networks realistic activations.

With default initialisation the signal fades layer by layer, the logits end up near zero, and any
runtime would pass a comparison. Batch-norm statistics measured on data keep every layer in range.
"""

import keras
import numpy as np
import torch
from numpy.typing import NDArray

from models import dataset


def colour_pictures(count: int, side: int) -> NDArray[np.float32]:
    """Returns [count, 3, side, side], standardised: an enlarged garment in each channel."""
    garments = torch.from_numpy(dataset.load("t10k").scaled()[: 3 * count])
    enlarged = torch.nn.functional.interpolate(garments, size=side, mode="bilinear")
    standardised = (enlarged - enlarged.mean()) / enlarged.std()
    return np.asarray(standardised.reshape(count, 3, side, side))


def calibrate_torch(network: torch.nn.Module, pictures: NDArray[np.float32]) -> None:
    network.eval()
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0  # This batch replaces the statistics.
            module.train()
    with torch.no_grad():
        network(torch.from_numpy(pictures))
    network.eval()


def calibrate_keras(network: keras.Model, pictures: NDArray[np.float32]) -> None:
    for layer in network.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0  # Keras's momentum is 1 minus PyTorch's.
    network(pictures, training=True)
