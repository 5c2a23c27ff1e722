"""`tenon generate` on ONNX folders, and the other commands on the same targets."""

import json
import os
import pty
import shutil

import numpy as np
import pytest

from cli_support import assert_fails, npu_flags
from language_models import (
    ASSISTANT,
    END,
    SYSTEM,
    USER,
    VOCABULARY,
    Peer,
    ids_flags,
    model_folder,
    save_bigram,
    save_reciter,
    save_transformer,
    write_json,
)
from onnx_models import reals, save_text


@pytest.fixture
def folder(tmp_path):
    return model_folder(tmp_path)


@pytest.fixture
def peer(folder):
    return Peer(save_transformer(folder))


def random_ids(count):
    return np.random.default_rng(count).integers(0, 256, count).tolist()


def continuation(tenon, target, prompt, count, *flags):
    flags = [*ids_flags(tenon.folder, prompt), "--max-tokens", count, "--ignore-eos", *flags]
    return tenon.json("generate", target, *flags)["ids"]


@pytest.mark.parametrize("length", [1, 2, 17, 128, 129, 300, 390])
def test_greedy_decoding_agrees_with_onnx_runtime(tenon, folder, peer, backends, length):
    prompt = random_ids(length)
    assert continuation(tenon, folder, prompt, 10, "--backends", backends) == peer.greedy(
        prompt, 10
    )


@pytest.mark.parametrize("length", [3, 130, 390])
def test_a_backend_for_fixed_shapes_gets_padded_chunks_and_single_tokens(
    tenon, folder, peer, length
):
    prompt = random_ids(length)
    assert continuation(tenon, folder, prompt, 10, *npu_flags()) == peer.greedy(prompt, 10)


def test_the_report_has_the_prompt_the_text_and_the_speeds(tenon, folder, peer):
    result = tenon.json("generate", folder / "model.onnx", "--prompt", "Hi", "--max-tokens", 3)
    assert result["prompt_ids"] == [*b"Hi"]
    assert result["ids"] == peer.greedy(b"Hi", 3)
    assert result["text"] == bytes(result["ids"]).decode(errors="replace")
    for key in ["load_ms", "prefill_tokens_per_s", "decode_tokens_per_s", "peak_rss_bytes"]:
        assert result[key] > 0


@pytest.mark.parametrize("prompt", ["{}", "[a,b]", "-5 degrees", "--top-k", " a=b\n", "%%"])
def test_a_prompt_is_taken_as_it_is_typed(tenon, folder, prompt):
    save_reciter(folder, [END])
    result = tenon.json("generate", folder, "--prompt", prompt, "--max-tokens", 0)
    assert result["prompt_ids"] == [*prompt.encode()]


def test_a_genai_folder_names_the_model_its_ports_and_its_head_size(tenon, folder, peer):
    model = save_transformer(folder, "decoder.onnx", head_size="kv_cache_dim")
    model.write_bytes(
        model.read_bytes().replace(b"input_ids", b"token_ids").replace(b"present", b"updated")
    )
    for name in ["config.json", "generation_config.json"]:
        (folder / name).unlink()
    expected = peer.greedy(b"Hi", 4)
    names = {"key_names": ".%d.key", "value_names": ".%d.value"}
    decoder = {
        "filename": "decoder.onnx",
        "head_size": 8,
        "inputs": {"input_ids": "token_ids"}
        | {f"past_{k}": f"past_key_values{v}" for k, v in names.items()},
        "outputs": {f"present_{k}": f"updated{v}" for k, v in names.items()},
    }
    write_json(
        folder / "genai_config.json", model={"eos_token_id": [0, expected[-1]], "decoder": decoder}
    )
    result = tenon.json("generate", folder, "--prompt", "Hi")
    assert result["model"] == str(model)
    assert result["ids"] == expected[: expected.index(expected[-1]) + 1]


