"""Models that ONNX Runtime has optimised and saved, and the fused operators in them."""

import numpy as np
import onnx
import onnxruntime
import pytest

from kernel_support import whole
from onnx_models import (
    assert_matches_onnxruntime,
    one_node,
    reals,
    run_unoptimized,
    save,
    save_text,
)
from outcomes import assert_same, refusal

IMAGE, ROWS = reals(1, 4, 5, 5), reals(3, 6)
CONSTANTS = {
    "filter": reals(4, 4, 1, 1),
    "bias": reals(4),
    "matrix": reals(6, 4),
    "low": np.float32(-0.5),
    "high": np.float32(1),
}
ACTIVATIONS = [
    "Relu(z)",
    "Sigmoid(z)",
    "Tanh(z)",
    "LeakyRelu<alpha=0.3>(z)",
    "HardSigmoid<alpha=0.3, beta=0.4>(z)",
]
GEMM_ACTIVATIONS = [
    "Elu<alpha=0.7>(z)",
    "Selu<alpha=1.5, gamma=2.0>(z)",
    "Softplus(z)",
    "Softsign(z)",
    "ThresholdedRelu<alpha=0.2>(z)",
]
CONV, GEMM = "z = Conv(x, filter, bias)", "z = Gemm<alpha=0.5>(x, matrix, bias)"


@pytest.mark.parametrize(
    ("fused", "x", "nodes"),
    [
        *[("FusedConv", IMAGE, f"{CONV} y = {it}") for it in [*ACTIVATIONS, "Clip(z, low, high)"]],
        *[("FusedGemm", ROWS, f"{GEMM} y = {it}") for it in ACTIVATIONS + GEMM_ACTIVATIONS],
        ("FusedMatMul", IMAGE, "t = Transpose<perm=[0,1,3,2]>(x) z = MatMul(x, t) y = Mul(z, low)"),
        ("QuickGelu", ROWS, "z = Sigmoid(x) y = Mul(x, z)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_saved_at_the_extended_level_gives_the_same(tenon, fused, x, nodes):
    shape = ",".join(map(str, x.shape))
    text = f"g (float[{shape}] x) => (float[{','.join('?' * x.ndim)}] y) {{ {nodes} }}"
    original, saved = save_text(tenon.folder, text, **CONSTANTS), tenon.folder / "saved.onnx"
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(saved)
    onnxruntime.InferenceSession(original, options)
    assert [node.op_type for node in onnx.load(saved).graph.node] == [fused]
    assert_same(tenon.run(saved, [x]), run_unoptimized(original, [x]))


def node(op, *operands, **options):
    return one_node(op, 21, *operands, **{"domain": "com.microsoft", **options})


def case(op, *operands, **options):
    return pytest.param(op, operands, options, id=op)


TOKENS, MEMORY = reals(2, 3, 8), reals(2, 5, 8)
PROJECTED = [TOKENS, reals(8, 24) / 3, reals(24)]
MASK, PAST = np.int32([[1, 1, 0], [0, 1, 1]]), reals(2, 2, 2, 4, 4)
IDS, TABLES = whole(2, 3, dtype=np.int32), [reals(4, 8), reals(5, 8)]
NORM = [reals(8), reals(8) + 1]


@pytest.mark.parametrize("is_dynamic", [False, True])
@pytest.mark.parametrize(
    ("op", "operands", "options"),
    [
        case(
            "FusedConv",
            IMAGE,
            reals(4, 2, 3, 3),
            None,
            -IMAGE,
            activation="Relu",
            group=2,
            pads=[1] * 4,
        ),
        case(
            "FusedGemm",
            ROWS,
            reals(4, 6),
            reals(4),
            transB=1,
            activation="ScaledTanh",
            activation_alpha=2.0,
            activation_beta=0.5,
        ),
        case("TransposeMatMul", ROWS, reals(4, 6), transB=1, alpha=0.5),
        case("Attention", *PROJECTED, num_heads=2),
        case("Attention", *PROJECTED, MASK, num_heads=2, scale=0.3, mask_filter_value=-2.0),
        case("Attention", *PROJECTED, np.int32([2, 3]), num_heads=2),
        case("Attention", *PROJECTED, np.int32([2, 3, 0, 1]), num_heads=2),
        case("Attention", *PROJECTED, np.int32([np.tri(3), np.eye(3)]), num_heads=2),
        case(
            "Attention",
            *PROJECTED,
            MASK,
            None,
            reals(1, 2, 3, 3),
            num_heads=2,
            qkv_hidden_sizes=[6, 6, 12],
        ),
        case(
            "Attention",
            *PROJECTED,
            np.int32([6, 7]),
            PAST,
            num_heads=2,
            unidirectional=1,
            outputs=2,
        ),
        case(
            "MultiHeadAttention", TOKENS, MEMORY, -MEMORY, reals(24), np.int32([4, 5]), num_heads=2
        ),
        case(
            "MultiHeadAttention",
            TOKENS,
            -TOKENS,
            TOKENS + 1,
            None,
            None,
            None,
            *PAST,
            num_heads=2,
            unidirectional=1,
            outputs=3,
        ),
        case("MultiHeadAttention", TOKENS, *PAST, reals(24), np.int32([4, 2]), num_heads=2),
        case(
            "MultiHeadAttention",
            TOKENS,
            *PAST,
            None,
            None,
            reals(2, 1, 3, 4),
            num_heads=2,
            outputs=4,
        ),
        case("MultiHeadAttention", TOKENS, MEMORY, -MEMORY, num_heads=2, outputs=4),
        case("EmbedLayerNormalization", IDS, None, *TABLES, None, *NORM, outputs=2),
        case(
            "EmbedLayerNormalization",
            IDS,
            MASK,
            *TABLES,
            reals(2, 8),
            *NORM,
            MASK,
            IDS[:1],
            outputs=3,
        ),
    ],
)
def test_a_fused_operator_matches_onnxruntime(tenon, op, operands, options, is_dynamic):
    model = node(op, *operands, is_dynamic=is_dynamic, **options)
    for scores in model.graph.output[3:]:  # ONNX Runtime cannot infer their type.
        scores.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    assert_matches_onnxruntime(tenon, model, operands[:1])


@pytest.mark.parametrize("count", [2, 3])
def test_packed_projections_give_the_same_as_separate_ones(tenon, count):
    """ONNX Runtime has no CPU kernel for the packed ones."""
    separate = [TOKENS, np.cos(TOKENS), np.sin(TOKENS)]
    joined = np.stack([part.reshape(2, 3, 2, 4) for part in separate[-count:]], axis=3)
    packed = [TOKENS, joined, None] if count == 2 else [joined, None, None]
    model = node("MultiHeadAttention", *packed, reals(24), num_heads=2)
    got = tenon.run(save(model, tenon.folder), packed[:1])
    model = node("MultiHeadAttention", *separate, reals(24), num_heads=2)
    assert_same(got, run_unoptimized(save(model, tenon.folder), [TOKENS]))


def at_version_2(model):
    model.opset_import[1].version = 2
    return model


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (node("FusedGemm", ROWS, reals(6, 4), activation="Novel"), "the activation 'Novel'"),
        (node("Attention", *PROJECTED, num_heads=2, do_rotary=1), "'do_rotary'"),
        (node("ReorderInput", IMAGE, domain="com.microsoft.nchwc"), "ORT_ENABLE_EXTENDED"),
        (at_version_2(node("Gelu", IMAGE)), "does not know this operator at version 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_translated_is_refused(tenon, model, reason):
    assert reason in refusal(tenon, save(model, tenon.folder))
