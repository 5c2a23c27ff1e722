"""The checks on models from Hugging Face. Each takes the folder that models.hub_models wrote."""

import itertools
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from peers.agreement import RELATIVE_TOLERANCE, largest_difference
from peers.console import MB
from peers.runtimes import Array, Arrays, Feeds
from peers.worker import status_bytes

if TYPE_CHECKING:
    import tenon

SENTENCE_SIZES = [(1, 12), (4, 7), (1, 1), (3, 128), (2, 33), (1, 5)]
CACHE_PARTS = [f"{layer}.{part}" for layer in range(6) for part in ("key", "value")]
CACHE_FEEDS = {f"present.{part}": f"past.{part}" for part in CACHE_PARTS}
EMPTY_CACHE = {name: np.zeros((1, 12, 0, 64), np.float32) for name in CACHE_FEEDS.values()}
MAX_RESIDENT_PER_FILE_BYTE = 2  # Float weights take four times the file, or more.
MAX_DRIFT = 2 * MB


@dataclass(frozen=True)
class CheckResult:
    passed: bool
    detail: str


def open_session(path: Path, feeds: Feeds | None = None) -> "tenon.Session":
    import tenon

    return tenon.Session(path, feed=feeds)


def first_output(session: "tenon.Session", inputs: Arrays) -> Array:
    name = session.outputs[0].name
    return session.run(inputs, [name])[name]


def run_onnxruntime(path: Path, runs: list[Arrays]) -> list[Array]:
    import onnxruntime

    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    return [session.run(None, inputs)[0] for inputs in runs]


def relative_error(found: Array, expected: Array) -> float:
    return largest_difference(found, expected) / float(np.abs(expected).max())


def agreement(found: list[Array], expected: list[Array], peer: str) -> CheckResult:
    error = max(itertools.starmap(relative_error, zip(found, expected, strict=True)))
    return CheckResult(error < RELATIVE_TOLERANCE, f"{error:.1e} of the largest output from {peer}")


def sentences(batch: int, length: int) -> Arrays:
    """Every sentence but the first ends in some padding."""
    random = np.random.default_rng((batch, length))
    ends = np.array([length, *random.integers(1, length + 1, batch - 1)])
    mask = (np.arange(length) < ends[:, np.newaxis]).astype(np.int64)
    tokens = random.integers(1000, 30000, (batch, length)) * mask
    return {"input_ids": tokens, "attention_mask": mask, "token_type_ids": tokens * 0}


def step_inputs(tokens: Array, past: int) -> Arrays:
    total = past + tokens.shape[1]
    return {
        "input_ids": tokens,
        "attention_mask": np.ones((1, total), np.int64),
        "position_ids": np.arange(past, total)[np.newaxis],
    }


def minilm_float(folder: Path) -> CheckResult:
    runs = [sentences(*size) for size in SENTENCE_SIZES]
    session = open_session(folder / "float.onnx")
    expected = run_onnxruntime(folder / "float.onnx", runs)
    return agreement([first_output(session, inputs) for inputs in runs], expected, "ONNX Runtime")


def minilm_quantised_layers(folder: Path) -> CheckResult:
    """Compares layer by layer, since a last-bit difference can flip a rounding and then spread.

    Each activation is compared just before it is quantised, and is then replaced by ONNX Runtime's
    value. Every node runs, and must agree within the float tolerance.
    """
    import onnx
    import onnxruntime

    model = onnx.load(folder / "quantised.onnx")
    quantisers = [node for node in model.graph.node if node.op_type == "DynamicQuantizeLinear"]
    names = list(dict.fromkeys(node.input[0] for node in quantisers))
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    peer = onnxruntime.InferenceSession(model.SerializeToString())
    runs = [sentences(*size) for size in SENTENCE_SIZES]
    wanted = [peer.run(None, inputs) for inputs in runs]

    for node in quantisers:
        node.input[0] += "/given"
    model.graph.input.extend(
        onnx.helper.make_tensor_value_info(f"{name}/given", onnx.TensorProto.FLOAT, [None] * 3)
        for name in names
    )
    found: list[Array] = []
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(model, Path(scratch) / "layers.onnx")
        session = open_session(Path(scratch) / "layers.onnx")
        for inputs, results in zip(runs, wanted, strict=True):
            given = {f"{name}/given": array for name, array in zip(names, results[1:], strict=True)}
            found += session.run({**inputs, **given}).values()
    return agreement(found, list(itertools.chain(*wanted)), f"ONNX Runtime, in {len(names)} layers")