def test_a_decoder_whose_state_is_not_attention_is_fed_back(tenon, folder):
    text = f"""
        g (int64[1, s] input_ids, int64[1, t] attention_mask, float[1, p, {VOCABULARY}] past_0)
        => (float[1, 1, {VOCABULARY}] logits, float[1, t, {VOCABULARY}] present_0)
        <int64[1] one = {{1}}> {{
            rows = Gather(table, input_ids)
            present_0 = Concat<axis = 1>(past_0, rows)
            mask = Cast<to = 1>(attention_mask)
            weights = Unsqueeze(mask, one)
            logits = MatMul(weights, present_0)
        }}"""
    table = reals(VOCABULARY, VOCABULARY) - 50 * np.eye(VOCABULARY, dtype=np.float32)
    save_text(folder, text, table=table)
    (folder / "chat_template.jinja").write_text("{{ messages[-1].content }}")
    done = tenon.succeed(
        "generate", folder, "--chat", "--max-tokens", 5, "--json", input="a" * 140 + "\nab\n"
    )
    assert "decoding is slow" in done.stderr
    for turn in json.loads(done.stdout)["turns"]:
        ids = turn["prompt_ids"]
        for _ in range(5):
            ids = [*ids, int(table[ids].sum(axis=0).argmax())]
        assert turn["ids"] == ids[-5:]


def test_a_graph_that_keeps_only_the_last_logits_and_gives_float16(tenon, folder):
    text = """g (int64[1, s] input_ids, int64 num_logits_to_keep) => (float16[1, n, 9] logits)
        <int64[1] one = {1}, int64[1] end = {9999}> {
        rows = Gather(table, input_ids)
        count = Reshape(num_logits_to_keep, one)
        start = Neg(count)
        logits = Slice(rows, start, end, one) }"""
    save_text(folder, text, table=np.roll(np.eye(9, dtype=np.float16), 2, axis=1))
    assert continuation(tenon, folder, [5, 0], 5) == [2, 4, 6, 8, 1]


def test_text_is_whole_characters_without_special_tokens(tenon, folder):
    save_reciter(folder, [*b"a", *"\u00e9\U0001f600".encode(), USER, 0xE4, 0xB8, *b"!", END, *b"z"])
    assert tenon.succeed("generate", folder, "--prompt", "a").stdout == "\u00e9\U0001f600\ufffd!\n"
    result = tenon.json("generate", folder, "--prompt", "a")
    assert (result["ids"][-1], result["finish"]) == (END, "stop_token")
    result = tenon.json("generate", folder, "--prompt", "a", "--max-tokens", 4)
    assert (result["text"], result["finish"]) == ("\u00e9\ufffd", "max_tokens")
    result = tenon.json("generate", folder, "--prompt", "!", "--max-tokens", 2, "--ignore-eos")
    assert (result["ids"], result["text"]) == ([END, *b"z"], "z")


def test_stop_tokens_come_from_the_first_file_that_has_them(tenon, folder):
    save_reciter(folder, [*b"abcd", END])
    write_json(folder / "generation_config.json", eos_token_id=[END, ord("c")])
    write_json(folder / "config.json", eos_token_id=ord("d"))
    for text, name in [
        ("b", "generation_config.json"),
        ("bc", "config.json"),
        ("bcd", "model.onnx"),
    ]:
        assert tenon.json("generate", folder, "--prompt", "a")["text"] == text
        (folder / name).unlink()


def test_the_context_bounds_the_prompt_and_its_continuation(tenon, folder, peer):
    assert_fails(tenon("generate", folder, "--prompt", "a" * 401), "401 tokens", "only 400")
    done = tenon.succeed("generate", folder, "--prompt", "a" * 397, "--ignore-eos", "--json")
    assert json.loads(done.stdout)["ids"] == peer.greedy(b"a" * 397, 4)
    assert "context of 400 tokens is full" in done.stderr
    assert_fails(tenon("generate", folder, "--prompt", "abc", "--context-length", 2), "only 2")
    assert_fails(
        tenon("generate", folder, "--prompt", "a", "--context-length", 401), "limit of 400"
    )


@pytest.mark.parametrize(("context", "count"), [(3, 1), (4, 2), (5, 3)])
def test_the_last_token_takes_no_position(tenon, folder, peer, context, count):
    flags = ["--prompt", "abc", "--context-length", context, "--ignore-eos"]
    result = tenon.json("generate", folder, *flags)
    assert (result["ids"], result["finish"]) == (peer.greedy(b"abc", count), "context_end")


