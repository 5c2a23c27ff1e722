#!/usr/bin/env python3
"""Draws the pictures for config/examples/tune-shapes.json: a sub-folder for each of five shapes."""

import argparse
import cmath
import math
import random
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

SIDE = 32
NOISE = 12

Shape = Callable[[complex], float]


def polygon(corners: int) -> Shape:
    normals = [cmath.rect(1, math.tau * index / corners) for index in range(corners)]
    apothem = math.cos(math.pi / corners)
    return lambda point: max((point * normal).real for normal in normals) - apothem


def cross(point: complex) -> float:
    near, far = sorted([abs(point.real), abs(point.imag)])
    return max(near - 0.25, far - 1)


# The signed distance function of each shape, at radius 1. It is negative inside.
SHAPES: dict[str, Shape] = {
    "cross": cross,
    "disc": lambda point: abs(point) - 1,
    "ring": lambda point: abs(abs(point) - 0.8) - 0.2,
    "square": polygon(4),
    "triangle": polygon(3),
}


def draw(shape: Shape, rng: random.Random) -> list[bytes]:
    """The rows of a noisy grey picture, with the shape at a random position, size and angle."""
    radius = rng.uniform(0.28, 0.45) * SIDE
    centre = complex(*(rng.uniform(radius, SIDE - radius) for _ in range(2)))
    axis = cmath.rect(radius, rng.uniform(0, math.tau))
    brightness = rng.uniform(100, 255 - NOISE)

    def level(x: int, y: int) -> int:
        outside = radius * shape((complex(x + 0.5, y + 0.5) - centre) / axis)
        return round(brightness * min(max(0.5 - outside, 0), 1) + NOISE * rng.random())

    return [bytes(level(x, y) for x in range(SIDE)) for y in range(SIDE)]


def grey_png(rows: list[bytes]) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIB4x", len(rows[0]), len(rows), 8)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = [chunk(b"IHDR", header), chunk(b"IDAT", pixels), chunk(b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=200, help="pictures per shape (default: 200)")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    for name, shape in SHAPES.items():
        folder = arguments.folder / name
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(arguments.count):
            (folder / f"{number}.png").write_bytes(grey_png(draw(shape, rng)))
    print(f"{arguments.folder} has {arguments.count} pictures of each of: {', '.join(SHAPES)}")


if __name__ == "__main__":
    main()
