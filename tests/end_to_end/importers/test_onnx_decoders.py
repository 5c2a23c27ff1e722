"""The operators of ONNX Runtime GenAI's decoders, against ONNX Runtime."""

import numpy as np
import onnx
import pytest
from onnx import helper

from kernel_support import whole
from onnx_models import (
    assert_matches_onnxruntime,
    declare,
    make_model,
    one_node,
    reals,
    run_onnxruntime,
    save,
    stored,
)
from outcomes import assert_same, refusal

HEADS, GROUPS, SIZE = 4, 2, 32
PORTS = [
    *["query", "key", "value", "past_key", "past_value", "seqlens_k", "total", "cos", "sin"],
    *["position_ids", "bias", "sink", "k_scale", "v_scale", "q_norm", "k_norm", "query_seqlens"],
]


def tables(rotated=SIZE):
    return {"cos": np.cos(reals(12, rotated // 2)), "sin": np.sin(reals(12, rotated // 2))}


def operands(count, totals, buffer, **others):
    """`count` new tokens, after which the samples have the lengths `totals`."""
    batch = len(totals)
    key = reals(batch, count, GROUPS * SIZE)
    arrays = {"query": reals(batch, count, HEADS * SIZE), "key": key, "value": np.cos(key)}
    if buffer is not None:
        past = reals(batch, GROUPS, buffer, SIZE)
        arrays |= {"past_key": past, "past_value": np.sin(past)}
    return arrays | {"seqlens_k": np.int32(totals) - 1, "total": np.int32(max(totals))} | others


def packed(arrays):
    parts = [arrays.pop(name) for name in ["query", "key", "value"]]
    return {"query": np.concatenate(parts, axis=2)} | arrays


def attention(arrays, is_dynamic=False, **attributes):
    names = [name if name in arrays else "" for name in PORTS]
    while not names[-1]:
        names.pop()
    attributes = {"num_heads": HEADS, "kv_num_heads": GROUPS} | attributes
    outputs = ["y", "present_key", "present_value"]
    node = helper.make_node(
        "GroupQueryAttention", names, outputs, domain="com.microsoft", **attributes
    )
    shapes = {"query": ["b", "s", arrays["query"].shape[2]]}
    shapes |= dict.fromkeys(["key", "value"], ("b", "s", GROUPS * SIZE))
    shapes |= dict.fromkeys(["past_key", "past_value"], ("b", GROUPS, "p", "kv_cache_dim"))
    inputs = [declare(k, v, shapes.get(k) if is_dynamic else None) for k, v in arrays.items()]
    return make_model([node], inputs, outputs)


def valid_parts(outputs, arrays):
    """Leaves out the padding of the result and of the caches, whose values are unspecified."""
    y, keys, values = outputs
    totals = arrays["seqlens_k"].ravel() + 1
    counts = arrays.get("query_seqlens", totals)
    parts = [np.array(output.shape) for output in outputs]
    for sample, (count, total) in enumerate(zip(counts, totals, strict=True)):
        parts += [y[sample, :count], keys[sample, :, :total], values[sample, :, :total]]
    return parts


def case(name, arrays, **attributes):
    return pytest.param(arrays, attributes, id=name)


@pytest.mark.parametrize("is_dynamic", [False, True])
@pytest.mark.parametrize(
    ("arrays", "attributes"),
    [
        case("no-past", operands(4, [4], None), scale=0.3),
        case("empty-past", operands(4, [4], 0, **tables()), do_rotary=1),
        case("padded-prompts", operands(4, [4, 2], 0, **tables()), do_rotary=1),
        case("chunk", operands(3, [8], 5, **tables()), do_rotary=1, rotary_interleaved=1),
        case("long-buffer", operands(1, [6, 3], 9, **tables(16)), do_rotary=1),
        case("column-of-lengths", operands(1, [6, 3], 5, seqlens_k=np.int32([[5], [2]]))),
        case("packed", packed(operands(2, [7], 5, **tables())), do_rotary=1),
        case(
            "positions",
            operands(2, [7], 5, **tables(), position_ids=np.int64([[9, 2]])),
            do_rotary=1,
        ),
        case("window", operands(3, [8], 9), local_window_size=3),
        case("windowed-cache", operands(3, [8], 9), local_window_size=3, sliding_window_cache=1),
        case("window-of-one", operands(3, [3], 0), local_window_size=1),
        case("softcap-and-bias", operands(3, [8], 9, bias=reals(1, HEADS, 3, 8)), softcap=0.7),
        case("sinks", operands(3, [8], 5, sink=reals(HEADS)), local_window_size=4, softcap=2.0),
        case("smooth", operands(3, [3], 0), smooth_softmax=1),
        case("bidirectional", operands(4, [4, 2], 0), causal=0),
        case(
            "padded-chunks",
            operands(3, [5, 7], 9, **tables(), query_seqlens=np.int32([1, 3])),
            do_rotary=1,
        ),
    ],
)
def test_group_query_attention_matches_onnxruntime(tenon, arrays, attributes, is_dynamic):
    path = save(attention(arrays, is_dynamic, **attributes), tenon.folder)
    inputs = [np.asarray(array) for array in arrays.values()]
    got, want = tenon.run(path, inputs), run_onnxruntime(path, inputs)
    assert_same(valid_parts(got, arrays), valid_parts(want, arrays))


def test_a_windowed_cache_keeps_every_position(tenon):
    arrays = operands(2, [7], 5)
    inputs = [np.asarray(array) for array in arrays.values()]
    want = run_onnxruntime(save(attention(arrays, local_window_size=3), tenon.folder), inputs)
    path = save(attention(arrays, local_window_size=3, sliding_window_cache=1), tenon.folder)
    assert_same(tenon.run(path, inputs), want)
    assert_same(run_onnxruntime(path, inputs)[:1], want[:1])


def test_a_past_that_is_shorter_than_its_length_is_an_error(tenon):
    arrays = operands(1, [9], 5)
    model = attention(arrays, local_window_size=3, sliding_window_cache=1)
    with pytest.raises(AssertionError, match="at index 8 is outside an axis of 6"):
        tenon.run(save(model, tenon.folder), arrays.values())


def test_heads_are_normalised_before_they_are_rotated(tenon):
    """ONNX Runtime has no CPU kernel for that, so it gets normalised operands."""
    arrays = operands(3, [8], 5, **tables())
    weights = {"q_norm": reals(SIZE), "k_norm": np.cos(reals(SIZE))}
    model = attention(arrays | weights, do_rotary=1, qk_norm_epsilon=0.5, k_norm_epsilon=0.25)
    got = tenon.run(save(model, tenon.folder), [*arrays.values(), *weights.values()])
    for name, scale, epsilon in zip(["query", "key"], weights.values(), [0.5, 0.25], strict=True):
        heads = arrays[name].reshape(1, 3, -1, SIZE)
        root = np.sqrt((heads * heads).mean(axis=-1, keepdims=True) + epsilon)
        arrays[name] = (heads / root * scale).reshape(1, 3, -1)
    path = save(attention(arrays, do_rotary=1), tenon.folder)
    assert_same(got, run_onnxruntime(path, [np.asarray(array) for array in arrays.values()]))


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"k_quant_type": "PER_TENSOR"}, "a quantised cache"),
        ({"qk_output": 1}, "'qk_output' is not supported"),
        ({"novel": 1}, "'novel' is not supported"),
        ({"kv_num_heads": 0}, "0 key-value heads"),
    ],
)
def test_group_query_attention_refuses_by_name(tenon, attributes, cause):
    model = attention(operands(1, [4], 3), **attributes)
    assert cause in refusal(tenon, save(model, tenon.folder))


