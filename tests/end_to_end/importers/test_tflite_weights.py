"""The forms in which a TFLite file can pack its weights: sub-byte, block-quantised or sparse."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from outcomes import assert_same, refusal
from tflite_models import (
    CIRCLE,
    Model,
    Quantized,
    assert_within,
    options,
    reals,
    run_litert,
    sparse_constant,
)

X = reals(3, 64)
W = reals(8, 64)


def packed(integers, bits):
    """Packs several integers into each byte, starting at the low bits."""
    each = 8 // bits
    flat = np.pad(integers.ravel(), (0, -integers.size % each)).astype(int) % (1 << bits)
    return (flat.reshape(-1, each) << np.arange(0, 8, bits)).sum(1).astype(np.uint8)


def narrow_constant(model, weights, bits, parameters):
    buffer = model.buffer(packed(weights, bits))
    return model.tensor(f"INT{bits}", weights.shape, buffer=buffer, quantization=parameters)


def multiply(model, data, weights, kind=np.float32, **fields):
    model.add(
        "FULLY_CONNECTED",
        [model.input(data), weights, -1],
        options("FullyConnected", **fields),
        kind,
    )
    return model


def assert_near(got, theirs):
    """The tolerance is loose, because LiteRT's hybrid kernels quantise float inputs to 8 bits."""
    np.testing.assert_allclose(got, theirs, rtol=0, atol=0.02 * np.abs(theirs).max())


@pytest.mark.parametrize(("bits", "axis"), [(4, None), (4, 0), (2, 0)])
def test_2_and_4_bit_weights_work_with_float_data(tenon, bits, axis):
    model, weights = Model(), Quantized.weights(W, axis, limit=2 ** (bits - 1) - 1)
    multiply(model, X, narrow_constant(model, weights.stored, bits, weights.parameters()))
    path = model.save(tenon.folder)
    assert_same(tenon.run(path, [X]), [X @ weights.real().T])
    assert_near(X @ weights.real().T, run_litert(path, [X])[0])


def test_4_bit_weights_work_with_int8_data(tenon):
    model, weights = Model(), Quantized.weights(W, 0, limit=7)
    data = Quantized.covering(np.int8, X).of(X)
    constant = narrow_constant(model, weights.stored, 4, weights.parameters())
    path = multiply(model, data, constant, Quantized.covering(np.int8, X @ W.T)).save(tenon.folder)
    assert_within(tenon.run(path, [data.stored]), run_litert(path, [data.stored]), 1)


@pytest.mark.parametrize("bits", [4, 2])
@pytest.mark.parametrize("count", [5, 6, 7])
def test_narrow_constants_may_end_inside_a_byte(tenon, bits, count):
    model, integers = Model(), np.arange(count) % 4 - 2
    constant = narrow_constant(model, integers, bits, Quantized(np.int8, 0.5).parameters())
    model.add("ADD", [model.input(reals(count)), model.add("DEQUANTIZE", [constant])])
    got = tenon.run(model.save(tenon.folder), [reals(count)])
    assert_same(got, [reals(count) + np.float32(integers / 2)])


def in_blocks(model, tag=schema.QuantizationDetails.BlockwiseQuantization, size=32, zero_points=-1):
    """Adds W quantised in blocks of 32, and returns the tensor and its dequantised values."""
    blocks = W.reshape(8, 2, 32)
    scales = (np.abs(blocks).max(2, keepdims=True) / 7).astype(np.float16)
    integers = np.round(blocks / scales)
    details = schema.BlockwiseQuantizationT(model.constant(scales[..., 0]), zero_points, size)
    parameters = schema.QuantizationParametersT(detailsType=tag, details=details)
    constant = narrow_constant(model, integers.reshape(W.shape), 4, parameters)
    return constant, (integers * scales).reshape(W.shape)


def test_fully_connected_reads_block_quantised_weights(tenon):
    model = Model()
    constant, weights = in_blocks(model)
    path = multiply(model, X, constant).save(tenon.folder)
    assert_same(tenon.run(path, [X]), [X @ weights.T])
    assert_near(X @ weights.T, run_litert(path, [X])[0])


