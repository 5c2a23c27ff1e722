"""Exports the models that training is checked and timed on, all with seeded weights.

Each is NAME.onnx, saved for one sample; NAME.pt, the same network for PyTorch; and NAME.npz, with
`inputs` and their `classes`.
"""

import argparse
import copy
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
import torchvision
from numpy.typing import NDArray
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

from models import dataset, encoder
from models.calibration import calibrate_torch, colour_pictures
from models.export import export_onnx
from models.fashion_network import make_network

CALIBRATION_PICTURES = 32


def vary_norms(network: nn.Module) -> nn.Module:
    """Randomises norm parameters and biases. Ones and zeros hide bugs, and exporters drop them."""
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d | nn.LayerNorm):
            nn.init.uniform_(module.weight, 0.5, 1.5)
            nn.init.normal_(module.bias, 0.5, 0.5)
        elif isinstance(module, nn.Linear) and module.bias is not None and not module.bias.any():
            nn.init.normal_(module.bias, 0, 0.1)
    return network.eval()


def calibrated(network: nn.Module, pictures: NDArray[np.float32]) -> nn.Module:
    calibrate_torch(vary_norms(network), pictures[:CALIBRATION_PICTURES])
    return network


def folded(network: nn.Module) -> nn.Module:
    """A copy with each batch normalisation folded into the convolution before it."""
    network = copy.deepcopy(network)
    for parent in list(network.modules()):
        for (name, layer), (next_name, norm) in pairwise(list(parent.named_children())):
            if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, name, fuse_conv_bn_eval(layer, norm))
                setattr(parent, next_name, nn.Identity())
    return network.requires_grad_()  # Folding creates biases that need no gradient.


def write(stem: Path, network: nn.Module, inputs: NDArray[np.generic]) -> None:
    classes = dataset.load("t10k").classes[: len(inputs)].astype(np.int64)
    np.savez(stem.with_suffix(".npz"), inputs=inputs, classes=classes)
    torch.save(network, stem.with_suffix(".pt"))
    # The exporter's optimiser would fold the batch normalisations.
    has_batch_norm = any(isinstance(module, nn.BatchNorm2d) for module in network.modules())
    sample = torch.from_numpy(inputs[:1])
    export_onnx(network, sample, stem.with_suffix(".onnx"), optimize=not has_batch_norm)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder: Path = parser.parse_args().folder
    torch.manual_seed(0)

    garments = dataset.load("t10k").scaled()[:2048]
    network = calibrated(make_network(), garments)
    write(folder / "small-cnn", folded(network), garments)
    write(folder / "small-cnn-batch-norm", network, garments)

    tokens = torch.randint(encoder.VOCABULARY, (512, encoder.LENGTH))
    write(folder / "transformer", vary_norms(encoder.Encoder()), tokens.numpy())

    large = colour_pictures(16, 224)
    for name, make in [
        ("mobilenet-v2", torchvision.models.mobilenet_v2),
        ("resnet18", torchvision.models.resnet18),
    ]:
        write(folder / name, folded(calibrated(make(), large)), large)

    small = colour_pictures(128, 64)
    small += 0.1 * torch.randn(small.shape).numpy()  # Noise prevents identical patches.
    network = calibrated(torchvision.models.mobilenet_v2(), small)
    write(folder / "mobilenet-v2-64", folded(network), small)
    write(folder / "mobilenet-v2-64-batch-norm", network, small)


if __name__ == "__main__":
    main()
