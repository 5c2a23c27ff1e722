"""Transformer operators with dynamic dimensions, which ONNX's own tests never use."""

import numpy as np
import onnx
import pytest

from onnx_models import ONNX_SUITE, one_node, reals, save, suite_arrays
from outcomes import assert_same, refusal

CASES = """
    attention_3d_gqa_with_past_and_present attention_3d_diff_heads_sizes_softcap
    attention_4d_gqa_causal attention_4d_attn_mask_bool_4d attention_4d_diff_heads_mask4d_padded_kv
    attention_4d_with_past_and_present_qk_matmul_bias rms_normalization_4d_axis_negative_2
    rotary_embedding_3d_input rotary_embedding_with_interleaved_rotary_dim
    rotary_embedding_no_position_ids
"""


@pytest.mark.parametrize("case", CASES.split())
def test_dynamic_dimensions_give_the_same_results(tenon, case, backends):
    folder = ONNX_SUITE / f"test_{case}"
    model, inputs = onnx.load(folder / "model.onnx"), suite_arrays(folder, "input")
    for declared in model.graph.input:
        for dim in declared.type.tensor_type.shape.dim:
            dim.Clear()
    got = tenon.run(save(model, tenon.folder), inputs, "--backends", backends)
    assert_same(got, suite_arrays(folder, "output"))


def test_causal_attention_covers_the_kv_cache_and_the_new_tokens(tenon):
    q, k, v = reals(3, 1, 2, 6, 4)

    def attend(new, *past):
        operands = [q[:, :, new], k[:, :, new], v[:, :, new], None, *past]
        model = one_node("Attention", 23, *operands, outputs=3, is_causal=1)
        return tenon.run(save(model, tenon.folder), operands[:1])

    scores = np.where(np.tri(6, dtype=bool), q @ k.swapaxes(2, 3) / 2, -np.inf)
    want = np.exp(scores) / np.exp(scores).sum(3, keepdims=True) @ v
    for past in (0, 4):
        got = attend(slice(past, None), k[:, :, :past], v[:, :, :past])
        assert_same(got, [want[:, :, past:], k, v])


HEADS = reals(1, 4, 3, 8)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (one_node("Attention", 23, HEADS, HEADS[:, :3], HEADS[:, :3]), "do not go together"),
        (one_node("Attention", 23, HEADS[0], HEADS[0], HEADS[0]), "q_num_heads"),
        (one_node("Attention", 23, HEADS, HEADS, HEADS, reals(3, 4)), "'attn_mask'"),
        (one_node("Attention", 23, HEADS, HEADS, HEADS, None, HEADS), "or neither"),
        (one_node("RotaryEmbedding", 23, HEADS, reals(1, 3, 3), reals(1, 3, 3)), "'cos_cache'"),
        (one_node("RMSNormalization", 23, HEADS, reals(3)), "'scale'"),
    ],
)
def test_operands_that_do_not_fit_are_refused(tenon, model, cause):
    assert cause in refusal(tenon, save(model, tenon.folder))