def minilm_quantised(folder: Path) -> CheckResult:
    """End to end, roundings differ, so the difference need only be below the quantisation error."""
    runs = [sentences(*size) for size in SENTENCE_SIZES]
    session = open_session(folder / "quantised.onnx")
    found = [first_output(session, inputs) for inputs in runs]
    expected = run_onnxruntime(folder / "quantised.onnx", runs)
    exact = run_onnxruntime(folder / "float.onnx", runs)
    share = np.max(
        [
            np.linalg.norm(ours - theirs) / np.linalg.norm(real - theirs)
            for ours, theirs, real in zip(found, expected, exact, strict=True)
        ]
    )
    return CheckResult(
        bool(share < 1), f"differs by at most {share:.2f} of what quantising changes"
    )


def minilm_sizes(folder: Path) -> CheckResult:
    session = open_session(folder / "float.onnx")
    bindings = session.bind()
    # The largest shapes come first, and fill the arena and the plan cache. The tokens stay the
    # same, so that no more of the embedding table is paged in.
    sizes = sorted(itertools.product(range(1, 5), range(1, 56)), key=np.prod, reverse=True)
    whole = sentences(*sizes[0])

    def run_sizes(chosen: list[tuple[int, int]]) -> tuple[int, int]:
        for batch, length in chosen:
            inputs = {name: array[:batch, :length] for name, array in whole.items()}
            bindings.bind(inputs)
            bindings.run()
        # Explain before measuring, because the first call grows the heap itself.
        packed = session.explain(inputs)["memory"]["packed_bytes"]
        return status_bytes("VmRSS"), packed

    before, first_packed = run_sizes(sizes[:20])
    after, last_packed = run_sizes(sizes[20:])
    second = session.clone()
    second.run(whole)
    shared = second.explain(whole)["memory"]["packed_shared_bytes"]
    is_packed_once = 0 < first_packed == last_packed == shared
    return CheckResult(
        after - before < MAX_DRIFT and is_packed_once,
        f"resident memory {(after - before) / MB:+.1f} MB over {len(sizes) - 20} sizes; "
        f"{last_packed / MB:.0f} MB packed {'once' if is_packed_once else 'more than once'}",
    )


def check_resident_memory(path: Path, inputs: Arrays, float_file: Path) -> CheckResult:
    before = status_bytes("VmRSS")
    bindings = open_session(path).bind(inputs)  # Keeps the session alive while it is measured.
    bindings.run()
    growth, size = status_bytes("VmRSS") - before, path.stat().st_size
    return CheckResult(
        growth < MAX_RESIDENT_PER_FILE_BYTE * size,
        f"resident memory {growth / MB:+.0f} MB; the file has {size / MB:.0f} MB, "
        f"and {float_file.stat().st_size / MB:.0f} MB in float",
    )


def minilm_memory(folder: Path) -> CheckResult:
    return check_resident_memory(folder / "quantised.onnx", sentences(1, 16), folder / "float.onnx")


def prompt_inputs(folder: Path) -> Arrays:
    return {**step_inputs(np.load(folder / "sample.npz")["input"], 0), **EMPTY_CACHE}


def four_bit_memory(folder: Path) -> CheckResult:
    inputs = prompt_inputs(folder)
    return check_resident_memory(folder / "four-bit.onnx", inputs, folder / "dynamo.onnx.data")


def four_bit_logits(folder: Path) -> CheckResult:
    path, inputs = folder / "four-bit.onnx", prompt_inputs(folder)
    found = first_output(open_session(path), inputs)
    return agreement([found], run_onnxruntime(path, [inputs]), "ONNX Runtime")


def decoding(folder: Path, exporter: str) -> CheckResult:
    sample = np.load(folder / "sample.npz")
    session = open_session(folder / f"{exporter}.onnx", CACHE_FEEDS)
    tokens, past, decoded = sample["input"], 0, []
    for _ in sample["output"]:
        logits = first_output(session, step_inputs(tokens, past))
        tokens, past = logits[:, -1:].argmax(-1), past + tokens.shape[1]
        decoded.append(tokens.item())
    same = int(np.sum(sample["output"] == decoded))
    return CheckResult(
        same == len(decoded), f"{same} of {len(decoded)} greedy tokens are PyTorch's"
    )


def encoding(folder: Path, exporter: str) -> CheckResult:
    sample = np.load(folder / "sample.npz")
    found = first_output(open_session(folder / f"{exporter}.onnx"), {"input": sample["input"]})
    return agreement([found], [sample["output"]], "PyTorch")
