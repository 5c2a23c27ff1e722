"""The operators that ONNX Runtime's quantisers and optimiser write, against ONNX Runtime."""

import ml_dtypes
import numpy as np
import pytest

from onnx_models import hide_rank, one_node, reals, run_onnxruntime, save
from outcomes import assert_same, refusal


def codes(*shape, dtype=np.uint8):
    limits = ml_dtypes.iinfo(dtype)
    return np.random.default_rng(shape).integers(limits.min, limits.max + 1, shape).astype(dtype)


def scales(*shape):
    return np.abs(reals(*shape)) / 50 + np.float32(0.01)


def step(scale, zero_point, dtype=np.uint8):
    return np.float32(scale), dtype(zero_point)


def node(op, *operands, **options):
    return one_node(op, 21, *operands, **{"domain": "com.microsoft", **options})


def case(op, *operands, **options):
    return pytest.param(node(op, *operands, **options), operands[0], id=op)


def both(tenon, model, x, *flags):
    path = save(model, tenon.folder)
    return tenon.run(path, [x], *flags), run_onnxruntime(path, [x])


IMAGE, SIGNED = codes(2, 3, 5, 6), codes(2, 3, 5, 6, dtype=np.int8)
IN, OTHER, OUT = step(0.031, 120), step(0.017, 100), step(0.043, 131)
# The weights have 7 bits, because with 8 ONNX Runtime's accumulators saturate on some CPUs.
WEIGHTS, FILTER = codes(6, 7, dtype=np.int8) // 2, codes(4, 6, 2, 2, dtype=np.int8) // 2
MATRIX, SUMS, NO_OFFSETS = codes(5, 6), codes(7).astype(np.int32) * 20, np.zeros(7, np.int8)
WINDOW = {"kernel_shape": [2, 3], "pads": [1, 1, 0, 1], "strides": [1, 2]}
PROBABILITY, NEGATIVE = step(1 / 256, 0), step(0.03, -4, np.int8)

QUANTISED = [
    case("QLinearAdd", IMAGE, *IN, codes(3, 1, 6), *OTHER, *OUT),
    case("QLinearAdd", SIGNED, *NEGATIVE, SIGNED[1], *NEGATIVE, *step(0.05, 9, np.int8)),
    case("QLinearSigmoid", SIGNED, IN[0], None, PROBABILITY[0] * 2, None),
    case("QLinearMul", IMAGE, *IN, codes(6), *OTHER, *OUT),
    case("QLinearSigmoid", IMAGE, *IN, *PROBABILITY),
    case("QLinearLeakyRelu", SIGNED, *NEGATIVE, *step(0.02, -60, np.int8), alpha=0.2),
    case("QLinearAveragePool", IMAGE, *IN, *OTHER, **WINDOW),
    case("QLinearAveragePool", IMAGE, *IN, *OTHER, **WINDOW, channels_last=1, count_include_pad=1),
    case("QLinearGlobalAveragePool", IMAGE, *IN, *OTHER),
    case("QLinearGlobalAveragePool", IMAGE, *IN, *OTHER, channels_last=1),
    case("QLinearConcat", np.array(OUT[0]), OUT[1], IMAGE, *IN, IMAGE[:, :2], *OUT, axis=1),
    case("QLinearSoftmax", IMAGE, *IN, *PROBABILITY, axis=1, opset=13),
    case("QLinearSoftmax", IMAGE, *IN, *PROBABILITY, axis=2, opset=11),
    case("QLinearWhere", IMAGE > 99, IMAGE, *IN, IMAGE[::-1], *OTHER, *OUT),
    case("QGemm", MATRIX, *IN, WEIGHTS, scales(7), NO_OFFSETS, SUMS, *OUT),
    case(
        "QGemm",
        MATRIX.T.copy(),
        *IN,
        WEIGHTS.T,
        scales(7),
        NO_OFFSETS,
        SUMS,
        *OUT,
        transA=1,
        transB=1,
        alpha=0.5,
    ),
    case(
        "QLinearConv", IMAGE, *IN, FILTER, *step(0.01, 0, np.int8), *OUT, SUMS[:4], channels_last=1
    ),
    case("QuantizeLinear", reals(3, 4), *step(0.001, -7, np.int16)),
]


