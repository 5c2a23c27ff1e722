"""`tenon tokenize` and decoding, against Hugging Face's tokenizers library."""

import json

import numpy as np
import pytest
from tokenizers import Tokenizer, processors

from cli_support import assert_fails
from language_models import byte_tokenizer, model_folder, save_reciter
from small_tokenizers import FAMILIES, SPACE, family, random_text, tokenize


@pytest.mark.parametrize("name", FAMILIES)
def test_the_ids_are_those_of_hugging_face(tenon, tmp_path, name):
    folder = model_folder(tmp_path, family(name))
    for text in ["", " ", "cat", " cat", "<s>cat", "<s> cat</s>", random_text(name, 5000)]:
        expected = family(name).encode(text, add_special_tokens=False).ids
        assert tokenize(tenon, folder, text) == expected, text[:20]


@pytest.mark.parametrize("name", ["gpt2", "llama2", "gemma"])
def test_a_reply_is_decoded_as_hugging_face_does(tenon, tmp_path, name):
    tokenizer = family(name)
    ids = tokenizer.encode("<s> the</s><tag>cats \U0001f600").ids
    assert len(set(ids)) == len(ids)
    folder = model_folder(tmp_path, tokenizer, template="<s>")
    save_reciter(folder, ids, vocabulary=tokenizer.get_vocab_size())
    flags = ["--chat", "--prompt", "x", "--max-tokens", len(ids) - 1, "--ignore-eos"]
    assert tenon.json("generate", folder, *flags)["text"] == tokenizer.decode(ids[1:])


def test_a_continuation_keeps_its_first_space_and_gets_bos(tenon, tmp_path):
    tokenizer = Tokenizer.from_str(family("llama2").to_str())
    bos = "<s>", tokenizer.token_to_id("<s>")
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[bos])
    prompt, whole = tokenizer.encode("cat").ids, tokenizer.encode("cat").ids
    whole += [tokenizer.token_to_id(it) for it in [SPACE, "7"]]
    folder = model_folder(tmp_path, tokenizer)
    save_reciter(folder, whole[-3:], vocabulary=tokenizer.get_vocab_size())
    result = tenon.json("generate", folder, "--prompt", "cat", "--max-tokens", 2, "--ignore-eos")
    assert (result["prompt_ids"], result["text"]) == (prompt, " 7")
    assert tokenize(tenon, folder, "cat") == prompt[1:]


@pytest.mark.parametrize("name", ["qwen", "smollm"])
def test_every_character_is_classed_and_normalised_as_hugging_face_does(tenon, tmp_path, name):
    # A letter keeps the quote from "'s", and a digit is split from the space before it.
    codes = [*range(0xD800), *range(0xE000, 0x20000), *range(0x20000, 0x34000, 16)]
    text = "".join(f"  {chr(code)}'s" for code in codes)
    folder = model_folder(tmp_path, family(name))
    assert np.array_equal(tokenize(tenon, folder, text), family(name).encode(text).ids)


def test_a_word_of_a_million_letters_is_encoded(tenon, tmp_path):
    text = "a" * 1_000_001
    folder = model_folder(tmp_path, family("gpt2"))
    assert np.array_equal(tokenize(tenon, folder, text), family("gpt2").encode(text).ids)


def test_older_and_resaved_files_give_the_same_ids(tenon, tmp_path):
    file = json.loads(family("gpt2").to_str())
    file["model"]["merges"] = [" ".join(pair) for pair in file["model"]["merges"]]
    del file["model"]["type"], file["pre_tokenizer"]["pretokenizers"][0]["use_regex"]
    resaved = json.dumps(file, indent=2, sort_keys=True).replace("\n", "\r\n")
    (tmp_path / "tokenizer.json").write_bytes(resaved.encode("utf-8-sig"))
    text = random_text(0, 500)
    assert tokenize(tenon, tmp_path / "tokenizer.json", text) == family("gpt2").encode(text).ids


def regex_split(regex):
    step = {"type": "Split", "pattern": {"Regex": regex}, "behavior": "Isolated", "invert": False}
    return {"pre_tokenizer": step}


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"model": {"type": "Unigram", "vocab": [["a", -1.0]]}}, "'Unigram'"),
        ({"model": {"type": "WordPiece", "vocab": {"a": 0}}}, "'WordPiece'"),
        ({"model": {"vocab": {}, "merges": [], "dropout": 0.1}}, "'dropout'"),
        (
            {"model": {"vocab": {}, "merges": [], "end_of_word_suffix": "</w>"}},
            "end_of_word_suffix",
        ),
        ({"model": {"vocab": {"a": 0}, "merges": ["a b"]}}, "needs 'b'"),
        ({"model": {"vocab": {"a": 0}, "merges": [["a"]]}}, "merge 0 is not two tokens"),
        ({"model": {"vocab": {"a": 2**40}, "merges": []}}, "token id 1099511627776"),
        ({"added_tokens": [{"content": "x"}, {"content": "x", "lstrip": True}]}, "listed twice"),
        ({"normalizer": {"type": "Precompiled"}}, "'Precompiled'"),
        ({"normalizer": {"type": "Prepend"}}, "'prepend'"),
        ({"pre_tokenizer": {"type": "BertPreTokenizer"}}, "'BertPreTokenizer'"),
        ({"post_processor": {"type": "Other"}}, "'Other'"),
        ({"decoder": {"type": "CTC"}}, "CTC"),
        (regex_split(r"\h+"), r"'\h'"),
        (regex_split(r"[a-z&&[^x]]"), "'&&'"),
        (regex_split(r"a{1,2}+"), "'}+'"),
        (regex_split(r"a*"), "empty text"),
    ],
)
def test_what_cannot_be_followed_exactly_is_refused_by_name(tenon, tmp_path, change, name):
    (tmp_path / "tokenizer.json").write_text(
        json.dumps(json.loads(byte_tokenizer().to_str()) | change)
    )
    assert_fails(tenon("tokenize", tmp_path, "--text", "a"), "tokenizer.json", name)


def test_text_must_be_unicode(tenon, tmp_path):
    folder, file = model_folder(tmp_path), tmp_path / "text.txt"
    for encoding in ["utf-8", "utf-8-sig", "utf-16"]:
        file.write_bytes("\u00e9\r\n".encode(encoding))
        assert tenon.succeed("tokenize", folder, "--text-file", file).stdout == "195 169 13 10\n"
    file.write_bytes("caf\u00e9".encode("latin-1"))
    assert_fails(tenon("tokenize", folder, "--text-file", file), "text.txt", "offset 3", "UTF-8")
