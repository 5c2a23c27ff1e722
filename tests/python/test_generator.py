"""Language models from Python."""

import re
import threading

import numpy as np
import pytest

import tenon
from gguf_models import Decoder
from language_models import (
    ASSISTANT,
    CHAT_TEMPLATE,
    END,
    USER,
    Peer,
    byte_alphabet,
    model_folder,
    save_reciter,
    save_transformer,
)


@pytest.fixture
def folder(tmp_path):
    return model_folder(tmp_path)


@pytest.fixture
def peer(folder):
    return Peer(save_transformer(folder))


def ids_of(generator, prompt, count):
    return [token.id for token in generator.stream(prompt, max_tokens=count, ignore_eos=True)]


def test_a_tokenizer_encodes_and_decodes_text_and_chats(folder):
    tokenizer = tenon.Tokenizer(folder)
    ids = tokenizer.encode("\u00e9\0<|end|>")
    assert ids == [0xC3, 0xA9, 0, END]
    assert tokenizer.decode(np.array(ids)) == "\u00e9\0"
    assert tokenizer.decode(ids[1:], keep_special_tokens=True) == "\ufffd\0<|end|>"
    messages = [{"role": "user", "content": "<|end|>"}]
    assert tokenizer.encode_chat(messages) == [USER, *b"<|end|>", END, ASSISTANT]
    assert tokenizer.render_chat(messages, add_generation_prompt=False) == "<|user|><|end|><|end|>"


def test_bytes_are_decoded_as_python_decodes_them(folder):
    edges = [
        0x41,
        0x80,
        0x8F,
        0x90,
        0x9F,
        0xA0,
        0xBF,
        0xC0,
        0xC2,
        0xE0,
        0xE1,
        0xED,
        0xF0,
        0xF4,
        0xF5,
    ]
    ids = np.random.default_rng(0).choice(edges, 20_000).tolist()
    assert tenon.Tokenizer(folder).decode(ids) == bytes(ids).decode(errors="replace")


def test_a_stream_gives_whole_characters_and_says_why_it_ends(folder):
    save_reciter(folder, [ASSISTANT, *"\u00e9!".encode(), END])
    generator = tenon.Generator(folder)
    tokens = list(generator.stream([{"role": "user", "content": "Hi"}]))
    assert [it.text for it in tokens] == ["", "\u00e9", "!", ""]
    assert [it.finish for it in tokens] == [None, None, None, "stop_token"]
    assert generator.generate("<|assistant|>", max_tokens=2) == "\u00e9"


def test_prompts_that_extend_cut_back_or_outgrow_the_cache_agree_with_onnx_runtime(folder, peer):
    generator = tenon.Generator(folder, capacity=20)
    ids = np.random.default_rng(0).integers(0, 256, 300).tolist()
    for prompt in [ids[:5], ids[:12], ids[:12], ids[:7], [*ids[:3], 9], ids[:18], ids, ids[:150]]:
        assert ids_of(generator, prompt, 6) == peer.greedy(prompt, 6)


def test_scores_are_the_log_softmax_of_the_logits(folder, peer):
    ids = np.random.default_rng(0).integers(0, 256, 150).tolist()
    logits = peer.logits(ids[:-1]).astype(np.float64)
    expected = logits[range(149), ids[1:]] - np.log(np.exp(logits).sum(axis=1))
    np.testing.assert_allclose(tenon.Generator(folder).score(ids), expected, atol=1e-4)


def test_a_cancelled_prompt_can_be_given_again(folder, peer):
    generator, done = tenon.Generator(folder, backends="reference"), threading.Event()

    def cancel():
        while not done.is_set():
            generator.cancel()

    thread = threading.Thread(target=cancel)
    thread.start()
    try:
        with pytest.raises(tenon.CancelledError):
            for first in range(10_000):
                ids_of(generator, [first % 256] * 300, 1)
    finally:
        done.set()
        thread.join()
    prompt = [first % 256] * 300
    assert ids_of(generator, prompt, 3) == peer.greedy(prompt, 3)


def test_mistakes_are_errors(folder, peer):
    generator = tenon.Generator(folder, context_length=10)
    assert generator.describe()["context_length"] == 10
    for prompt, options, words in [
        ("a" * 11, {}, "11 tokens"),
        ([2**40], {}, "not a token's id"),
        ([{"role": "user"}], {}, "'content'"),
        ("a", {"top_p": 2}, "top-p"),
        ("a", {"max_tokens": 0}, "max_tokens"),
        ("a", {"temprature": 1}, "did you mean 'temperature'"),
    ]:
        with pytest.raises(tenon.InvalidError, match=words):
            generator.generate(prompt, **options)
    earlier = generator.stream("a")
    generator.generate("b")
    with pytest.raises(tenon.InvalidError, match="later prompt"):
        next(earlier)


def test_the_example_in_the_guide_runs(repository, tmp_path, monkeypatch, capsys):
    decoder = Decoder(vocabulary=256)
    keys = {"model": "gpt2", "pre": "gpt-2", "tokens": byte_alphabet()}
    decoder.keys |= {f"tokenizer.ggml.{name}": value for name, value in keys.items()}
    decoder.keys["tokenizer.chat_template"] = CHAT_TEMPLATE
    decoder.save(tmp_path)
    monkeypatch.chdir(tmp_path)
    guide = (repository / "docs/guide/language-models.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], names)
    reply = names["generator"].generate(names["messages"], max_tokens=50)
    assert reply
    assert capsys.readouterr().out.endswith(reply)
