"""One-operator TFLite models, which cover the options of each operator."""

from itertools import product

import numpy as np

from tflite_case import Case, Fed
from tflite_models import NONE, RELU, RELU6, RELU_N1_TO_1, SAME, VALID, ints, options, reals

IMAGE = reals(2, 7, 6, 4)
BLOCK = reals(3, 4, 5)
WHOLE = (BLOCK * 10).astype(np.int32)
TWICE_NAMED = ints(-1, 0, 2)  # Axes of BLOCK, of which -1 and 2 are the same.
CLAMPS = (NONE, RELU, RELU6, RELU_N1_TO_1)
INT32, INT64 = 2, 4  # TensorType codes in the TFLite schema.


def convolutions():
    for padding, (sh, sw), (dh, dw) in product((SAME, VALID), ((1, 1), (2, 3)), ((1, 1), (2, 1))):
        window = {"padding": padding, "strideH": sh, "strideW": sw}
        dilated = {**window, "dilationHFactor": dh, "dilationWFactor": dw}
        for inputs in (4, 2):
            weights = reals(6, 3, 2, inputs)
            yield Case("CONV_2D", [IMAGE, weights, reals(6)], options("Conv2D", **dilated))
        for multiplier in (1, 3):
            table = options("DepthwiseConv2D", depthMultiplier=multiplier, **dilated)
            weights = reals(1, 3, 2, 4 * multiplier)
            yield Case("DEPTHWISE_CONV_2D", [IMAGE, weights, reals(4 * multiplier)], table)
        table = options("Conv3D", strideD=2, **dilated)
        yield Case("CONV_3D", [reals(1, 5, 6, 7, 2), reals(2, 3, 2, 2, 3), reals(3)], table)
    for activation in CLAMPS[1:]:
        table = options("Conv2D", strideH=1, strideW=1, fusedActivationFunction=activation)
        yield Case("CONV_2D", [IMAGE * 3, reals(5, 1, 1, 4), reals(5)], table)


def transposed_convolutions():
    sizes = [(SAME, 3, 2, 14, 12), (SAME, 3, 2, 13, 11), (SAME, 4, 2, 14, 12), (SAME, 2, 3, 21, 17)]
    sizes += [(VALID, 3, 2, 15, 13), (VALID, 3, 2, 16, 14), (SAME, 3, 1, 7, 6)]
    for padding, kernel, stride, height, width in sizes:
        window = {"padding": padding, "strideH": stride, "strideW": stride}
        operands = [ints(2, height, width, 3), reals(3, kernel, kernel, 4), Fed(IMAGE)]
        yield Case("TRANSPOSE_CONV", operands, options("TransposeConv", **window))
        table = options("TransposeConv", fusedActivationFunction=RELU, **window)
        yield Case("TRANSPOSE_CONV", [Fed(operands[0]), *operands[1:], reals(3)], table, np.float32)
    for padding, shape in ((SAME, ints(1, 6, 4, 10, 3)), (VALID, ints(1, 6, 6, 11, 3))):
        table = options("Conv3D", padding=padding, strideD=2, strideH=1, strideW=2)
        operands = [shape, reals(2, 3, 3, 3, 2), Fed(reals(1, 3, 4, 5, 2)), reals(3)]
        yield Case("CONV_3D_TRANSPOSE", operands, table)


def pools():
    for op, padding in product(("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"), (SAME, VALID)):
        window = {"strideH": 2, "strideW": 1, "filterHeight": 3, "filterWidth": 2}
        for activation in (NONE, RELU_N1_TO_1):
            table = options("Pool2D", padding=padding, fusedActivationFunction=activation, **window)
            yield Case(op, [IMAGE], table)


def matrices():
    for keeps, bias in product((False, True), (None, reals(6))):
        table = options("FullyConnected", keepNumDims=keeps, fusedActivationFunction=RELU)
        yield Case("FULLY_CONNECTED", [BLOCK, reals(6, 5), bias], table)
        yield Case("FULLY_CONNECTED", [reals(3, 5), reals(6, 5), bias], table)
    yield Case("FULLY_CONNECTED", [Fed(BLOCK), Fed(reals(6, 20)), None], options("FullyConnected"))
    yield Case("FULLY_CONNECTED", [reals(3, 10), reals(6, 5), None], options("FullyConnected"))
    for left, right in product((False, True), repeat=2):
        operands = [reals(2, 1, *((4, 3) if left else (3, 4))), reals(5, 4, 4)]
        yield Case("BATCH_MATMUL", operands, options("BatchMatMul", adjX=left, adjY=right))


