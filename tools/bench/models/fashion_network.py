"""The bundled classifier, in PyTorch and as a Keras model with the same weights."""

import keras
import numpy as np
import torch
from torch import nn

from models.dataset import LABELS, SIDE

CHANNELS = (16, 32, 64)
FINAL_SIDE = SIDE >> len(CHANNELS)


def make_network() -> nn.Sequential:
    """Maps [N, 1, SIDE, SIDE] to logits."""
    layers: list[nn.Module] = []
    for inputs, outputs in zip((1, *CHANNELS), CHANNELS, strict=False):
        layers += [
            nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(),
            nn.MaxPool2d(2),
        ]
    features = CHANNELS[-1] * FINAL_SIDE**2
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.2), nn.Linear(features, len(LABELS)))


def keras_copy(network: nn.Sequential) -> keras.Model:
    """Maps [1, SIDE, SIDE, 1] to probabilities."""
    model = keras.Sequential([keras.Input((SIDE, SIDE, 1), batch_size=1, name="image")])

    def add(layer: keras.Layer, *weights: torch.Tensor) -> None:
        model.add(layer)
        layer.set_weights([np.asarray(weight.detach()) for weight in weights])

    for module in network:
        if isinstance(module, nn.Conv2d):
            convolution = keras.layers.Conv2D(
                module.out_channels, module.kernel_size, padding="same", use_bias=False
            )
            add(convolution, module.weight.permute(2, 3, 1, 0))
        elif isinstance(module, nn.BatchNorm2d):
            statistics = (module.weight, module.bias, module.running_mean, module.running_var)
            add(keras.layers.BatchNormalization(epsilon=module.eps), *statistics)
        elif isinstance(module, nn.ReLU):
            add(keras.layers.ReLU())
        elif isinstance(module, nn.MaxPool2d):
            add(keras.layers.MaxPooling2D(module.kernel_size))
        elif isinstance(module, nn.Flatten):
            add(keras.layers.Flatten())
        elif isinstance(module, nn.Linear):
            # PyTorch flattens channels first and Keras last, so the columns change order.
            planes = module.weight.unflatten(1, (CHANNELS[-1], FINAL_SIDE, FINAL_SIDE))
            kernel = planes.permute(2, 3, 1, 0).flatten(0, 2)
            add(keras.layers.Dense(module.out_features), kernel, module.bias)
    add(keras.layers.Softmax())
    return model