ENDINGS = [
    (b"a" * 30, "line 4: the conversation, with its history, no longer fits: it has 45 tokens"),
    (b"ab\xff", "line 4: the byte at offset 2 is not valid UTF-8"),
]


@pytest.fixture
def chat(folder):
    """The arguments of a conversation in which every reply is "k"."""
    save_reciter(folder, [ASSISTANT, *b"k", END])
    return ["generate", folder, "--chat", "--context-length", 40]


def converse(tenon, arguments, text):
    (tenon.folder / "lines").write_bytes(text)
    with (tenon.folder / "lines").open() as lines:
        return tenon(*arguments, stdin=lines)


@pytest.mark.parametrize(("line", "words"), ENDINGS)
def test_a_conversation_that_fails_keeps_its_turns(tenon, chat, line, words):
    text = b"a\n\nb\n" + line + b"\nc\n"
    done = converse(tenon, [*chat, "--json"], text)
    report = json.loads(done.stdout)
    assert (done.returncode, report["error"]["code"]) == (2, "invalid")
    assert words in report["error"]["message"]
    assert [turn["text"] for turn in report["turns"]] == ["k", "k"]
    done = converse(tenon, chat, text)
    assert (done.returncode, done.stdout) == (2, "k\nk\n")
    assert words in done.stderr


