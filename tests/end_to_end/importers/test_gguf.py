"""GGUF files give the logits that NumPy computes, or are refused with the cause."""

import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cli_support import assert_fails
from gguf_models import FLOATS, KEY_TYPES, TYPES, Decoder, Tensor
from outcomes import refusal

IDS = np.array([3, 39, 0, 17, 17, 8, 25])


def run_in_two_steps(tenon, model, *flags, version=3):
    """The second step starts from the caches of the first."""
    path, caches, rows = model.save(tenon.folder, version=version), model.empty_caches(), []
    for positions in np.split(np.arange(len(IDS)), [5]):
        logits, *caches = tenon.run(path, [IDS[None, positions], positions[None], *caches], *flags)
        rows.append(logits[0])
    return np.concatenate(rows)


def assert_close(got, want):
    np.testing.assert_allclose(got, want, rtol=0, atol=2e-5 * np.abs(want).max())


def tiny(architecture="llama", kind="Q4_0"):
    """Small enough to be one of the fuzzer's seeds."""
    return Decoder(architecture, kind, layers=1, tied=True)


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("architecture", ["llama", "qwen2", "qwen3"])
def test_an_architecture_gives_its_logits(tenon, backends, architecture, tied):
    model = Decoder(architecture, tied=tied)
    assert_close(run_in_two_steps(tenon, model, "--backends", backends), model.logits(IDS))


@pytest.mark.parametrize("kind", TYPES)
def test_a_type_is_decoded(tenon, kind):
    model = Decoder("qwen2", kind, layers=1, tied=True)
    want = model.logits(IDS)
    assert_close(run_in_two_steps(tenon, model, "--backends", "reference"), want)
    got = run_in_two_steps(tenon, model)
    if kind in FLOATS:
        assert_close(got, want)
    else:
        # cpu rounds activations. Its error is then about what that rounding gives in NumPy.
        model.rounds_activations = True
        assert np.linalg.norm(got - want) < 1.5 * np.linalg.norm(model.logits(IDS) - want)


def test_types_may_be_mixed_and_any_layer_may_have_a_bias(tenon):
    model = Decoder("llama", "Q4_0")
    model.add_matrix("token_embd", "BF16", 40, 32)
    model.add_matrix("blk.1.attn_v", "Q8_0", 16, 32)
    model.add_matrix("blk.0.ffn_up", "F16", 64, 32)
    model.add_vector("output_norm.weight", 32, mean=1, kind="F16")
    model.add_vector("blk.0.ffn_up.bias", 64, kind="Q5_1")
    model.add_vector("blk.1.attn_output.bias", 32)
    model.add_vector("output.bias", 40)
    assert_close(run_in_two_steps(tenon, model, "--backends", "reference"), model.logits(IDS))


@pytest.mark.parametrize(
    ("keys", "scale"),
    [
        ({"scaling.type": "linear", "scaling.factor": 4.0}, 0.25),
        ({"scaling.factor": 2.0}, 0.5),
        ({"scale_linear": 8.0}, 0.125),
        ({"scaling.type": "none", "scaling.factor": 4.0}, 1),
        ({"scaling.factor": 0.0}, 1),
    ],
)
def test_rope_scaling_divides_the_angles(tenon, keys, scale):
    model = Decoder()
    model.keys |= {f"llama.rope.{name}": value for name, value in keys.items()}
    model.add_vector("rope_freqs.weight", 4, mean=2)
    assert_close(run_in_two_steps(tenon, model), model.logits(IDS, scale))


def test_optional_keys_have_defaults_and_others_may_have_any_type(tenon):
    model = Decoder(groups=4)
    del model.keys["llama.attention.head_count_kv"], model.keys["llama.rope.freq_base"]
    others = {"general.alignment": 128, "names": ["é", ""], "nothing": []}
    for dtype in filter(None, KEY_TYPES):
        others |= {f"one.{dtype}": np.ones((), dtype), f"three.{dtype}": np.ones(3, dtype)}
    model.keys = others | model.keys | {"llama.block_count": np.uint64(2)}
    assert_close(run_in_two_steps(tenon, model, version=2), model.logits(IDS))


