"""Checks each GGUF architecture and type against llama.cpp, on small random models."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import gguf
import numpy as np
from numpy.typing import NDArray

from language.llama import Llama, quantize
from peers.command import Tenon
from peers.console import print_heading, print_row

ARCHITECTURES = ["llama", "qwen2", "qwen3"]
LAYERS, WIDTH, HEADS, GROUPS, VOCABULARY = 2, 256, 4, 2, 320
IDS = list(range(3, 300, 13))
TYPES = ["F32", "F16", "BF16", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0", "Q4_K", "Q5_K", "Q6_K"]
ALLOWED_ERROR = 2e-3  # In float arithmetic. llama.cpp's cache is float16.
ALLOWED_RATIO = 1.5  # Of tenon's error to llama.cpp's, where both round activations.


class Errors(NamedTuple):
    """Relative RMS errors, from llama.cpp's logits on the weights that it decodes to float32."""

    reference: float
    cpu: float
    peer: float

    @property
    def are_allowed(self) -> bool:
        allowed_on_cpu = max(ALLOWED_ERROR, ALLOWED_RATIO * self.peer)
        return self.reference <= ALLOWED_ERROR and self.cpu <= allowed_on_cpu


def head_size(architecture: str) -> int:
    return WIDTH // HEADS * (2 if architecture == "qwen3" else 1)


def tensor_shapes(architecture: str) -> Iterator[tuple[str, tuple[int, ...]]]:
    size = head_size(architecture)
    yield "token_embd.weight", (VOCABULARY, WIDTH)
    yield "output_norm.weight", (WIDTH,)
    if architecture == "llama":
        yield "output.weight", (VOCABULARY, WIDTH)
        yield "rope_freqs.weight", (size // 2,)
    for layer in range(LAYERS):
        block = f"blk.{layer}"
        for part, heads in {"q": HEADS, "k": GROUPS, "v": GROUPS}.items():
            yield f"{block}.attn_{part}.weight", (heads * size, WIDTH)
            if architecture == "qwen2":
                yield f"{block}.attn_{part}.bias", (heads * size,)
            if architecture == "qwen3" and part != "v":
                yield f"{block}.attn_{part}_norm.weight", (size,)
        yield f"{block}.attn_norm.weight", (WIDTH,)
        yield f"{block}.attn_output.weight", (WIDTH, HEADS * size)
        yield f"{block}.ffn_norm.weight", (WIDTH,)
        yield f"{block}.ffn_gate.weight", (2 * WIDTH, WIDTH)
        yield f"{block}.ffn_up.weight", (2 * WIDTH, WIDTH)
        yield f"{block}.ffn_down.weight", (WIDTH, 2 * WIDTH)


def write_model(path: Path, architecture: str) -> None:
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_block_count(LAYERS)
    writer.add_context_length(256)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(2 * WIDTH)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(GROUPS)
    writer.add_key_length(head_size(architecture))
    writer.add_value_length(head_size(architecture))
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_rope_freq_base(1000)
    if architecture == "qwen2":
        writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
        writer.add_rope_scaling_factor(2)
    writer.add_vocab_size(VOCABULARY)
    writer.add_tokenizer_model("none")
    random = np.random.default_rng(0)
    for name, shape in tensor_shapes(architecture):
        is_matrix = len(shape) == 2
        values = (
            random.normal(0, shape[-1] ** -0.5, shape)
            if is_matrix
            else random.uniform(0.5, 1.5, shape)
        )
        writer.add_tensor(name, values.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def tenon_logits(
    command: Tenon, path: Path, architecture: str, backends: str
) -> NDArray[np.float32]:
    empty = np.zeros((1, GROUPS, 0, head_size(architecture)), np.float32)
    flags: list[object] = ["--backends", backends]
    for index, array in enumerate(
        [np.array([IDS]), np.arange(len(IDS))[None], *[empty] * 2 * LAYERS]
    ):
        np.save(path.parent / f"input_{index}.npy", array)
        flags += ["--input", path.parent / f"input_{index}.npy"]
    command.report("run", path, *flags, "--output-dir", path.parent)
    return np.array(np.load(path.parent / "output_0.npy")[0])


def llama_logits(path: Path) -> NDArray[np.float32]:
    with closing(Llama(path, 1, len(IDS))) as peer:
        return peer.logits(IDS)


def measure(command: Tenon, folder: Path, architecture: str, kind: str) -> Errors:
    path = floats = folder / "floats.gguf"
    write_model(floats, architecture)
    if kind != "F32":
        path = folder / "converted.gguf"
        quantize(floats, path, {"Q4_K": "Q4_K_S", "Q5_K": "Q5_K_S"}.get(kind, kind), pure=True)
        quantize(path, floats, "F32", pure=True)
    stored = {it.tensor_type.name for it in gguf.GGUFReader(path).tensors if len(it.shape) == 2}
    if stored != {kind}:
        raise RuntimeError(f"llama.cpp wrote {stored} instead of {kind}")
    exact = llama_logits(floats)
    ours = [tenon_logits(command, path, architecture, it) for it in ["reference", "cpu,reference"]]
    found = [*ours, llama_logits(path)]
    return Errors(*(float(np.linalg.norm(it - exact) / np.linalg.norm(exact)) for it in found))


def check_random_models(command: Tenon) -> bool:
    print(f"\nThe largest errors on random {', '.join(ARCHITECTURES)} models:")
    print_heading("Type", "`reference`", "`cpu`", "llama.cpp", "Result")
    passed = []
    for kind in TYPES:
        with tempfile.TemporaryDirectory() as folder:
            errors = [measure(command, Path(folder), name, kind) for name in ARCHITECTURES]
        passed.append(all(each.are_allowed for each in errors))
        largest = (f"{max(column):.1e}" for column in zip(*errors, strict=True))
        print_row(kind, *largest, "ok" if passed[-1] else "FAILED")
    return all(passed)