@pytest.mark.parametrize(("line", "words"), ENDINGS)
def test_on_a_terminal_a_refused_message_is_only_dropped(tenon, chat, line, words):
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, b"a\n\nb\n" + line + b"\nc\n\x04")
        done = tenon.succeed(*chat, "--json", stdin=terminal)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert words in done.stderr
    turns = [[USER, letter, END, ASSISTANT, *b"k", END] for letter in b"abc"]
    assert json.loads(done.stdout)["prompt_ids"] == [*turns[0], *turns[1], *turns[2][:-2]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_conversation_follows_a_byte_order_mark(tenon, chat, encoding):
    done = converse(tenon, [*chat, "--json"], "\ufeff\u010a\r\nb".encode(encoding))
    first = [USER, *"\u010a".encode(), END, ASSISTANT, *b"k", END]
    assert json.loads(done.stdout)["prompt_ids"] == [*first, USER, *b"b", END, ASSISTANT]


def test_a_text_may_be_empty(tenon, folder, chat):
    result = tenon.json(*chat, "--system", "", "--prompt", "")
    assert result["prompt_ids"] == [SYSTEM, END, USER, END, ASSISTANT]
    assert tenon.json(*chat, "--prompt", "", *ids_flags(folder, [7]))["prompt_ids"] == [7]
    assert tenon.json("tokenize", folder, "--text", "")["ids"] == []


def test_a_conversation_computes_only_what_is_new(tenon, folder, peer):
    flags = ["--chat", "--max-tokens", 6, "--ignore-eos"]
    first, second = tenon.json("generate", folder, *flags, input="Hi\r\n\nWhy?")["turns"]
    assert first["prompt_ids"] == [USER, *b"Hi", END, ASSISTANT]
    history = [*first["prompt_ids"], *first["text"].encode(), END]
    assert second["prompt_ids"] == [*history, USER, *b"Why?", END, ASSISTANT]
    assert second["ids"] == peer.greedy(second["prompt_ids"], 6)
    cached = first["prompt_ids"] + first["ids"][:-1]
    shared = max(n for n in range(len(cached) + 1) if cached[:n] == history[:n])
    assert second["computed_prompt_tokens"] == len(second["prompt_ids"]) - shared


LOGITS = np.float32([0.5, 2, -1, 1, 0, -np.inf])


@pytest.mark.parametrize(
    ("temperature", "flags", "kept"),
    [
        (1, [], [0, 1, 2, 3, 4]),
        (3, [], [0, 1, 2, 3, 4]),
        (1, ["--top-k", 2], [1, 3]),
        (1, ["--top-p", 0.8], [0, 1, 3]),  # The first two have 0.77.
        (1, ["--top-k", 3, "--top-p", 0.8], [1, 3]),  # Of three, they have 0.86.
        (1, ["--top-p", 0], [1]),
    ],
)
def test_samples_follow_the_softmax(tenon, tmp_path, temperature, flags, kept):
    count = 2000
    folder = model_folder(tmp_path, context_length=count + 1)
    save_bigram(folder, [LOGITS] * 6)
    ids = continuation(tenon, folder, [0], count, "--temperature", temperature, "--seed", 1, *flags)
    expected = np.zeros(6)
    expected[kept] = np.exp(LOGITS[kept] / temperature)
    expected /= expected.sum()
    deviation = np.sqrt(count * expected * (1 - expected))
    assert (np.abs(np.bincount(ids, minlength=6) - count * expected) <= 4 * deviation).all()


def test_a_seed_repeats_a_sample_and_is_random_by_default(tenon, folder):
    save_bigram(folder, np.zeros((256, 256)))
    flags = ["generate", folder, "--prompt", "a", "--temperature", 1, "--max-tokens", 20]
    first, second = tenon.json(*flags), tenon.json(*flags)
    assert first["ids"] != second["ids"]
    assert tenon.json(*flags, "--seed", first["seed"])["ids"] == first["ids"]


def test_the_repetition_penalty_applies_once_to_each_token_so_far(tenon, folder):
    save_bigram(folder, [[4, 3, 2.5, 1.9]] * 4)
    assert continuation(tenon, folder, [0], 4, "--repetition-penalty", 2) == [1, 2, 0, 0]
    save_bigram(folder, [[-1, -1.5, -3]] * 3)
    assert continuation(tenon, folder, [0], 2, "--repetition-penalty", 2) == [1, 0]


@pytest.mark.parametrize("best", [0, 511, 512, 1030, 1039])
def test_greedy_takes_the_first_largest_logit(tenon, folder, best):
    row = reals(1040)
    row[[best, 1039]] = 9
    row[7] = np.nan
    save_bigram(folder, [row])
    assert continuation(tenon, folder, [0], 1) == [best]


def test_logits_that_are_not_numbers_are_an_error(tenon, folder):
    save_bigram(folder, [[np.nan] * 3])
    assert_fails(tenon("generate", folder, *ids_flags(folder, [0])), "not finite", status=3)


def test_the_smallest_model_that_the_backends_take_is_run(tenon, folder):
    (folder / "onnx").mkdir()
    save_reciter(folder / "onnx", [*b"ab", END], "model.onnx", vocabulary=300)
    save_reciter(folder / "onnx", [*b"ac", END], "model_q8.onnx")
    save_reciter(folder / "onnx", [*b"ad", END], "model_fp16.onnx", vocabulary=258)
    (folder / "onnx/model_fp16.onnx_data").write_bytes(bytes(200_000))
    rare = """g (int64[1, s] input_ids) => (float[1, s, 3] logits) {
        x = Gather(table, input_ids) y = Softmax(x) logits = Cast<to = 1>(y) }"""
    save_text(folder / "onnx", rare, name="model_q4.onnx", table=np.zeros((256, 3)))
    done = tenon.succeed("generate", folder, "--prompt", "a", "--backends", "cpu")
    assert done.stdout == "c\n"
    assert all(
        it in done.stderr for it in ["model_q4.onnx", "Softmax", "model_q8.onnx, the smallest of 4"]
    )
    (folder / "onnx/model_q4.onnx").write_bytes(b"not a model")
    assert tenon.succeed("generate", folder, "--prompt", "a").stderr.count("model_q4.onnx") == 1
    assert tenon.json("generate", folder / "onnx/model.onnx", "--prompt", "a")["text"] == "b"
    assert tenon.json("generate", "model.onnx", "--prompt", "a", cwd=folder / "onnx")["text"] == "b"


def test_ids_need_no_tokenizer_and_win_over_a_prompt(tenon, folder):
    save_reciter(folder, [1, 2, END])
    (folder / "tokenizer.json").unlink()
    result = tenon.json("generate", folder, "--prompt", "a", *ids_flags(folder, [1]))
    assert (result["ids"], result["text"]) == ([2, END], "")
    assert_fails(tenon("generate", folder, "--prompt", "a"), "has no tokenizer.json")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "a prompt is needed"),
        (["--prompt", "a", "--top-p", 1.5], "--top-p must be from 0 to 1"),
        (["--prompt", "a", "--temperature", -1], "0 or more"),
        (["--prompt", "a", "--seed", -1], "--seed"),
        (["--prompt", "a", "--system", "b"], "needs --chat"),
        (["--prompt", "a", "--chat", "--chat-variables", "[]"], "JSON object"),
        (["--prompt", "a", "--backends", "gpu"], "'gpu'"),
        (["--prompt", ""], "no tokens"),
        (["--prompt", "a", "--repetition-penalty", 1e-45], "penalty must be at least"),
        (["--max-tokens", 0, "--prompt", "a" * 401], "only 400"),
        (["--max-tokens", 0, "--prompt-ids", np.int64([VOCABULARY])], "vocabulary of 260"),
        (["--prompt-file", "absent.txt"], "absent.txt"),
        (["--prompt-ids", np.int64([VOCABULARY])], "vocabulary of 260"),
        (["--prompt-ids", np.int64([])], "no tokens"),
        (["--prompt-ids", np.int64([-1])], "-1 is not a token's id"),
        (["--prompt-ids", np.float32([1])], "float32[1]"),
    ],
)
def test_bad_arguments_are_refused(tenon, folder, flags, words):
    save_transformer(folder)
    if flags and isinstance(flags[-1], np.ndarray):
        np.save(folder / "ids.npy", flags[-1])
        flags = [*flags[:-1], folder / "ids.npy"]
    assert_fails(tenon("generate", folder, *flags), words)


