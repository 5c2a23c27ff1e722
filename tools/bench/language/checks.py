"""Checks SmolLM2 in its three forms: greedy tokens in float32, and perplexity when quantised."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import transformers
from numpy.typing import NDArray

from language.genai import GenAi
from language.llama import Llama
from language.runs import generate
from peers.command import Tenon
from peers.console import print_heading, print_row

Logits = NDArray[np.float32]

NEW_TOKENS = 64
PROMPTS = [
    "The lighthouse keeper opened the door and",
    "To make bread, you need",
    "def fibonacci(n):",
    "The three largest cities in France are",
    "Q: Why is the sky blue?\nA:",
    "In 1969,",
    "Dear Professor Lee,\n\nI am writing to",
    "12 + 30 = 42, 7 + 15 =",
    "Übermorgen fahren wir nach",
    "A cache stores recent results so that",
]
FLOAT_FORMS = ["optimum", "genai-fp32", "smol-f32.gguf"]
ALLOWED_CHANGE = 0.01  # Of the peer's perplexity.


def greedy_ids(model: torch.nn.Module, prompt: Sequence[int]) -> list[int]:
    ids: list[int] = []
    with torch.no_grad():
        output = model(torch.tensor([prompt]), use_cache=True)
        while len(ids) < NEW_TOKENS:
            ids.append(int(output.logits[0, -1].argmax()))
            output = model(torch.tensor([ids[-1:]]), cache=output.cache)
    return ids


def encode(folder: Path, text: str) -> list[int]:
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "hf/tokenizer.json")
    )
    return list(tokenizer.encode(text, add_special_tokens=False))


def check_greedy_tokens(command: Tenon, folder: Path) -> bool:
    transformers.logging.disable_progress_bar()
    model = transformers.AutoModelForCausalLM.from_pretrained(folder / "hf", dtype=torch.float32)
    prompts = [encode(folder, text) for text in PROMPTS]
    expected = [greedy_ids(model, prompt) for prompt in prompts]
    print_heading("Float32 model", f"Prompts whose {NEW_TOKENS} tokens are transformers'", "Result")
    passed = []
    for name in FLOAT_FORMS:
        found = [generate(command, folder / name, ids, NEW_TOKENS)["ids"] for ids in prompts]
        same = sum(ours == theirs for ours, theirs in zip(found, expected, strict=True))
        passed.append(same == len(prompts))
        print_row(name, f"{same} of {len(prompts)}", "ok" if passed[-1] else "FAILED")
    return all(passed)


def onnxruntime_logits(folder: Path, ids: Sequence[int]) -> Logits:
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    inputs = {
        "input_ids": np.array([ids]),
        "attention_mask": np.ones((1, len(ids)), np.int64),
        "position_ids": np.arange(len(ids))[None],
    }
    for cache in session.get_inputs():
        if cache.name not in inputs:
            inputs[cache.name] = np.zeros((1, cache.shape[1], 0, cache.shape[3]), np.float32)
    return np.array(session.run(["logits"], inputs)[0][0])


def genai_logits(folder: Path, ids: Sequence[int]) -> Logits:
    return GenAi(folder, 1, len(ids) + 1).logits(ids)


def llama_logits(path: Path, ids: Sequence[int]) -> Logits:
    with closing(Llama(path, 1, len(ids))) as peer:
        return peer.logits(ids)


def tenon_perplexity(model: Path, ids: Sequence[int]) -> float:
    import tenon

    return float(np.exp(-np.mean(tenon.Generator(model).score(ids))))


QUANTIZED_FORMS: dict[str, tuple[str, Callable[[Path, Sequence[int]], Logits]]] = {
    "optimum-q4": ("ONNX Runtime", onnxruntime_logits),
    "genai-int4": ("ONNX Runtime GenAI", genai_logits),
    **{
        f"smol-{it}.gguf": ("llama.cpp", llama_logits)
        for it in ["q4_0", "q4_k_m", "q5_k_m", "q8_0"]
    },
}


def perplexity(logits: Logits, ids: Sequence[int]) -> float:
    loss = torch.nn.functional.cross_entropy(torch.tensor(logits[:-1]), torch.tensor(ids[1:]))
    return float(loss.exp())


def check_perplexities(folder: Path) -> bool:
    ids = encode(folder, Path(__file__).with_name("passage.txt").read_text())
    print_heading(
        "Quantised model",
        f"Perplexity of {len(ids)} tokens",
        "Peer",
        "The peer's",
        "Change",
        "Result",
    )
    passed = []
    for name, (peer, peer_logits) in QUANTIZED_FORMS.items():
        ours = tenon_perplexity(folder / name, ids)
        theirs = perplexity(peer_logits(folder / name, ids), ids)
        change = ours / theirs - 1
        passed.append(abs(change) <= ALLOWED_CHANGE)
        print_row(
            name,
            f"{ours:.3f}",
            peer,
            f"{theirs:.3f}",
            f"{change:+.2%}",
            "ok" if passed[-1] else "FAILED",
        )
    return all(passed)
