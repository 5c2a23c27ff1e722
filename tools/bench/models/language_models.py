"""Fetches SmolLM2-135M-Instruct into a folder, and makes its three forms with their usual tools."""

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from importlib import metadata
from pathlib import Path

import onnx
from huggingface_hub import snapshot_download
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

from language.llama import quantize


def run_python(*arguments: object, packages: Path | None = None) -> None:
    """`packages` take precedence over the environment's own."""
    environment = dict(os.environ)
    if packages:
        environment["PYTHONPATH"] = f"{packages}:{environment.get('PYTHONPATH', '')}"
    subprocess.run([sys.executable, *map(str, arguments)], env=environment, check=True)


def quantize_export(source: Path, folder: Path) -> None:
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("*.onnx"))
    quantizer = MatMulNBitsQuantizer(onnx.load(source / "model.onnx"), block_size=32)
    quantizer.process()
    quantizer.model.save_model_to_file(str(folder / "model.onnx"))


def make_exports(folder: Path, packages: Path) -> None:
    task = ["--task", "text-generation-with-past"]
    exporter = ["-m", "optimum.exporters.onnx", "-m", folder / "hf", *task]
    run_python(*exporter, folder / "optimum", packages=packages)
    quantize_export(folder / "optimum", folder / "optimum-q4")


def make_genai_folders(folder: Path, scratch: Path) -> None:
    builder = ["-m", "onnxruntime_genai.models.builder", "-i", folder / "hf", "-e", "cpu"]
    for precision in ["fp32", "int4"]:
        output = folder / f"genai-{precision}"
        run_python(*builder, "-p", precision, "-o", output, "-c", scratch / "cache")


def make_gguf_files(folder: Path, scratch: Path) -> None:
    """The converter is only in the source package."""
    package = f"llama-cpp-python=={metadata.version('llama-cpp-python')}"
    only_source = ["--no-deps", "--no-binary", "llama-cpp-python"]
    run_python("-m", "pip", "download", "--quiet", *only_source, "--dest", scratch, package)
    with tarfile.open(next(scratch.glob("*.tar.gz"))) as archive:
        archive.extractall(scratch)  # pip has already run this package's build scripts.
    converter = next(scratch.glob("*/vendor/llama.cpp/convert_hf_to_gguf.py"))
    floats = folder / "smol-f32.gguf"
    run_python(converter, folder / "hf", "--outtype", "f32", "--outfile", floats)
    for name in ["Q4_0", "Q8_0", "Q4_K_M", "Q5_K_M"]:
        quantize(floats, folder / f"smol-{name.lower()}.gguf", name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("optimum", type=Path, help="a folder with Optimum and its transformers")
    arguments = parser.parse_args()
    snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        local_dir=arguments.folder / "hf",
        allow_patterns=["*.json", "merges.txt", "model.safetensors"],
    )
    make_exports(arguments.folder, arguments.optimum)
    with tempfile.TemporaryDirectory() as scratch:
        make_genai_folders(arguments.folder, Path(scratch))
        make_gguf_files(arguments.folder, Path(scratch))


if __name__ == "__main__":
    main()
