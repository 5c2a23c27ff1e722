"""Graphs whose results a careless rewrite for a cache in place would change."""

import numpy as np
import onnxruntime
import pytest

from language_models import ids_flags, model_folder
from onnx_models import reals, save_text

LAYER = """
    q@ = MatMul(x@, wq)
    k@ = MatMul(x@, wk)
    present_k@ = Concat<axis = 2>(past_k@, k@)
    present_v@ = Concat<axis = 2>(past_v@, x@)
    keys@ = Transpose<perm = [0, 1, 3, 2]>(present_k@)
    scores@ = MatMul(q@, keys@)
    shape@ = Shape(scores@)
    S@ = Gather(shape@, two)
    T@ = Gather(shape@, three)
    P@ = Sub(T@, S@)
    row@ = Range(P@, T@, one)
    rows@ = Unsqueeze(row@, axis)
    columns@ = Range(zero, T@, one)
    age@ = Sub(rows@, columns@)
    causal@ = GreaterOrEqual(age@, zero)
    near@ = Less(age@, window)
    unlimited@ = CONDITION
    allowed@ = Or(near@, unlimited@)
    seen@ = And(causal@, allowed@)
    masked@ = Where(seen@, scores@, lowest)
    weights@ = Softmax(masked@)
    y@ = MatMul(weights@, present_v@)
"""
ALWAYS, NEVER = "Greater(T@, zero)", "Less(T@, zero)"
CACHES = ["k0", "v0", "k1", "v1"]


def save_decoder(folder, condition, head="logits = MatMul(y, head)"):
    """Two layers. The second has a window of 32 keys, unless `condition` holds."""
    first, second = (
        LAYER.replace("CONDITION", it).replace("@", str(index))
        for index, it in enumerate([ALWAYS, condition])
    )
    pasts = ", ".join(f"float[1, 1, p, 16] past_{it}" for it in CACHES)
    presents = ", ".join(f"float[1, 1, t, 16] present_{it}" for it in CACHES)
    text = f"""g (int64[1, s] input_ids, {pasts}) => (float[1, s, 99] logits, {presents})
        <int64 zero = {{0}}, int64 one = {{1}}, int64 two = {{2}}, int64 three = {{3}},
         int64 window = {{32}}, int64 later = {{64}}, int64[1] axis = {{1}},
         float lowest = {{-1e30}}> {{
        words = Gather(embedding, input_ids)
        x0 = Unsqueeze(words, axis)
        {first}
        x1 = Add(x0, y0)
        {second}
        y = Squeeze(y1, axis)
        {head} }}"""
    weights = {"embedding": reals(99, 16), "wq": reals(16, 16) / 8, "wk": reals(17, 16)[1:] / 8}
    codes = np.random.default_rng(0).integers(0, 256, (16, 99), np.uint8)
    return save_text(folder, text, **weights, head=reals(16, 99), codes=codes)


def greedy(model, prompt, count):
    session = onnxruntime.InferenceSession(model)
    names = [f"past_{it}" for it in CACHES]
    caches = [np.zeros((1, 1, 0, 16), np.float32)] * len(names)
    ids = []
    for _ in range(count):
        inputs = dict(zip(names, caches, strict=True)) | {"input_ids": [ids[-1:] or prompt]}
        logits, *caches = session.run(None, inputs)
        ids.append(int(logits[0, -1].argmax()))
    return ids


def check(tenon, model, cache, length, count):
    assert tenon.json("explain", model)["language_model"]["cache"] == cache
    prompt = np.random.default_rng(length).integers(0, 99, length).tolist()
    flags = [*ids_flags(tenon.folder, prompt), "--max-tokens", count]
    assert tenon.json("generate", model, *flags)["ids"] == greedy(model, prompt, count)


@pytest.mark.parametrize(
    ("condition", "cache"),
    [
        (ALWAYS, "in_place"),
        (NEVER, "in_place"),
        ("Equal(S@, one)", "fed_back"),
        ("Greater(S@, one)", "fed_back"),
        ("Greater(S@, two)", "fed_back"),
        ("LessOrEqual(T@, later)", "fed_back"),
    ],
)
def test_a_mask_is_dropped_only_if_every_step_has_the_same_window(
    tenon, tmp_path, condition, cache
):
    check(tenon, save_decoder(model_folder(tmp_path), condition), cache, 45, 30)


def test_a_dynamic_scale_spans_the_rows_that_need_no_logits(tenon, tmp_path):
    """The logits are largest at the token whose id is a third of the zero point."""
    head = """
        bytes, scale, zero_point = DynamicQuantizeLinear(y)
        sums = MatMulInteger(bytes, codes)
        products = Cast<to = 1>(sums)
        nothing = Sub(products, products)
        count = Constant<value = int64 {99}>()
        tokens = Range(zero, count, one)
        ids = Cast<to = 1>(tokens)
        point = Cast<to = 1>(zero_point)
        third = Constant<value = float {0.3333}>()
        wanted = Mul(point, third)
        offsets = Sub(ids, wanted)
        distances = Abs(offsets)
        logits = Sub(nothing, distances)"""
    model = save_decoder(model_folder(tmp_path), ALWAYS, head)
    for length in [5, 20, 45]:
        check(tenon, model, "in_place", length, 1)
