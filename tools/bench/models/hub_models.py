"""Fetches one model from Hugging Face into a folder, as ONNX files.

A PyTorch model is written by both of PyTorch's exporters, as torchscript.onnx and dynamo.onnx, and
sample.npz holds an input with PyTorch's own answer.
"""

import argparse
import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import torch
import transformers
from huggingface_hub import hf_hub_download
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.quantization.onnx_model import ONNXModel

PROMPT = "The lighthouse keeper opened the door and"
NEW_TOKENS = 50

Tensors = dict[str, torch.Tensor]
DynamicAxes = dict[str, dict[int, str]]


class Adapter(torch.nn.Module):  # type: ignore[misc]
    """Gives a model the flat list of tensors that an exporter needs as inputs and outputs."""

    def __init__(self, model: torch.nn.Module, call: Callable[..., object]) -> None:
        super().__init__()
        self.model = model
        self.call = call

    def forward(self, *tensors: torch.Tensor) -> object:
        return self.call(self.model, *tensors)


def export_twice(
    network: Adapter, inputs: Tensors, outputs: list[str], axes: DynamicAxes, folder: Path
) -> None:
    example = tuple(inputs.values())
    common = {"input_names": list(inputs), "output_names": outputs, "verbose": False}
    network.eval()
    path = folder / "torchscript.onnx"
    torch.onnx.export(network, example, path, dynamo=False, dynamic_axes=axes, **common)
    shapes = (tuple(axes[name] for name in inputs),)
    path = folder / "dynamo.onnx"
    torch.onnx.export(network, example, path, dynamo=True, dynamic_shapes=shapes, **common)


def export_encoder(network: Adapter, shape: tuple[int, ...], folder: Path) -> None:
    torch.manual_seed(0)
    export_twice(
        network, {"input": torch.randn(2, *shape)}, ["output"], {"input": {0: "batch"}}, folder
    )
    sample = torch.randn(1, *shape)
    np.savez(folder / "sample.npz", input=sample.numpy(), output=network(sample).numpy())


def write_vit(folder: Path) -> None:
    model = transformers.ViTForImageClassification.from_pretrained("google/vit-base-patch16-224")
    export_encoder(Adapter(model, lambda vit, image: vit(image).logits), (3, 224, 224), folder)


def write_whisper(folder: Path) -> None:
    model = transformers.WhisperModel.from_pretrained("openai/whisper-tiny").get_encoder()
    network = Adapter(model, lambda encoder, spectrum: encoder(spectrum).last_hidden_state)
    export_encoder(network, (80, 3000), folder)


def write_minilm(folder: Path) -> None:
    """Symlinks to the files in the Hugging Face cache, which are symlinks themselves."""
    for name, source in [("float", "model"), ("quantised", "model_quantized")]:
        cached = hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{source}.onnx")
        (folder / f"{name}.onnx").symlink_to(cached)


def decode_step(
    model: torch.nn.Module,
    tokens: torch.Tensor,
    mask: torch.Tensor,
    positions: torch.Tensor,
    *past: torch.Tensor,
) -> tuple[torch.Tensor, ...]:
    cache = transformers.DynamicCache()
    for layer, (keys, values) in enumerate(zip(past[::2], past[1::2], strict=True)):
        cache.update(keys, values, layer)
    step = model(tokens, past_key_values=cache, attention_mask=mask, position_ids=positions)
    return step.logits, *(part for layer in cache.layers for part in (layer.keys, layer.values))


def write_four_bit(source: Path, target: Path) -> None:
    # GPT-2's layers export as Gemm, which the quantiser skips.
    model = ONNXModel(onnx.load(source))
    model.replace_gemm_with_matmul()
    quantiser = MatMulNBitsQuantizer(
        model.model, block_size=32, op_types_to_quantize=("MatMul", "Gather")
    )
    quantiser.process()
    quantiser.model.save_model_to_file(str(target))


def write_distilgpt2(folder: Path) -> None:
    name = "distilbert/distilgpt2"
    model = transformers.AutoModelForCausalLM.from_pretrained(name).eval()
    prompt = transformers.AutoTokenizer.from_pretrained(name)(PROMPT, return_tensors="pt").input_ids
    tokens = prompt
    for _ in range(NEW_TOKENS):
        tokens = torch.cat([tokens, model(tokens).logits[:, -1:].argmax(-1)], dim=1)
    np.savez(folder / "sample.npz", input=prompt.numpy(), output=tokens[0, -NEW_TOKENS:].numpy())

    batch, length, past, heads = 2, 3, 4, model.config.n_head
    parts = [
        f"{layer}.{part}" for layer in range(model.config.n_layer) for part in ("key", "value")
    ]
    inputs = {
        "input_ids": prompt[:, :length].repeat(batch, 1),
        "attention_mask": torch.ones(batch, past + length, dtype=torch.int64),
        "position_ids": torch.arange(past, past + length).repeat(batch, 1),
    }
    axes = {name: {0: "batch", 1: "total" if "mask" in name else "length"} for name in inputs}
    for part in parts:
        inputs[f"past.{part}"] = torch.randn(batch, heads, past, model.config.n_embd // heads)
        axes[f"past.{part}"] = {0: "batch", 2: "past"}
    outputs = ["logits", *(f"present.{part}" for part in parts)]
    export_twice(Adapter(model, decode_step), inputs, outputs, axes, folder)
    write_four_bit(folder / "torchscript.onnx", folder / "four-bit.onnx")


WRITERS = {
    "minilm": write_minilm,
    "distilgpt2": write_distilgpt2,
    "vit": write_vit,
    "whisper": write_whisper,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=WRITERS)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    logging.disable(logging.INFO)  # Importing the quantiser turns it on for every library.
    with torch.no_grad():
        WRITERS[arguments.model](arguments.folder)


if __name__ == "__main__":
    main()
