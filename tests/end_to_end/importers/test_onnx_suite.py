"""Runs the operator tests that come with the onnx package.

No case may be wrong or crash. Every deterministic case of the default domain on plain tensors must
pass, apart from the few that are listed here with their reasons.
"""

import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
from onnx import TensorProto, helper

from onnx_models import ONNX_SUITE, run_onnxruntime, suite_arrays, suite_files

CASES = sorted(ONNX_SUITE.iterdir())

ELEMENTS = {
    TensorProto.BOOL,
    *(TensorProto.FLOAT16, TensorProto.FLOAT, TensorProto.DOUBLE),
    *(TensorProto.INT8, TensorProto.INT16, TensorProto.INT32, TensorProto.INT64),
    *(TensorProto.UINT8, TensorProto.UINT16, TensorProto.UINT32, TensorProto.UINT64),
}
OUT_OF_SCOPE_OPERATORS = ("Sequence", "Optional", "ImageDecoder", "TfIdf")
RANDOM_CASES = ("test_bernoulli", "test_training_dropout")

# ONNX Runtime disagrees with the suite on these. tenon follows it, since users compare with it.
EXPECTED_FROM_ONNXRUNTIME = {
    # The suite aligns corners with a fractional size, which ONNX Runtime rounds first.
    "test_resize_downsample_scales_cubic_align_corners",
    "test_resize_downsample_scales_linear_align_corners",
    # The suite's indices are not relative to `output_shape`, although those from MaxPool are.
    "test_maxunpool_export_with_output_shape",
}
# The suite's float32 transform leaves more rounding noise than its tolerance allows near zero.
EXPECTED_IN_FLOAT64 = {"test_dft_inverse", "test_dft_inverse_opset19"}
# These must run, but their outputs are not compared.
WRONG_IN_SUITE = {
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


def expected_outputs(case):
    if case.name in EXPECTED_FROM_ONNXRUNTIME:
        return run_onnxruntime(case / "model.onnx", suite_arrays(case, "input"))
    if case.name in EXPECTED_IN_FLOAT64:
        spectrum = suite_arrays(case, "input")[0].astype(np.float64).view(np.complex128)
        signal = np.fft.ifft(spectrum, axis=1)
        return [np.concatenate([signal.real, signal.imag], axis=-1).astype(np.float32)]
    return suite_arrays(case, "output")


def difference(got, want):
    """Describes how an output differs, or returns None if it is within the suite's tolerances."""
    rtol = 1e-3
    if helper.np_dtype_to_tensor_dtype(want.dtype) not in ELEMENTS:
        want, rtol = want.astype(got.dtype), 2**-6  # tenon widens types that .npy cannot hold.
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"{got.dtype}{got.shape} is not {want.dtype}{want.shape}"
    if want.dtype.kind != "f":
        return None if np.array_equal(got, want) else "the values differ"
    is_close = np.allclose(got, want, rtol=rtol, atol=1e-7, equal_nan=True)
    return None if is_close else f"the values differ by {np.nanmax(np.abs(got - want))}"


def failure(tenon, case, backends):
    """Runs a case and describes how it failed, or returns None."""
    folder = tenon.folder / case.name
    inputs = [word for path in suite_files(case, "input") for word in ("--input", path)]
    flags = ["--backends", backends, "--threads", 1, "--output-dir", folder]
    done = tenon("run", case / "model.onnx", *inputs, *flags)
    if done.returncode == 2 and not must_run(case):
        return None
    if done.returncode != 0:
        return f"exit {done.returncode}: {done.stderr.strip()}"
    if case.name in WRONG_IN_SUITE or case.name.startswith(RANDOM_CASES):
        return None
    for index, want in enumerate(expected_outputs(case)):
        if why := difference(np.load(folder / f"output_{index}.npy"), want):
            return f"output {index}: {why}"
    return None


def test_no_case_is_wrong_and_every_supported_one_passes(tenon, backends):
    supported = [case for case in CASES if must_run(case)]
    assert len(supported) >= 1409
    # Unsupported cases are rejected on any backend, so they need to run only once.
    cases = supported if backends == "reference" else CASES
    with ThreadPoolExecutor(2) as pool:
        failures = pool.map(lambda case: failure(tenon, case, backends), cases)
    report = [f"{case.name}: {why}" for case, why in zip(cases, failures, strict=True) if why]
    assert not report, "\n".join(report)
