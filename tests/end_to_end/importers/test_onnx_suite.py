"""Runs the operator tests that come with the onnx package.

No case may be wrong or crash. Every deterministic case of the default domain on plain tensors must
pass, apart from the few that are listed here with their reasons.
"""

import functools
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from onnx_models import run_onnxruntime

CASES = sorted((Path(onnx.__file__).parent / "backend/test/data/node").iterdir())

ELEMENTS = {
    TensorProto.BOOL,
    *(TensorProto.FLOAT16, TensorProto.FLOAT, TensorProto.DOUBLE),
    *(TensorProto.INT8, TensorProto.INT16, TensorProto.INT32, TensorProto.INT64),
    *(TensorProto.UINT8, TensorProto.UINT16, TensorProto.UINT32, TensorProto.UINT64),
}
OUT_OF_SCOPE_OPERATORS = ("Sequence", "Optional", "ImageDecoder", "TfIdf")
RANDOM_CASES = ("test_bernoulli", "test_training_dropout")

# Where ONNX Runtime, which users compare with, disagrees with the suite, it is the judge.
JUDGED_BY_ONNXRUNTIME = {
    # The suite aligns corners with a fractional extent, which ONNX Runtime rounds first.
    "test_resize_downsample_scales_cubic_align_corners",
    "test_resize_downsample_scales_linear_align_corners",
    # The suite's indices do not count through `output_shape`, as those from MaxPool do.
    "test_maxunpool_export_with_output_shape",
}
# The suite's float32 transform leaves more rounding noise than its tolerance allows near zero.
JUDGED_IN_FLOAT64 = {"test_dft_inverse", "test_dft_inverse_opset19"}
# These must run, but what they give is not compared.
MISTAKEN = {
    # The suite expects a result that wraps, where the specification saturates.
    "test_qlinearmatmul_2D_int8_float16",
    "test_qlinearmatmul_2D_int8_float32",
    "test_qlinearmatmul_3D_int8_float16",
    "test_qlinearmatmul_3D_int8_float32",
}


def all_nodes(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from all_nodes(attribute.g)


@functools.cache
def must_run(case):
    graph = onnx.load(case / "model.onnx").graph
    return (
        not case.name.startswith(RANDOM_CASES)
        and not any(
            n.domain or n.op_type.startswith(OUT_OF_SCOPE_OPERATORS) for n in all_nodes(graph)
        )
        and all(v.type.tensor_type.elem_type in ELEMENTS for v in [*graph.input, *graph.output])
    )


def numbered(folder, stem):
    return [folder / f"{stem}_{i}.pb" for i in range(len(list(folder.glob(f"{stem}_*.pb"))))]


def expected_outputs(case):
    def arrays(stem):
        paths = numbered(case / "test_data_set_0", stem)
        return [numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]

    if case.name in JUDGED_BY_ONNXRUNTIME:
        return run_onnxruntime(case / "model.onnx", arrays("input"))
    if case.name in JUDGED_IN_FLOAT64:
        spectrum = arrays("input")[0].astype(np.float64).view(np.complex128)
        signal = np.fft.ifft(spectrum, axis=1)
        return [np.concatenate([signal.real, signal.imag], axis=-1).astype(np.float32)]
    return arrays("output")


def difference(got, want):
    """Says how an output differs from the expected one, by the suite's own tolerances."""
    rtol = 1e-3
    if helper.np_dtype_to_tensor_dtype(want.dtype) not in ELEMENTS:
        want, rtol = want.astype(got.dtype), 2**-6  # A .npy file cannot hold it, so it is widened.
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"{got.dtype}{got.shape} is not {want.dtype}{want.shape}"
    if want.dtype.kind != "f":
        return None if np.array_equal(got, want) else "the values differ"
    is_close = np.allclose(got, want, rtol=rtol, atol=1e-7, equal_nan=True)
    return None if is_close else f"the values differ by {np.nanmax(np.abs(got - want))}"


def fault(tenon, case, backends):
    """Says what is wrong with tenon's answer to a case, if anything is."""
    data = case / "test_data_set_0"
    folder = tenon.folder / case.name
    inputs = [word for path in numbered(data, "input") for word in ("--input", path)]
    flags = ["--backends", backends, "--threads", 1, "--output-dir", folder]
    done = tenon("run", case / "model.onnx", *inputs, *flags)
    if done.returncode == 2 and not must_run(case):
        return None
    if done.returncode != 0:
        return f"exit {done.returncode}: {done.stderr.strip()}"
    if case.name in MISTAKEN or case.name.startswith(RANDOM_CASES):
        return None
    for index, want in enumerate(expected_outputs(case)):
        if why := difference(np.load(folder / f"output_{index}.npy"), want):
            return f"output {index}: {why}"
    return None


def test_no_case_is_wrong_and_every_supported_one_passes(tenon, backends):
    supported = [case for case in CASES if must_run(case)]
    assert len(supported) >= 1409
    # What is refused does not depend on the order of the backends.
    cases = supported if backends == "reference" else CASES
    with ThreadPoolExecutor(2) as pool:
        faults = pool.map(lambda case: fault(tenon, case, backends), cases)
    report = [f"{case.name}: {why}" for case, why in zip(cases, faults, strict=True) if why]
    assert not report, "\n".join(report)