POSITIONS = whole(2, 3, high=12, dtype=np.int64)


@pytest.mark.parametrize(
    ("x", "positions", "rotated", "attributes"),
    [
        (reals(2, 3, 16), POSITIONS, 8, {}),
        (reals(2, 3, 16), np.int64([5]), 8, {"interleaved": 1, "scale": 2.0}),
        (reals(2, 3, 16), POSITIONS, 4, {"num_heads": 2, "rotary_embedding_dim": 4}),
        (reals(2, 4, 3, 8), POSITIONS, 8, {"interleaved": 1}),
        (reals(2, 4, 3, 8), np.int64([7]), 6, {"num_heads": 4, "rotary_embedding_dim": 6}),
    ],
)
def test_rotary_embedding_matches_onnxruntime(tenon, x, positions, rotated, attributes):
    constants = [positions, *tables(rotated).values()]
    model = one_node("RotaryEmbedding", 21, x, *constants, domain="com.microsoft", **attributes)
    assert_matches_onnxruntime(tenon, model, [x])


def tied_model(depth, accuracy_level):
    """An embedding that is a Reshape of the head's weights, as GenAI's builder writes it."""
    blocks = {"domain": "com.microsoft", "bits": 4, "block_size": 32}
    sizes = {"N": 24, "K": depth, "accuracy_level": accuracy_level}
    nodes = [
        helper.make_node("Reshape", ["weights", "shape"], ["table"]),
        helper.make_node("GatherBlockQuantized", ["table", "ids", "scales"], ["rows"], **blocks),
        helper.make_node("Slice", ["rows", "zero", "depth", "last"], ["x"]),
        helper.make_node("MatMulNBits", ["x", "weights", "scales"], ["y"], **blocks, **sizes),
    ]
    constants = stored(
        weights=whole(24, 2, 16, high=256, dtype=np.uint8),
        scales=reals(24, 2) / 8,
        shape=[24, 32],
        zero=[0],
        depth=[depth],
        last=[-1],
    )
    return make_model(nodes, [declare("ids", POSITIONS)], ["y"], constants)


@pytest.mark.parametrize("depth", [64, 50])
def test_a_tied_head_may_round_its_activations(tenon, backends, depth):
    [exact] = run_onnxruntime(save(tied_model(depth, 0), tenon.folder), [POSITIONS])
    path = save(tied_model(depth, 4), tenon.folder)
    [got], [peer] = (
        tenon.run(path, [POSITIONS], "--backends", backends),
        run_onnxruntime(path, [POSITIONS]),
    )
    assert np.abs(got - exact).max() <= 2 * np.abs(peer - exact).max() < 0.02 * np.abs(exact).max()


def test_scales_may_stay_in_a_mapped_file(tenon):
    """External data is aligned, so its scales are borrowed, and a file this large is mapped."""
    model = tied_model(64, 0)
    [want] = run_onnxruntime(save(model, tenon.folder), [POSITIONS])
    model.graph.initializer.extend(stored(unused=np.zeros(1 << 21, np.uint8)))
    path = tenon.folder / "external.onnx"
    onnx.save(model, path, save_as_external_data=True, size_threshold=100)
    assert_same(tenon.run(path, [POSITIONS]), [want])