def elementwise():
    for op in (
        "ABS",
        "CEIL",
        "COS",
        "ELU",
        "EXP",
        "FLOOR",
        "HARD_SWISH",
        "LOGISTIC",
        "NEG",
        "RELU",
    ):
        yield Case(op, [BLOCK * 2])
    for op in ("RELU6", "RELU_0_TO_1", "RELU_N1_TO_1", "SIGN", "SIN", "SQUARE", "TANH"):
        yield Case(op, [BLOCK * 4])
    for op in ("LOG", "RSQRT", "SQRT"):
        yield Case(op, [np.abs(BLOCK)])
    yield Case("ROUND", [np.float32([-1.5, -0.5, 0.5, 1.5, 2.5, 2.6])])
    for name, activation in product(("Add", "Sub", "Mul", "Div"), CLAMPS):
        table = options(name, fusedActivationFunction=activation)
        yield Case(name.upper(), [BLOCK * 4, reals(4, 1)], table)
        yield Case(name.upper(), [WHOLE, ints(3, -2, 1, 5, -7)], table)
    for op in ("MAXIMUM", "MINIMUM", "FLOOR_DIV", "FLOOR_MOD", "SQUARED_DIFFERENCE"):
        yield Case(op, [BLOCK, reals(5)])
        yield Case(op, [WHOLE, ints(3, -2, 1, 5, -7)])
    for op in ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"):
        yield Case(op, [WHOLE // 8, ints(0, 1, -1, 0, 2)], kind=bool)
    for op in ("LOGICAL_AND", "LOGICAL_OR"):
        yield Case(op, [BLOCK > 0, reals(5) > 0])
    yield Case("LOGICAL_NOT", [BLOCK > 0])
    yield Case("POW", [np.abs(BLOCK), reals(5)])
    yield Case("ATAN2", list(np.meshgrid(*[np.float32([-2, -0.0, 0, 3])] * 2)))
    yield Case("PRELU", [IMAGE, reals(1, 1, 4)])
    yield Case("ADD_N", [WHOLE, WHOLE * 2, WHOLE + 1])
    yield Case("LEAKY_RELU", [BLOCK], options("LeakyRelu", alpha=0.3))
    for is_approximate in (False, True):
        yield Case("GELU", [BLOCK], options("Gelu", approximate=is_approximate))
    for condition in (BLOCK > 0, np.array([True, False, True])):
        yield Case("SELECT", [condition, Fed(BLOCK), -BLOCK])
    yield Case("SELECT_V2", [reals(5) > 0, Fed(BLOCK), reals(4, 1)])
    for dtype in (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32):
        bits = (WHOLE * 12345677).astype(dtype)
        yield Case("BITWISE_XOR", [bits, bits[0, 0]])
        yield Case("RIGHT_SHIFT", [bits, ints(0, 1, 7, 40, -2).astype(dtype)])
    table = options("Bucketize", boundaries=[-3.0, 0.0, 0.5, 7.0])
    for dtype in (np.float32, np.float64, np.int32, np.int64):
        yield Case("BUCKETIZE", [(WHOLE / 2).astype(dtype)], table, np.int32)


def conversions():
    kinds = (np.float32, np.float16, np.int64, np.int32, np.int16, np.uint8, bool)
    for source, kind in zip(kinds, np.roll(kinds, 2), strict=True):
        yield Case("CAST", [np.abs(BLOCK * 9).astype(source)], kind=kind)
    yield Case("CAST", [WHOLE * 99], kind=np.int8)
    yield Case("DEQUANTIZE", [BLOCK.astype(np.float16)], kind=np.float32)
    for (low, high), bits in product(((-1.1, 1.5), (0.3, 2)), (4, 8)):
        yield Case("FAKE_QUANT", [BLOCK], options("FakeQuant", min=low, max=high, numBits=bits))
    yield Case("BITCAST", [BLOCK], kind=np.int32)
    yield Case("BITCAST", [BLOCK], kind=np.int8)
    yield Case("BITCAST", [WHOLE.astype(np.int64)], kind=np.uint16)
    yield Case("BITCAST", [WHOLE[..., :2].astype(np.int16)], kind=np.uint32)


def reductions():
    for axes, keeps in product((ints(1), TWICE_NAMED, ints(), np.int32(2)), (False, True)):
        table = options("Reducer", keepDims=keeps)
        for op in ("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"):
            yield Case(op, [BLOCK, axes], table)
        yield Case("REDUCE_ANY", [BLOCK > 1, axes], table)
        yield Case("REDUCE_ALL", [BLOCK > -1, axes], table)
    yield Case("MEAN", [WHOLE, ints(1)], options("Reducer"))
    for name, (dtype, code) in product(("Max", "Min"), ((np.int32, INT32), (np.int64, INT64))):
        table = options(f"Arg{name}", outputType=code)
        yield Case(f"ARG_{name.upper()}", [BLOCK.round(), ints(-2)], table, dtype)
    for is_exclusive, is_reversed in product((False, True), repeat=2):
        table = options("Cumsum", exclusive=is_exclusive, reverse=is_reversed)
        yield Case("CUMSUM", [BLOCK, np.int32(-2)], table)
    window = [np.int64([2, 1, 2]), np.int64([1, 2, 2]), np.int64([1, 3, 2])]
    for function in range(1, 5):
        table = options("ReduceWindow", reduceFunction=function)
        yield Case("REDUCE_WINDOW", [BLOCK, np.float32(0.5), *window], table)
    for function, data, first in ((5, BLOCK > -1, True), (6, BLOCK > 1, False)):
        table = options("ReduceWindow", reduceFunction=function)
        yield Case("REDUCE_WINDOW", [data, np.bool_(first), *window], table)


def normalizations():
    for beta in (1.0, 0.4):
        yield Case("SOFTMAX", [BLOCK], options("Softmax", beta=beta))
    yield Case("LOG_SOFTMAX", [BLOCK])
    yield Case("L2_NORMALIZATION", [BLOCK * (reals(4, 1) > 0)], options("L2Norm"))
    table = options("LocalResponseNormalization", radius=1, bias=2.0, alpha=0.5, beta=0.75)
    yield Case("LOCAL_RESPONSE_NORMALIZATION", [IMAGE], table)


def images():
    sizes = (ints(14, 12), ints(10, 9), ints(3, 4), ints(1, 11))
    for size, (aligns, shifts) in product(sizes, ((False, False), (True, False), (False, True))):
        flags = {"alignCorners": aligns, "halfPixelCenters": shifts}
        yield Case("RESIZE_BILINEAR", [IMAGE, size], options("ResizeBilinear", **flags))
        table = options("ResizeNearestNeighbor", **flags)
        yield Case("RESIZE_NEAREST_NEIGHBOR", [IMAGE, size], table)
    table = options("ResizeNearestNeighbor", alignCorners=True, halfPixelCenters=True)
    yield Case("RESIZE_NEAREST_NEIGHBOR", [IMAGE, ints(10, 1)], table)
    yield Case("DILATE", [BLOCK, ints(2, 1, 3), np.float32(1.5)])
    pads = ints([0, 1], [2, 0], [1, 3])
    yield Case("PAD", [BLOCK, pads])
    yield Case("PAD", [WHOLE, pads.astype(np.int64)])
    yield Case("PADV2", [BLOCK, pads, np.float32([1.5])])
    for mode in (0, 1):
        yield Case("MIRROR_PAD", [BLOCK, pads], options("MirrorPad", mode=mode))
    yield Case("SPACE_TO_DEPTH", [reals(2, 4, 6, 3)], options("SpaceToDepth", blockSize=2))
    yield Case("DEPTH_TO_SPACE", [reals(2, 2, 3, 12)], options("DepthToSpace", blockSize=2))
    yield Case("SPACE_TO_BATCH_ND", [IMAGE, ints(2, 3), ints([1, 0], [1, 2])])
    yield Case("SPACE_TO_BATCH_ND", [BLOCK, ints(3), ints([0, 2])])
    yield Case("BATCH_TO_SPACE_ND", [reals(12, 2, 3, 2), ints(2, 3), ints([1, 0], [1, 2])])
    yield Case("BATCH_TO_SPACE_ND", [reals(6, 4, 2), ints(3), ints([0, 2])])


def indexing():
    bounds = [ints(1, -3, 4), ints(3, 4, 0), ints(1, 2, -2)]
    masks = [{}, {"beginMask": 5}, {"endMask": 6}, {"beginMask": 7, "endMask": 7}]
    masks += [{"ellipsisMask": 1}, {"ellipsisMask": 2}, {"newAxisMask": 2}, {"shrinkAxisMask": 1}]
    masks += [{"ellipsisMask": 2, "newAxisMask": 4, "shrinkAxisMask": 1}]
    for mask in masks:
        yield Case("STRIDED_SLICE", [IMAGE.T.copy(), *bounds], options("StridedSlice", **mask))
    table = options("StridedSlice", shrinkAxisMask=5)
    yield Case("STRIDED_SLICE", [BLOCK, ints(-1, 1, 2), ints(0, 3, 3), ints(1, 1, 1)], table)
    operands = [BLOCK, ints(-9, -9, -5), ints(2, -9, -9), ints(1, -1, -1)]
    yield Case("STRIDED_SLICE", operands, options("StridedSlice"))
    table = options("StridedSlice", offset=True)
    yield Case("STRIDED_SLICE", [BLOCK, ints(1, 1, 2), ints(2, 1, 3), ints(1, 1, 1)], table)
    operands = [Fed(BLOCK), Fed(ints(1, 1)), Fed(ints(3, 2)), ints(1, 1)]
    yield Case("STRIDED_SLICE", operands, options("StridedSlice", endMask=2))
    yield Case("SLICE", [BLOCK, ints(1, 0, 2), ints(2, -1, 1)])
    yield Case("SLICE", [Fed(BLOCK), Fed(ints(1, 0, 2)), Fed(ints(-1, 3, -1))])
    for axes in (ints(1), ints(1, -1)):
        yield Case("REVERSE_V2", [BLOCK, axes])
    for axis, batches in ((0, 0), (-1, 0), (1, 1), (2, 1), (2, -1)):
        table = options("Gather", axis=axis, batchDims=batches)
        yield Case("GATHER", [BLOCK, ints([2, 0], [1, 1], [0, 2])], table)
    yield Case("GATHER_ND", [Fed(BLOCK), Fed(ints([2, 0], [1, 3]))])
    yield Case("EMBEDDING_LOOKUP", [ints(2, 0, 2), BLOCK], kind=np.float32)
    for axis in (-1, 0, 1):
        operands = [ints([0, 3, -1], [2, 9, 1]), np.int32(4), np.float32(5), np.float32(-1)]
        yield Case("ONE_HOT", operands, options("OneHot", axis=axis), np.float32)
    for count, kind in ((3, np.int32), (5, np.int16)):
        yield Case("TOPK_V2", [BLOCK.round(), np.int32(count)], others=[kind])
    for kind, code in ((np.int32, INT32), (np.int64, INT64)):
        yield Case(
            "UNIQUE", [BLOCK.round().ravel()], options("Unique", idxOutType=code), others=[kind]
        )
    for condition in (BLOCK > 1, BLOCK > 9, BLOCK.round(), WHOLE[0, 0]):
        yield Case("WHERE", [condition], kind=np.int64)
    for time, batch, lengths in ((1, 0, ints(4, 0, 2)), (0, 2, np.int64([3, 1, 2, 2, 3]))):
        table = options("ReverseSequence", seqDim=time, batchDim=batch)
        yield Case("REVERSE_SEQUENCE", [BLOCK, lengths], table)


def scattering():
    places = ints([2, 0], [1, 3], [2, 0])
    yield Case("SCATTER_ND", [places, Fed(BLOCK[:, 0]), ints(3, 4, 5)])
    table = options("SparseToDense")
    for where, values, shape in (
        (places[:2], reals(2), ints(3, 4)),
        (np.int64([1, 4]), np.float32(2), np.int64([6])),
        (np.int32(2), np.float32(2), ints(3)),
    ):
        yield Case("SPARSE_TO_DENSE", [where, shape, Fed(values), np.float32(-1)], table)
    yield Case("SEGMENT_SUM", [BLOCK, ints(0, 0, 1)])
    for name in ("SUM", "PROD", "MAX", "MIN"):
        yield Case(f"UNSORTED_SEGMENT_{name}", [BLOCK, ints(2, -1, 2), np.int32(4)])
        yield Case(f"UNSORTED_SEGMENT_{name}", [WHOLE, WHOLE[..., 0] % 4 - 1, ints(4)])
    for combiner in range(3):
        sparse = [ints(1, 2, 0, 2), ints([0, 0, 0], [1, 0, 0], [1, 0, 1], [1, 1, 1]), ints(3, 2, 2)]
        table = options("EmbeddingLookupSparse", combiner=combiner)
        yield Case("EMBEDDING_LOOKUP_SPARSE", [*sparse, np.abs(reals(4)), BLOCK], table, np.float32)
    for shape, start in product(((2, 2, 3), (3, 1, 5), (3, 4, 5)), (ints(1, 1, 0), ints(9, -2, 4))):
        yield Case("DYNAMIC_UPDATE_SLICE", [BLOCK, reals(*shape, seed=1), start])
    yield Case("MATRIX_DIAG", [BLOCK])
    for matrices in (BLOCK, reals(3, 6, 4)):
        yield Case("MATRIX_SET_DIAG", [matrices, reals(3, 4)])


def shapes():
    yield Case("RESHAPE", [BLOCK, ints(-1, 10)])
    yield Case("RESHAPE", [BLOCK], options("Reshape", newShape=[6, -1]))
    yield Case("RESHAPE", [reals(1, 1)], options("Reshape", newShape=[0]))
    yield Case("SQUEEZE", [reals(1, 3, 1)], options("Squeeze", squeezeDims=[-1]))
    yield Case("SQUEEZE", [reals(1, 3, 1)], options("Squeeze"))
    yield Case("EXPAND_DIMS", [BLOCK, np.int32(-2)])
    yield Case("TRANSPOSE", [BLOCK, ints(-1, 0, 1)])
    yield Case("SHAPE", [BLOCK], options("Shape", outType=INT32), np.int32)
    yield Case("RANK", [BLOCK], kind=np.int32)
    yield Case("FILL", [ints(2, 3), np.float32(1.5)], kind=np.float32)
    yield Case("ZEROS_LIKE", [WHOLE])
    yield Case("RANGE", [np.int32(9), np.int32(-2), np.int32(-3)])
    yield Case("RANGE", [np.float32(0.5), np.float32(3), np.float32(0.75)])
    yield Case("TILE", [BLOCK, ints(2, 1, 3)])
    yield Case("BROADCAST_TO", [reals(4, 1), ints(2, 4, 3)])
    yield Case("CONCATENATION", [BLOCK, reals(3, 2, 5)], options("Concatenation", axis=-2))
    for axis in (0, -1):
        yield Case("PACK", [BLOCK, -BLOCK], options("Pack", valuesCount=2, axis=axis))
    yield Case("UNPACK", [BLOCK], options("Unpack", num=4, axis=-2), others=[None] * 3)
    yield Case("SPLIT", [np.int32(1), Fed(BLOCK)], options("Split", numSplits=2), others=[None])
    for sizes in (ints(1, 3, 1), ints(2, -1, 1)):
        yield Case(
            "SPLIT_V",
            [BLOCK, sizes, np.int32(-1)],
            options("SplitV", numSplits=3),
            others=[None] * 2,
        )
    for kind in (np.int32, np.int64):
        yield Case("BROADCAST_ARGS", [np.array([4, 1], kind), np.array([2, 1, 3], kind)])


FAMILIES = (convolutions, transposed_convolutions, pools, matrices, elementwise, conversions)
FAMILIES += (reductions, normalizations, images, indexing, scattering, shapes)
CASES = [case for family in FAMILIES for case in family()]
