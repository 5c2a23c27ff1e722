"""Runs the operator tests that come with the onnx package.

No case may be wrong or crash. One may be refused only if it needs something not listed here.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from onnx_models import run_onnxruntime

CASES = sorted((Path(onnx.__file__).parent / "backend/test/data/node").iterdir())

OPERATOR_NAMES = """
    Abs Acos Acosh Add And ArgMax ArgMin Asin Asinh Atan Atanh AveragePool BatchNormalization Cast
    CastLike Ceil Celu Clip Concat Constant ConstantOfShape Conv ConvTranspose Cos Cosh DepthToSpace
    Div Dropout Elu Equal Erf Exp Expand Flatten Floor Gather GatherElements GatherND Gelu Gemm
    GlobalAveragePool GlobalMaxPool Greater GreaterOrEqual GroupNormalization HardSigmoid HardSwish
    Identity InstanceNormalization IsInf IsNaN LRN LayerNormalization LeakyRelu Less LessOrEqual Log
    LogSoftmax MatMul Max MaxPool Mean Min Mish Mod Mul Neg Not Or PRelu Pad Pow Range Reciprocal
    ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd
    ReduceSum ReduceSumSquare Relu Reshape Resize Round Selu Shape Sigmoid Sign Sin Sinh Size Slice
    Softmax Softplus Softsign SpaceToDepth Split Sqrt Squeeze Sub Sum Tan Tanh ThresholdedRelu Tile
    Transpose Unsqueeze Upsample Where Xor
"""
OPERATORS = set(OPERATOR_NAMES.split())
ELEMENTS = {
    TensorProto.BOOL,
    *(TensorProto.FLOAT16, TensorProto.FLOAT, TensorProto.DOUBLE),
    *(TensorProto.INT8, TensorProto.INT16, TensorProto.INT32, TensorProto.INT64),
    *(TensorProto.UINT8, TensorProto.UINT16, TensorProto.UINT32, TensorProto.UINT64),
}
# The suite aligns corners with a fractional extent. ONNX Runtime, like tenon, rounds it first.
JUDGED_BY_ONNXRUNTIME = {
    "test_resize_downsample_scales_cubic_align_corners",
    "test_resize_downsample_scales_linear_align_corners",
}


def must_run(case):
    graph = onnx.load(case / "model.onnx").graph
    return (
        "training" not in case.name
        and all(node.domain == "" and node.op_type in OPERATORS for node in graph.node)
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
    for index, want in enumerate(expected_outputs(case)):
        if why := difference(np.load(folder / f"output_{index}.npy"), want):
            return f"output {index}: {why}"
    return None


def test_no_case_is_wrong_and_every_supported_one_passes(tenon, backends):
    supported = [case for case in CASES if must_run(case)]
    assert len(supported) > 800
    # What is refused does not depend on the order of the backends.
    cases = supported if backends == "reference" else CASES
    with ThreadPoolExecutor(2) as pool:
        faults = pool.map(lambda case: fault(tenon, case, backends), cases)
    report = [f"{case.name}: {why}" for case, why in zip(cases, faults, strict=True) if why]
    assert not report, "\n".join(report)