def test_a_target_that_is_not_a_language_model_is_refused(tenon, folder):
    assert_fails(tenon("generate", folder / "absent", "--prompt", "a"), "absent", "No such file")
    (folder / "model.safetensors").touch()
    assert_fails(tenon("generate", folder, "--prompt", "a"), "no .onnx or .gguf", "safetensors")
    model = save_text(folder, "g (float[1] x) => (float[1] y) { y = Neg(x) }")
    assert_fails(tenon("generate", folder, "--prompt", "a"), "no output 'logits'")
    assert [node["op"] for node in tenon.json("explain", model)["nodes"]] == ["Neg"]


@pytest.mark.parametrize("name", ["", "model.onnx"])
def test_explain_and_bench_take_a_language_model(tenon, folder, name):
    save_transformer(folder)
    plan = tenon.json("explain", folder / name, "--backends", "reference")
    assert plan["backends"] == ["reference"]
    assert plan["language_model"]["stop_tokens"] == [END]
    text = tenon.succeed("explain", folder / name).stdout
    assert "MatMul" in text
    assert (text.count("cache, written in place"), text.count("fed back")) == (4, 0)
    times = tenon.json("bench", folder / name, "--runs", 2, "--threads", 1)
    assert times["runs"] == 2
    assert min(times["prefill_tokens_per_s"], times["decode_tokens_per_s"], len(times["nodes"])) > 0


def test_a_folder_needs_no_tokenizer_to_be_explained_or_timed(tenon, folder):
    model = save_transformer(folder)
    (folder / "tokenizer.json").unlink()
    assert tenon.json("explain", folder)["language_model"]["context_length"] == 400
    assert tenon.json("bench", folder, "--runs", 1)["decode_tokens_per_s"] > 0
    assert "language_model" not in tenon.json("explain", model)


def test_a_bundle_carries_the_tokenizer_and_the_library(tenon, folder, peer, tmp_path):
    tenon.succeed("bundle", folder, "--output", tmp_path / "written")
    shutil.rmtree(folder)
    bundle = (tmp_path / "written").rename(tmp_path / "moved")
    assert {"libtenon-generate", "libpcre2-8", "libutf8proc"} <= {
        path.name.split(".")[0] for path in (bundle / "lib").iterdir()
    }
    bundled = type(tenon)(bundle / "bin/tenon", tmp_path)
    flags = ["--chat", "--prompt", "Hi", "--max-tokens", 4, "--ignore-eos"]
    result = bundled.json("generate", bundle / "tenon.json", *flags)
    assert result["ids"] == peer.greedy([USER, *b"Hi", END, ASSISTANT], 4)
    assert bundled.json("tokenize", bundle / "tenon.json", "--text", "Hi")["ids"] == [*b"Hi"]


def test_an_installation_without_the_program_says_so(own, folder):
    (own.command.parent / "tenon-generate").unlink()
    assert_fails(
        own("generate", folder, "--prompt", "a"), "cannot run language models", "-Dgenerate"
    )
