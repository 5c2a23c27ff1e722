"""`tenon generate` and `tenon tokenize` on GGUF files, whose tokenizer is in their metadata."""

import json

import numpy as np
import pytest
from tokenizers import Tokenizer

from cli_support import assert_fails
from gguf_models import Decoder
from language_models import ASSISTANT, CHAT_TEMPLATE, END, USER, byte_tokenizer
from small_tokenizers import SPACE, family, random_text, tokenize

NORMAL, UNKNOWN, CONTROL, ADDED, BYTE = 1, 2, 3, 4, 6


def with_tokenizer(tokens, types, **keys):
    decoder = Decoder(vocabulary=len(tokens))
    keys |= {"tokens": tokens, "token_type": np.int32(types)}
    decoder.keys |= {f"tokenizer.ggml.{name}": value for name, value in keys.items()}
    return decoder


def byte_level(tokenizer, pre, **keys):
    """What llama.cpp's converter keeps of a tokenizer."""
    tokens = [tokenizer.id_to_token(it) for it in range(tokenizer.get_vocab_size())]
    types = [NORMAL] * len(tokens)
    for index, token in tokenizer.get_added_tokens_decoder().items():
        types[index] = CONTROL if token.special else ADDED
    merges = [" ".join(pair) for pair in json.loads(tokenizer.to_str())["model"]["merges"]]
    return with_tokenizer(tokens, types, model="gpt2", pre=pre, merges=merges, **keys)


@pytest.mark.parametrize(
    ("name", "pre"),
    [("gpt2", "gpt-2"), ("smollm", "smollm"), ("qwen", "qwen2"), ("llama3", "llama-bpe")],
)
def test_byte_level_ids_are_those_of_the_original_tokenizer(tenon, tmp_path, name, pre):
    model = byte_level(family(name), pre, bos_token_id=0).save(tmp_path)
    text = random_text(pre, 5000)
    assert tokenize(tenon, model, text) == family(name).encode(text).ids


def test_sentence_piece_merges_by_score(tenon, tmp_path):
    file = json.loads(family("llama2").to_str().replace("\\u0000", "\\u0001"))
    vocabulary = file["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    types = [UNKNOWN if it == "<unk>" else BYTE if "<0x" in it else NORMAL for it in tokens]
    # Hugging Face's converter lists every pair that makes a token, by that token's score. Runs of
    # one character, where two such pairs can overlap, are left out of the text.
    pairs = [(it[:cut], it[cut:]) for it in tokens for cut in range(1, len(it))]
    file["model"]["merges"] = [pair for pair in pairs if set(pair) <= vocabulary.keys()]
    file["added_tokens"] = file["added_tokens"][:1]
    peer = Tokenizer.from_str(json.dumps(file))
    scores = -np.arange(len(tokens) + 1, dtype=np.float32)
    keys = {"model": "llama", "scores": scores, "bos_token_id": len(tokens)}
    model = with_tokenizer([*tokens, "<s>"], [*types, CONTROL], **keys).save(tmp_path)
    text = random_text(
        0, 2000, ["the ", "then", "other ", "cats", "I'm\n", "<s>", "\U0001f600", f"7{SPACE}"]
    )
    assert tokenize(tenon, model, text) == peer.encode(text).ids
    result = tenon.json("generate", model, "--prompt", "cat", "--max-tokens", 0)
    assert result["prompt_ids"] == [len(tokens), *peer.encode("cat").ids]


def chat_model():
    decoder = byte_level(byte_tokenizer(), "gpt-2", eos_token_id=END)
    decoder.keys["tokenizer.chat_template"] = CHAT_TEMPLATE
    return decoder


def test_a_chat_follows_the_files_template_and_agrees_with_numpy(tenon, tmp_path, backends):
    decoder = chat_model()
    flags = ["--chat", "--prompt", "Hi<|end|>", "--max-tokens", 8, "--backends", backends]
    result = tenon.json("generate", decoder.save(tmp_path, "weights"), *flags, "--ignore-eos")
    ids = [USER, *b"Hi<|end|>", END, ASSISTANT]
    assert result["prompt_ids"] == ids
    for _ in range(8):
        ids.append(int(decoder.logits(ids)[-1].argmax()))
    assert result["ids"] == ids[-8:]

    decoder.keys["tokenizer.ggml.eot_token_id"] = ids[-8]
    assert tenon.json("generate", decoder.save(tmp_path).parent, *flags)["ids"] == [ids[-8]]


def test_the_other_commands_take_a_gguf_file(tenon, tmp_path):
    model = chat_model().save(tmp_path)
    found = tenon.json("explain", model)["language_model"]
    assert (found["context_length"], found["stop_tokens"]) == (256, [END])
    assert tenon.json("bench", model, "--runs", 1)["decode_tokens_per_s"] > 0
    assert "gguf" in tenon.json("bundle", model, "--output", tmp_path / "bundle")["plugins"]
    bundled = type(tenon)(tmp_path / "bundle/bin/tenon", tmp_path)
    flags = ["--prompt", "Hi", "--max-tokens", 5]
    ids = bundled.json("generate", tmp_path / "bundle/tenon.json", *flags)["ids"]
    assert ids == tenon.json("generate", model, *flags)["ids"]


def test_a_folders_tokenizer_json_decides_unless_the_file_is_named(tenon, tmp_path):
    folder = tmp_path / "both"
    folder.mkdir()
    model = chat_model().save(folder)
    file = json.loads(byte_tokenizer().to_str())
    file["model"]["vocab"] |= {"a": ord("b"), "b": ord("a")}
    (folder / "tokenizer.json").write_text(json.dumps(file))
    tenon.succeed("bundle", folder, "--output", tmp_path / "bundle")
    for target, ids in [(folder, b"ba"), (model, b"ab"), (tmp_path / "bundle/tenon.json", b"ba")]:
        assert tokenize(tenon, target, "ab") == [*ids]
        result = tenon.json("generate", target, "--chat", "--prompt", "ab", "--max-tokens", 1)
        assert result["prompt_ids"] == [USER, *ids, END, ASSISTANT]


def test_a_git_lfs_pointer_is_named_as_one(tenon, tmp_path):
    (tmp_path / "model.gguf").write_text("version https://git-lfs.github.com/spec/v1\n")
    for target in [tmp_path, tmp_path / "model.gguf"]:
        assert_fails(tenon("tokenize", target, "--text", "a"), "model.gguf", "Git LFS pointer")


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("model", "bert", "the tokenizer 'bert' is not supported"),
        ("pre", "falcon", "the pre-tokenizer 'falcon' is not supported"),
        ("merges", ["a b"], "needs 'ab'"),
        ("token_type", np.int32([1]), "1 items for 260 tokens"),
        ("add_bos_token", np.True_, "bos_token_id' is missing"),
    ],
)
def test_a_tokenizer_that_cannot_be_followed_is_refused_by_name(tenon, tmp_path, key, value, words):
    decoder = chat_model()
    decoder.keys[f"tokenizer.ggml.{key}"] = value
    assert_fails(tenon("generate", decoder.save(tmp_path), "--prompt", "a"), "model.gguf", words)