@pytest.mark.parametrize("first", [np.int32([3]), np.int8([1, 2]), X])
def test_unset_zero_points_of_blocks_are_not_tensor_0(tenon, first):
    model = Model()
    assert model.constant(first) == 0
    constant, weights = in_blocks(model, zero_points=0)
    assert_same(tenon.run(multiply(model, X, constant).save(tenon.folder), [X]), [X @ weights.T])


def test_embedding_lookup_reads_block_quantised_weights(tenon):
    model, ids = Model(), np.int32([7, 0, 3])
    constant, weights = in_blocks(model)
    model.add("EMBEDDING_LOOKUP", [model.input(ids), constant])
    path = model.save(tenon.folder)
    assert_same(tenon.run(path, [ids]), [weights[ids]])
    assert_same(run_litert(path, [ids]), [weights[ids]])


def test_circle_has_another_tag_for_blocks(tenon):
    model = Model()
    constant, weights = in_blocks(model, tag=3)
    multiply(model, X, constant)
    assert_same(tenon.run(model.save(tenon.folder, CIRCLE), [X]), [X @ weights.T])
    assert "kind of quantisation" in refusal(tenon, model.save(tenon.folder))


def test_blocks_must_match_their_scales(tenon):
    model = Model()
    multiply(model, X, in_blocks(model, size=16)[0])
    assert "16 scales" in refusal(tenon, model.save(tenon.folder))


def test_circles_shuffled_float_weights_are_unshuffled(tenon):
    model, weights = Model(), reals(32, 64)
    tiles = weights.reshape(2, 16, 64).transpose(0, 2, 1).reshape(32, 64)
    multiply(model, X, model.constant(tiles), weightsFormat=127)
    assert_same(tenon.run(model.save(tenon.folder, CIRCLE), [X]), [X @ weights.T])


SPARSE = W * (reals(8, 16).repeat(4, 1) > 0.5) * (np.arange(8) != 2)[:, np.newaxis]
LAYOUTS = [
    ((0, 1), (False, True), (), np.int32),
    ((1, 0), (True, True), (), np.uint8),
    ((0, 1, 2), (False, True, False), (1, 4), np.uint16),
    ((0, 1, 2, 3), (False, True, False, False), (2, 4), np.int32),
]


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int8])
@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_densify_expands_each_sparse_layout(tenon, layout, dtype):
    model, dense = Model(), (SPARSE * 20).astype(dtype)
    model.input(X)
    model.add("DENSIFY", [sparse_constant(model, dense, *layout)], kind=dtype)
    path = model.save(tenon.folder)
    assert_same(tenon.run(path, [X]), run_litert(path, [X]))
    assert_same(tenon.run(path, [X]), [dense])


@pytest.mark.parametrize("layout", [LAYOUTS[0], (*LAYOUTS[2][:3], np.int32)], ids=str)
def test_a_fully_connected_layer_reads_sparse_weights_itself(tenon, layout):
    model = Model()
    multiply(model, X, sparse_constant(model, SPARSE, *layout)).assert_matches_litert(tenon, [X])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda s: s.dimMetadata[1].arrayIndices.values.__setitem__(0, 16), "outside an axis"),
        (lambda s: s.dimMetadata[1].arraySegments.values.pop(), "segments"),
        (lambda s: s.dimMetadata[1].arrayIndices.values.pop(), "segments"),
        (lambda s: setattr(s.dimMetadata[2], "denseSize", 5), "blocks of 5"),
        (lambda s: setattr(s.dimMetadata[2], "denseSize", 2), "elements"),
        (lambda s: setattr(s, "traversalOrder", [0, 1, 1]), "order of axes"),
        (lambda s: setattr(s, "blockMap", [2]), "axis 2"),
    ],
)
def test_damaged_sparse_weights_are_refused(tenon, damage, cause):
    model = Model()
    multiply(model, X, sparse_constant(model, SPARSE, *LAYOUTS[2]))
    damage(model.graph.tensors[0].sparsity)
    assert cause in refusal(tenon, model.save(tenon.folder))
