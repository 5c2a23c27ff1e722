"""Small tokenizers with the steps of well-known models, trained with Hugging Face's library."""

import functools
import json
import random

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers
from tokenizers import pre_tokenizers as pre
from tokenizers.trainers import BpeTrainer

SPACE = "\u2581"
PIECES = [
    *["the", "then", "there", "other", "cat", "cats", "scatter", "I'm", "we'LL", "it's", "'T"],
    *["a", "aa", "aaa", "7", "12", "2024", "31415", "\u00b2", "\u0663", "\U0001f600"],
    *["caf\u00e9", "cafe\u0301", "\u212b", "\u1100\u1161", "\ufb01", "\u4e2d\u6587"],
    *["!", "...", "_", "/", "\0", "\x04", "\u180e", "\u00a0", "\u0085", "\u2028", "\u200d", SPACE],
    *[" ", " ", " ", " ", "  ", "    ", "\t", "\n", "\n\n", "\r\n", "\u0338"],
    *["<s>", "</s>", "<|end|>", "<|", "<mask>", "[word]", "<tag>", "<tag>>", "<0x41>"],
]
LETTERS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|"
OTHERS = r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"


def random_text(seed, count, pieces=PIECES):
    return "".join(random.Random(seed).choices(pieces, k=count))


def trained(normalizer, splits, decoder, *, is_byte_level, **options):
    """A tokenizer of a few hundred tokens, which has not seen the last of the rare characters."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizer
    tokenizer.pre_tokenizer = pre.Sequence(list(splits)) if splits else None
    tokenizer.decoder = decoder
    seen = [it for it in PIECES if "<" not in it and it not in "\U0001f600\x04\u0663"]
    alphabet = [it for it in pre.ByteLevel.alphabet() if it != "\u0104"] if is_byte_level else []
    trainer = BpeTrainer(
        vocab_size=420 if is_byte_level else 220, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([random_text(seed, 20, seen) for seed in range(200)], trainer)
    file = json.loads(tokenizer.to_str())
    vocabulary = file["model"]["vocab"]
    fallback = [f"<0x{byte:02X}>" for byte in range(256)] * options.get("byte_fallback", False)
    for token in ["<unk>", *fallback, "scatter"]:
        vocabulary.setdefault(token, len(vocabulary))
    file["model"] |= options
    tokenizer = Tokenizer.from_str(json.dumps(file))
    tokenizer.add_special_tokens(["<s>", "</s>", "<|end|>"])
    tokenizer.add_tokens(
        [AddedToken(it, normalized=not is_byte_level) for it in ["<tag>", "<tag>>"]]
    )
    return tokenizer


def byte_level(*splits, normalizer=None, add_prefix_space=False, use_regex=False, **options):
    splits = [*splits, pre.ByteLevel(add_prefix_space=add_prefix_space, use_regex=use_regex)]
    return trained(normalizer, splits, decoders.ByteLevel(), is_byte_level=True, **options)


def sentence_piece(normalizer, *splits, strips=True, **options):
    steps = [decoders.Replace(SPACE, " "), decoders.ByteFallback(), decoders.Fuse()]
    decoder = decoders.Sequence(steps + [decoders.Strip(" ", 1, 0)] * strips)
    options = {"byte_fallback": True, "unk_token": "<unk>", "fuse_unk": True, **options}
    return trained(normalizer, splits, decoder, is_byte_level=False, **options)


def split(digits):
    return pre.Split(Regex(LETTERS + digits + OTHERS), "isolated")


def with_flags(tokenizer):
    tokenizer.add_special_tokens([AddedToken("<mask>", lstrip=True), AddedToken("<|", rstrip=True)])
    tokenizer.add_tokens(
        [AddedToken("cat", single_word=True), AddedToken("[word]", normalized=False)]
    )
    return tokenizer


TO_SYMBOLS = normalizers.Replace(" ", SPACE)
LEGACY = normalizers.Sequence([normalizers.Prepend(SPACE), TO_SYMBOLS])
FAMILIES = {
    "gpt2": lambda: byte_level(use_regex=True),
    "prefix space": lambda: with_flags(byte_level(use_regex=True, add_prefix_space=True)),
    "smollm": lambda: byte_level(pre.Digits(True), use_regex=True),
    "qwen": lambda: byte_level(split(r"\p{N}"), normalizer=normalizers.NFC()),
    "llama3": lambda: byte_level(split(r"\p{N}{1,3}"), ignore_merges=True),
    "llama2": lambda: sentence_piece(LEGACY),
    "phi3": lambda: with_flags(sentence_piece(LEGACY)),
    "mistral": lambda: sentence_piece(None, pre.Metaspace(prepend_scheme="first", split=False)),
    "gemma": lambda: sentence_piece(
        TO_SYMBOLS, pre.Split(" ", "merged_with_previous"), strips=False
    ),
    "unknown fused": lambda: sentence_piece(
        normalizers.NFKC(), pre.Metaspace(), byte_fallback=False
    ),
    "unknown apart": lambda: sentence_piece(
        normalizers.NFD(), pre.WhitespaceSplit(), pre.Digits(), byte_fallback=False, fuse_unk=False
    ),
}
for behavior in ["removed", "isolated", "merged_with_previous", "merged_with_next", "contiguous"]:
    for inverts in [False, True]:
        step = pre.Split(Regex(r"[\sa]|\p{Han}"), behavior, invert=inverts)
        FAMILIES[f"{behavior} {inverts}"] = functools.partial(byte_level, step)


@functools.cache
def family(name):
    return FAMILIES[name]()


def tokenize(tenon, target, text):
    (tenon.folder / "text.txt").write_bytes(text.encode())
    return tenon.json("tokenize", target, "--text-file", tenon.folder / "text.txt")["ids"]