def test_weights_are_not_copied(tenon):
    path = Decoder(width=64).save(tenon.folder)
    tenon.succeed("explain", path, "--limit", "folded_bytes=4096")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"general.architecture": "gemma3"}, "architecture 'gemma3' is not supported"),
        ({"general.type": "adapter"}, "'adapter'"),
        ({"split.count": np.uint16(3)}, "split file"),
        ({"llama.expert_count": 8}, "mixture of experts"),
        ({"llama.rope.scaling.type": "yarn"}, "rope scaling 'yarn'"),
        ({"llama.rope.scaling.attn_factor": 1.5}, "llama.rope.scaling.attn_factor"),
        ({"llama.rope.dimension_count": 4}, "llama.rope.dimension_count"),
        ({"llama.rope.freq_base": float("nan")}, "'llama.rope.freq_base' cannot be"),
        ({"llama.attention.causal": False}, "not causal"),
        ({"llama.attention.value_length": 16}, "llama.attention.value_length"),
        ({"llama.attention.head_count": 0}, "'llama.attention.head_count' cannot be 0"),
        ({"llama.attention.head_count": np.int32([4, 2])}, "must be one integer"),
        ({"llama.block_count": 1 << 20}, "'blk.1.attn_norm.weight' is missing"),
        ({"llama.feed_forward_length": 96}, "has shape [64, 32], but the keys give [96, 32]"),
        ({"general.alignment": 48}, "power of two"),
        ({"tokens": ["a\0b"]}, "NUL"),
        ({"x": struct.pack("<I", 13)}, "key 'x': its type 13 is unknown"),
        ({"x": struct.pack("<IIQ", 9, 9, 1)}, "array of arrays"),
        ({"x": struct.pack("<IIQ", 9, 8, 1 << 61)}, "truncated or damaged"),
    ],
)
def test_a_key_is_refused_by_name(tenon, keys, cause):
    model = tiny()
    model.keys |= keys
    assert cause in refusal(tenon, model.save(tenon.folder))


@pytest.mark.parametrize(
    ("name", "tensor", "cause"),
    [
        (
            "blk.0.ffn_up.weight",
            Tensor(20, (64, 32), b""),
            "ffn_up.weight': its type IQ4_NL is not",
        ),
        ("blk.0.ffn_up.weight", Tensor(999, (64, 32), b""), "its type 999 is not"),
        ("blk.0.ffn_up.weight", Tensor(12, (64, 32), b""), "not whole Q4_K blocks"),
        ("blk.0.attn_q_norm.weight", Tensor(0, (8,), bytes(32)), "q_norm.weight' is not supported"),
        ("token_embd.weight", Tensor(0, (1 << 62, 32), b""), "truncated or damaged"),
        ("token_embd.weight", Tensor(0, (-1, 32), b""), "must be a matrix"),
        ("token_embd.weight", Tensor(0, (1,) * 5, b""), "5 axes"),
    ],
)
def test_a_tensor_is_refused_by_name(tenon, name, tensor, cause):
    model = tiny()
    model.tensors[name] = tensor
    assert cause in refusal(tenon, model.save(tenon.folder))


@pytest.mark.parametrize(("version", "cause"), [(1, "version 1"), (3 << 24, "big-endian")])
def test_another_version_is_refused(tenon, version, cause):
    assert cause in refusal(tenon, tiny().save(tenon.folder, version=version))


def test_the_limits_apply(tenon):
    model = tiny("qwen2")
    model.keys["flags"] = np.zeros(1000, bool)
    path = model.save(tenon.folder)
    for limit, size in [("nodes", 10), ("tensor_bytes", 7999)]:
        done = tenon("explain", path, "--limit", f"{limit}={size}")
        assert_fails(done, f"limit '{limit}' of {size}")


def test_a_truncated_file_is_reported_as_truncated(tenon):
    path = tiny().save(tenon.folder)
    contents = path.read_bytes()
    for length in [*range(4, 1100, 17), *range(1100, len(contents), 500), len(contents) - 1]:
        path.write_bytes(contents[:length])
        assert "truncated" in refusal(tenon, path), length


def test_corrupt_bytes_end_in_a_result_or_a_refusal(tenon):
    original = tiny("qwen3").save(tenon.folder).read_bytes()

    def status(seed):
        random = np.random.default_rng(seed)
        contents = bytearray(original)
        for place in random.integers(4, 1600, 2):
            contents[place] = random.choice([0, 1, 127, 128, 255, random.integers(256)])
        path = tenon.folder / f"{seed}.gguf"
        path.write_bytes(contents)
        return tenon("explain", path, "--threads", 1).returncode

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(status, range(150))) == {0, 2}