@pytest.mark.parametrize(("model", "x"), QUANTISED)
def test_a_quantised_result_is_within_one_step(tenon, backends, model, x):
    (got,), (want,) = both(tenon, model, x, "--backends", backends)
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    assert len(np.unique(want)) > 3
    assert np.abs(got.astype(int) - want).max() <= 1


def test_qlinear_reduce_mean_matches_numpy(tenon):
    """ONNX Runtime defines this operator but has no kernel for it."""
    model = node("QLinearReduceMean", IMAGE, *IN, *OTHER, axes=[1, -1], keepdims=0)
    mean = (IMAGE.mean((1, 3)) - IN[1]) * IN[0]
    want = np.rint(mean / OTHER[0] + OTHER[1]).astype(np.uint8)
    assert_same(tenon.run(save(model, tenon.folder), [IMAGE]), [want])


def packed_matmul(a, bits=4, columns=5, zero_points=None, bias=None, groups=None, **options):
    depth, blocks = a.shape[-1], -(-a.shape[-1] // 16)
    zero_points = {
        None: None,
        "packed": codes(columns, -(-blocks * bits // 8)),
        "real": reals(columns, blocks) + 7,
    }[zero_points]
    steps = (scales(columns, blocks) * 16 / 2**bits).astype(a.dtype)
    operands = [a, codes(columns, blocks, 2 * bits), steps, zero_points, groups, bias]
    sizes = {"K": depth, "N": columns, "bits": bits, "block_size": 16}
    return node("MatMulNBits", *operands, **{**sizes, **options})


def packed_case(a, **options):
    return pytest.param(packed_matmul(a, **options), a, id=f"MatMulNBits-{'-'.join(options)}")


def gather_case(data, steps, zero_points=None, **options):
    indices = np.array([[2, -1], [0, 2]])
    model = node(
        "GatherBlockQuantized", indices, data, steps, zero_points, block_size=16, **options
    )
    model.graph.node[0].input[:2] = ["c0", "x"]
    return pytest.param(model, indices, id=f"GatherBlockQuantized-{data.dtype}")


TOKENS, GAIN = reals(2, 3, 6), reals(6)
INT4, UINT4 = ml_dtypes.int4, ml_dtypes.uint4

FLOAT_RESULTS = [
    case(
        "DequantizeLinear",
        codes(3, 4, dtype=np.uint16),
        scales(3),
        codes(3, dtype=np.uint16),
        axis=0,
    ),
    case("QGemm", MATRIX, *IN, WEIGHTS, *step(0.01, 3, np.int8), SUMS),
    case("DynamicQuantizeMatMul", TOKENS, WEIGHTS, scales(7), NO_OFFSETS + 2, reals(7)),
    case("DynamicQuantizeMatMul", TOKENS, codes(6, 7), np.float32(0.01)),
    case("MatMulIntegerToFloat", MATRIX, WEIGHTS, IN[0], scales(7), IN[1], NO_OFFSETS, reals(7)),
    packed_case(reals(3, 32)),
    packed_case(reals(48), zero_points="packed"),
    packed_case(reals(2, 3, 37), zero_points="packed", bias=reals(5)),
    packed_case(reals(2, 3, 37), zero_points="real"),
    packed_case(reals(2, 3, 37), bits=8, zero_points="packed"),
    packed_case(reals(3, 32), bits=8),
    packed_case(reals(3, 48), bits=2, zero_points="packed"),
    packed_case(reals(3, 32), groups=np.arange(32, dtype=np.int32) // 16),
    pytest.param(hide_rank(packed_matmul(reals(2, 3, 20))), reals(2, 3, 20), id="MatMulNBits-any"),
    gather_case(codes(5, 37, dtype=INT4), scales(5, 3)),
    gather_case(codes(5, 37, dtype=UINT4), scales(5, 3)),
    gather_case(codes(5, 37, dtype=INT4), scales(5, 3), codes(5, 3, dtype=INT4)),
    gather_case(
        codes(20, 3, dtype=UINT4),
        scales(2, 3),
        codes(2, 3, dtype=UINT4),
        gather_axis=1,
        quantize_axis=0,
    ),
    gather_case(codes(5, 24), scales(5, 3)),
    gather_case(codes(5, 24), scales(5, 3), codes(5, 2)),
    gather_case(codes(5, 32), scales(5, 2), codes(5, 2), bits=8),
    case("Gelu", TOKENS),
    case("BiasGelu", TOKENS, GAIN),
    case("FastGelu", TOKENS, GAIN),
    case("QuickGelu", TOKENS, alpha=1.2),
    case("FusedMatMul", TOKENS, reals(2, 4, 6), transB=1, alpha=0.5),
    case("FusedMatMul", TOKENS, reals(3, 2, 4), transA=1, transBatchA=1),
    case("SkipLayerNormalization", TOKENS, TOKENS[::-1], GAIN, GAIN + 1, GAIN * 2, epsilon=0.1),
    case("SkipSimplifiedLayerNormalization", TOKENS, TOKENS[::-1], GAIN, GAIN * 2),
    case("SimplifiedLayerNormalization", TOKENS, GAIN, domain="", axis=-1, epsilon=0.1),
]


@pytest.mark.parametrize(("model", "x"), FLOAT_RESULTS)
def test_a_float_result_matches_onnxruntime(tenon, backends, model, x):
    assert_same(*both(tenon, model, x, "--backends", backends))


def test_skip_layer_normalization_also_gives_its_sum(tenon):
    model = node("SkipLayerNormalization", TOKENS, TOKENS[::-1], GAIN, None, GAIN, outputs=4)
    model.graph.node[0].output[1:3] = ["", ""]
    del model.graph.output[1:3]
    assert_same(*both(tenon, model, TOKENS))


def test_packed_weights_may_have_float16_scales(tenon):
    a = reals(3, 32, dtype=np.float16)
    (got,), (want,) = both(tenon, packed_matmul(a), a)
    np.testing.assert_allclose(got, want, rtol=2**-9, atol=2**-9, strict=True)


@pytest.mark.parametrize("per_gate", [False, True])
def test_dynamic_quantize_lstm_equals_an_lstm_with_dequantised_weights(tenon, per_gate):
    x, options = reals(4, 2, 5), {"outputs": 3, "hidden_size": 3, "direction": "bidirectional"}
    w, r, bias = (
        codes(2, 5, 12, dtype=np.int8) // 2,
        codes(2, 3, 12, dtype=np.int8) // 2,
        reals(2, 24),
    )
    steps = scales(2, 12) / 3 if per_gate else scales(2) / 3
    offsets = np.zeros(steps.shape, np.int8)
    model = node(
        "DynamicQuantizeLSTM", x, w, r, bias, *[None] * 4, *[steps, offsets] * 2, **options
    )
    got, noisy = both(tenon, model, x)
    real = [(weights * steps.reshape(2, 1, -1)).swapaxes(1, 2) for weights in (w, r)]
    plain = save(one_node("LSTM", 21, x, *real, bias, **options), tenon.folder)
    assert_same(got, run_onnxruntime(plain, [x]))
    # ONNX Runtime also quantises the inputs and states to 8 bits, so it is less exact.
    np.testing.assert_allclose(got[0], noisy[0], atol=np.ptp(x) / 255)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"N": 6}, "10 scales, but needs 12"),
        ({"block_size": 0}, "'block_size' cannot be 0"),
        ({"block_size": 18}, "bytes"),
        ({"K": 30}, "cannot multiply"),
        ({"bits": 3}, "3 bits"),
        ({"groups": np.arange(32, dtype=np.int32) % 2}, "g_idx"),
    ],
)
def test_packed_weights_that_do_not_fit_are_refused(tenon, options, cause):
    assert cause in refusal(tenon, save(packed_matmul(reals(3, 32), **options), tenon.folder))
