"""An Inception-like network with seeded weights: GoogLeNet's layers and widths, without its LRN.

It is the whole network at 224x224, so times include the stem and classifier, which do not branch.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper

from peers.command import sample_input
from peers.onnx_graph import save_graph

SHAPE = (1, 3, 224, 224)
CLASSES = 1000


class Widths(NamedTuple):
    """The channels of a block's convolutions."""

    point: int
    before_3x3: int
    of_3x3: int
    before_5x5: int
    of_5x5: int
    after_pool: int


STAGES = [
    [Widths(64, 96, 128, 16, 32, 32), Widths(128, 128, 192, 32, 96, 64)],
    [
        Widths(192, 96, 208, 16, 48, 64),
        Widths(160, 112, 224, 24, 64, 64),
        Widths(128, 128, 256, 24, 64, 64),
        Widths(112, 144, 288, 32, 64, 64),
        Widths(256, 160, 320, 32, 128, 128),
    ],
    [Widths(256, 160, 320, 32, 128, 128), Widths(384, 192, 384, 48, 128, 128)],
]


class Features(NamedTuple):
    name: str
    channels: int


class Network:
    def __init__(self) -> None:
        self.random = np.random.default_rng(0)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, NDArray[np.float32]] = {}

    def add(self, op: str, name: str, *inputs: str, **attributes: object) -> str:
        self.nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
        return name

    def weights(self, name: str, *shape: int) -> tuple[str, str]:
        """Adds He-initialised weights and a bias, and returns their names."""
        deviation = np.sqrt(2 / np.prod(shape[1:]))
        arrays = {
            f"{name}/weights": self.random.normal(0, deviation, shape),
            f"{name}/bias": self.random.normal(0, 0.1, shape[0]),
        }
        self.constants |= {key: array.astype(np.float32) for key, array in arrays.items()}
        return f"{name}/weights", f"{name}/bias"

    def conv(self, name: str, x: Features, channels: int, side: int, stride: int = 1) -> Features:
        weights = self.weights(name, channels, x.channels, side, side)
        sums = self.add("Conv", name, x.name, *weights, pads=[side // 2] * 4, strides=[stride] * 2)
        return Features(self.add("Relu", f"{name}/relu", sums), channels)

    def pool(self, name: str, x: Features, stride: int) -> Features:
        self.add("MaxPool", name, x.name, kernel_shape=[3, 3], pads=[1] * 4, strides=[stride] * 2)
        return Features(name, x.channels)

    def block(self, name: str, x: Features, widths: Widths) -> Features:
        point = self.conv(f"{name}/1x1", x, widths.point, 1)
        small = self.conv(f"{name}/3x3/reduce", x, widths.before_3x3, 1)
        small = self.conv(f"{name}/3x3", small, widths.of_3x3, 3)
        large = self.conv(f"{name}/5x5/reduce", x, widths.before_5x5, 1)
        large = self.conv(f"{name}/5x5", large, widths.of_5x5, 5)
        pooled = self.pool(f"{name}/pool", x, 1)
        pooled = self.conv(f"{name}/pool/project", pooled, widths.after_pool, 1)
        branches = [point, small, large, pooled]
        joined = self.add("Concat", f"{name}/concat", *(branch.name for branch in branches), axis=1)
        return Features(joined, sum(branch.channels for branch in branches))


def write_inception(path: Path) -> None:
    """Writes the model, with a sample input beside it."""
    net = Network()
    x = net.pool("stem/pool", net.conv("stem/7x7", Features("image", 3), 64, 7, stride=2), 2)
    x = net.conv("stem/3x3", net.conv("stem/1x1", x, 64, 1), 192, 3)
    for stage, blocks in enumerate(STAGES, start=3):
        x = net.pool(f"pool{stage}", x, 2)
        for letter, widths in zip("abcde", blocks, strict=False):
            x = net.block(f"block{stage}{letter}", x, widths)
    flat = net.add("Flatten", "head/flat", net.add("GlobalAveragePool", "head/mean", x.name))
    net.add("Gemm", "logits", flat, *net.weights("head", CLASSES, x.channels), transB=1)
    save_graph(path, net.nodes, net.constants, SHAPE, (1, CLASSES))
    np.save(sample_input(path), net.random.normal(size=SHAPE).astype(np.float32))
