"""Operators that move data."""

from collections.abc import Iterator

from sweep.case import Case, Fed, onnx, tflite

IMAGE, PIXELS, TOKENS = Fed(1, 64, 56, 56), Fed(1, 56, 56, 64), Fed(1, 197, 768)
TRANSPOSES = [
    (IMAGE, [0, 2, 3, 1]),
    (Fed(1, 3, 224, 224), [0, 2, 3, 1]),
    (Fed(1, 224, 224, 3), [0, 3, 1, 2]),
    (Fed(1, 17, 100, 100), [0, 2, 3, 1]),
    (Fed(1, 197, 12, 64), [0, 2, 1, 3]),
    (Fed(1, 197, 12, 64), [0, 2, 3, 1]),
    (Fed(1, 28, 28, 2, 58), [0, 1, 2, 4, 3]),
    (Fed(1, 3, 2, 2, 128, 128), [0, 1, 4, 2, 5, 3]),
    (Fed(1024, 1024), [1, 0]),
]


def copies() -> Iterator[Case]:
    for x, perm in TRANSPOSES:
        yield from onnx("Transpose", "float32 uint8", x, perm=perm)
        yield from tflite("TRANSPOSE", "float32 qint8", x, perm)
    yield from onnx("Transpose", "float16 int64", IMAGE, perm=[0, 2, 3, 1])
    for axis in (1, 3):
        yield from onnx("Concat", "float32 uint8", IMAGE, IMAGE, axis=axis)
        yield from onnx("Split", "float32", IMAGE, outputs=2, axis=axis, num_outputs=2)
    yield from onnx("Concat", "float32", Fed(30000, 1), Fed(30000, 3), axis=1)
    yield from onnx("Slice", "float32 uint8", IMAGE, [0, 0], [56, 56], [2, 3], [2, 2])
    yield from onnx("Expand", "float32", Fed(1, 64, 1, 1), [1, 64, 56, 56])
    yield from onnx("Tile", "float32", Fed(1, 64, 28, 28), [1, 1, 2, 2])
    yield from onnx("DepthToSpace SpaceToDepth", "float32", IMAGE, blocksize=2)
    for mode in ("constant", "reflect", "edge"):
        yield from onnx("Pad", "float32", IMAGE, [0, 0, 1, 1] * 2, mode=mode)
    yield from tflite("PAD", "float32 qint8", PIXELS, [[0, 0], [1, 1], [1, 1], [0, 0]])


def narrow_copies() -> Iterator[Case]:
    yield from onnx("Concat", "float32 uint8", *[Fed(172, 264, 1)] * 8, axis=2)
    yield from onnx("Split", "float32 uint8", Fed(8400, 4), outputs=4, axis=1, num_outputs=4)
    yield from onnx("Slice", "float32 uint8", Fed(1, 25200, 85), [0], [4], [2])
    yield from onnx("Slice", "float32 uint8", Fed(1, 224, 224, 3), [-1], [-4], [3], [-1])
    yield from onnx("Slice", "float32", IMAGE, [1, 1], [55, 55], [2, 3])
    yield from onnx("Tile", "float32 uint8", Fed(1, 8400, 1), [1, 1, 4])
    yield from onnx("Tile", "float32", Fed(1, 1, 768), [1, 197, 1])
    yield from onnx("DepthToSpace", "float32", Fed(1, 48, 64, 64), blocksize=4, mode="CRD")
    for op, x in [
        ("DEPTH_TO_SPACE", Fed(1, 128, 128, 12)),
        ("SPACE_TO_DEPTH", Fed(1, 256, 256, 3)),
    ]:
        table = op.title().replace("_", "")
        yield from tflite(op, "float32 qint8", x, table=table, blockSize=2)


def paddings() -> Iterator[Case]:
    yield from onnx("Pad", "float32 uint8", Fed(1, 3, 224, 224), [0, 0, 3, 3] * 2, mode="reflect")
    yield from onnx("Pad", "float32", Fed(1, 1, 160000), [0, 0, 1024] * 2, mode="reflect")
    yield from onnx("Pad", "float32", Fed(1, 512, 7, 7), [0, 0, 1, 1] * 2, mode="wrap")
    yield from onnx("Pad", "float32", IMAGE, [0, 0, -1, 2] * 2)
    yield from tflite("PAD", "float32 qint8", Fed(1, 64, 64, 24), [[0, 0]] * 3 + [[0, 4]])
    yield from tflite("PAD", "float32 qint8", Fed(1, 224, 224, 3), [[0, 0]] * 3 + [[0, 1]])
    borders = [[0, 0], [4, 4], [4, 4], [0, 0]]
    yield from tflite(
        "MIRROR_PAD", "float32 qint8", Fed(1, 224, 224, 3), borders, table="MirrorPad"
    )


def cases() -> Iterator[Case]:
    yield from copies()
    yield from narrow_copies()
    yield from paddings()
