"""ONNX's quantisation operators and QDQ groups, against integer arithmetic and ONNX Runtime."""

import numpy as np
import pytest
from ml_dtypes import int4, uint4
from onnx import helper

from onnx_models import reals, run_unoptimized
from outcomes import assert_same, refusal
from quantized_models import (
    Network,
    QuantParams,
    convolve,
    integers,
    operators,
    per_tensor,
    varying,
)
from tflite_case import Case
from tflite_models import Quantized, options

X = per_tensor(0.02, 131, np.uint8)
Y = per_tensor(0.11, -7, np.int8)
REFERENCE = ("--backends", "reference")


@pytest.fixture
def check(tenon, tmp_path, backends):
    """Runs a network, and checks each (output value, expected array) pair for equality."""

    def run(network, *expected):
        model = network.save(tmp_path, *(value for value, _ in expected))
        results = tenon.run(model, network.inputs, "--backends", backends)
        for index, (got, (_, want)) in enumerate(zip(results, expected, strict=True)):
            np.testing.assert_array_equal(got, want, f"output {index}", strict=True)
        return model

    return run


@pytest.fixture(params=["constant", "input"])
def given(request):
    """Passes a scale as a constant, which becomes part of the tensor type, or as a graph input."""
    return lambda network, array: network.input(array) if request.param == "input" else array


def test_quantising_rounds_half_to_even_and_saturates(check, given):
    net = Network()
    x = net.input(np.float32([0.25, 0.75, -0.25, -0.75, 1.25, 63, -70, np.inf, -np.inf, np.nan]))
    y = net("QuantizeLinear", x, given(net, np.float32(0.5)), np.int8(3))
    check(net, (y, np.int8([3, 5, 3, 1, 5, 127, -128, 127, -128, 3])))


def test_per_tensor_per_axis_and_block_conversions_are_exact(check, given):
    x = reals(3, 7, 5)
    net = Network()
    source = net.input(x)
    expected = []
    for dtype, scale in [(int4, 0.3), (uint4, 0.3), (np.int8, 0.01), (np.uint16, 1e-4)]:
        for form in [
            varying(dtype, scale=scale),
            varying(dtype, 7, axis=1, scale=scale),
            varying(dtype, 5, axis=-1, scale=scale),
            varying(dtype, 3, 3, 5, axis=1, block_size=3, scale=scale),
            varying(dtype, 3, 7, 3, axis=2, block_size=2, scale=scale),
        ]:
            passed = QuantParams(given(net, form.scale), form.zero, **form.attributes)
            y = net.dequantize(net.quantize(source, passed), passed)
            expected.append((y, form.dequantize(form.quantize(x))))
    check(net, *expected)


def test_float16_scales_give_float16(check, given):
    x = reals(4, 50, dtype=np.float16)
    form = QuantParams(np.float16([0.01, 0.02, 3e-5, 0.5]), np.int8([1, -2, 3, 0]))
    net = Network()
    passed = QuantParams(given(net, form.scale), form.zero)
    stored = net.quantize(net.input(x), passed)
    want = form.quantize(x)
    check(net, (stored, want), (net.dequantize(stored, passed), np.float16(form.dequantize(want))))


def test_a_precision_attribute_sets_the_type_of_the_division(tenon, tmp_path):
    x = reals(500) * 100
    net = Network()
    y = net("QuantizeLinear", net.input(x), np.float32(0.0123), np.int16(0), precision=10)
    (got,) = tenon.run(net.save(tmp_path, y, opset=23), net.inputs)
    np.testing.assert_array_equal(got, np.rint(np.float16(x) / np.float16(0.0123)))


def test_dynamic_quantisation_equals_onnx_runtime_bit_for_bit(check, tmp_path):
    net = Network()
    samples = [reals(37, 91), np.abs(reals(300)), -np.abs(reals(5)) * 1e6, np.zeros(3, np.float32)]
    values = [y for x in samples for y in net("DynamicQuantizeLinear", net.input(x), outputs=3)]
    check(net, *zip(values, run_unoptimized(net.save(tmp_path, *values), samples), strict=True))


def test_matmul_integer_takes_zero_points_per_row_and_per_column(check):
    a, b = integers(np.uint8, 2, 5, 70), integers(np.int8, 2, 70, 3)
    net = Network()
    left = net.input(a)
    expected = []
    for a_shape, b_shape in [((), ()), ((5,), (3,)), ((2, 5, 1), (2, 1, 3))]:
        a_zero, b_zero = integers(np.uint8, *a_shape), integers(np.int8, *b_shape)
        rows = a_zero[:, None] if a_zero.ndim == 1 else a_zero
        want = (np.int32(a) - rows) @ (np.int32(b) - b_zero)
        expected.append((net("MatMulInteger", left, b, a_zero, b_zero), want))
    check(net, *expected, (net("MatMulInteger", left, b[0, :, 0]), np.int32(a) @ b[0, :, 0]))


def test_integer_convolution_pads_with_the_zero_point(check):
    x, w = integers(np.uint8, 2, 4, 6, 5), integers(np.int8, 6, 2, 3, 3)
    weights = varying(np.int8, 6)
    net = Network()
    y = net("ConvInteger", net.input(x), w, X.zero, weights.zero, group=2, pads=[1] * 4)
    check(net, (y, np.int32(convolve(X.centered(x), weights.centered(w), group=2, pad=1))))


def test_qlinear_operators_requantise_exact_accumulators_once(check, given):
    x, w = integers(np.uint8, 2, 4, 7, 6), integers(np.int8, 6, 2, 3, 3)
    b, bias = integers(np.uint8, 6, 9), np.int32(integers(np.int16, 6))
    by_channel, by_column = varying(np.int8, 6), varying(np.uint8, 9, axis=1)
    net = Network()
    left = net.input(x), given(net, X.scale), X.zero
    window = {"group": 2, "pads": [1] * 4, "strides": [2, 2]}
    convolved = net(
        "QLinearConv", *left, w, by_channel.scale, by_channel.zero, Y.scale, Y.zero, bias, **window
    )
    product = net("QLinearMatMul", *left, b, by_column.scale, by_column.zero, Y.scale, Y.zero)
    sums = convolve(X.centered(x), by_channel.centered(w), 2, 1, 2) + bias[:, None, None]
    unit = np.float64(X.scale)
    check(
        net,
        (convolved, Y.requantize(sums, unit * by_channel.scale[:, None, None])),
        (product, Y.requantize(X.centered(x) @ by_column.centered(b), unit * by_column.scale)),
    )


def test_qlinear_matmul_takes_a_scale_for_each_row_of_a_batch(check):
    a, b = integers(np.uint8, 2, 5, 8), integers(np.int8, 8, 3)
    rows, right = varying(np.uint8, 2, 5, 1, axis=2, block_size=8), per_tensor(0.05, 2, np.int8)
    net = Network()
    left = net.input(a), rows.scale, rows.zero
    rest = right.scale, right.zero, Y.scale, Y.zero
    want = Y.requantize(rows.centered(a) @ right.centered(b), np.float64(rows.scale) * right.scale)
    check(
        net,
        (net("QLinearMatMul", *left, b, *rest), want),
        (net("QLinearMatMul", *left, b[:, 0], *rest), want[..., 0]),
    )


@pytest.mark.parametrize(
    ("inner", "outer"),
    [(X, Y), (per_tensor(1e-4, 0, np.int16), per_tensor(5e-4, 0, np.int16))],
    ids=["8 bits", "16 bits"],
)
def test_qdq_layers_accumulate_in_integers(check, tenon, inner, outer):
    x = integers(inner.zero.dtype, 1, 4, 6, 6)
    w, matrix = integers(np.int8, 5, 4, 3, 3), integers(np.int8, 5, 144)
    bias = np.int32(integers(np.int16, 5))
    weights = QuantParams(varying(np.int8, 5, scale=0.004).scale, np.zeros(5, np.int8))
    transposed = QuantParams(weights.scale, weights.zero, axis=1)
    unit = np.float64(inner.scale) * weights.scale
    net = Network()
    source = net.input(x)
    image = net.dequantize(source, inner)
    offsets = net.dequantize(bias, QuantParams(np.float32(unit), np.zeros(5, np.int32)))
    conv = net("Conv", image, net.dequantize(w, weights), offsets, pads=[1] * 4)
    spread = net("ConvTranspose", image, net.dequantize(w.swapaxes(0, 1), transposed), offsets)
    row = net.dequantize(net("Flatten", source), inner)
    gemm = net("Gemm", row, net.dequantize(matrix, weights), offsets, transB=1)
    matmul = net("MatMul", row, net("Transpose", net.dequantize(matrix, weights)))

    def planes(sums):
        return outer.requantize(sums + bias[:, None, None], unit[:, None, None])

    steps = inner.centered(x)
    products = steps.reshape(1, -1) @ np.int64(matrix).T
    model = check(
        net,
        (
            net.quantize(net("Relu", conv), outer),
            np.maximum(planes(convolve(steps, np.int64(w), pad=1)), outer.zero),
        ),
        (net.quantize(spread, outer), planes(convolve(steps, np.int64(w[..., ::-1, ::-1]), pad=2))),
        (net.quantize(gemm, outer), outer.requantize(products + bias, unit)),
        (net.quantize(matmul, outer), outer.requantize(products, unit)),
    )
    assert "Cast" not in operators(tenon, model, *REFERENCE)


def test_qdq_sums_and_averages_accumulate_in_integers(check):
    x = integers(np.uint8, 2, 40, 6, 6)
    outer = per_tensor(0.01, 0, np.int8)
    net = Network()
    image = net.dequantize(net.input(x), X)
    steps, unit = X.centered(x), np.float64(X.scale)
    ones = np.ones((40, 1, 3, 3), np.int64)
    sums, counts = (convolve(items, ones, group=40, pad=1) for items in (steps, steps * 0 + 1))
    window = {"kernel_shape": [3, 3], "pads": [1] * 4}
    averages = [
        (net("GlobalAveragePool", image), steps.sum((2, 3), keepdims=True), 36),
        (net("ReduceMean", image, np.int64([1, 3]), keepdims=0), steps.sum((1, 3)), 240),
        (net("ReduceSum", image, np.int64([2]), keepdims=0), steps.sum(2), 1),
        (net("AveragePool", image, **window), sums, counts),
        (net("AveragePool", image, **window, count_include_pad=1), sums, 9),
    ]
    check(net, *((net.quantize(y, outer), outer.requantize(s, unit / n)) for y, s, n in averages))


def test_other_operators_dequantise_operate_and_quantise(check):
    a, b = integers(np.uint8, 2, 3, 8), integers(np.int8, 3, 8)
    outer = per_tensor(0.03, 100, np.uint8)
    x, y = X.dequantize(a), Y.dequantize(b)
    net = Network()
    left, right = net.dequantize(net.input(a), X), net.dequantize(net.input(b), Y)
    powers = np.exp(np.float64(x) - x.max(-1, keepdims=True))
    halves = net("Split", left, axis=2, num_outputs=2, outputs=2)
    results = [
        (net("Add", left, right), x + y),
        (net("Mul", left, right), x * y),
        (net("Tanh", left), np.tanh(np.float64(x))),
        (net("Softmax", left), powers / powers.sum(-1, keepdims=True)),
        (net("Pad", right, np.int64([1, 0, 0, 2])), np.pad(y, [(1, 0), (0, 2)])),
        (net("Reshape", right, np.int64([-1])), y.ravel()),
        (net("Gather", left, np.int64([-1, 0]), axis=1), x[:, [-1, 0]]),
        (net("Concat", left, net("Unsqueeze", right, np.int64([0])), axis=0), np.vstack([x, [y]])),
        (net("Clip", left, np.float32(-0.5), np.float32(1)), x.clip(-0.5, 1)),
        *zip(halves, np.split(x, 2, 2), strict=True),
    ]
    check(net, *((net.quantize(value, outer), outer.quantize(want)) for value, want in results))


def test_a_decomposed_operator_runs_in_float_between_casts(tenon, tmp_path, backends):
    net = Network()
    x = net.dequantize(net.input(integers(np.uint8, 4, 64)), X)
    y = net.quantize(net("LogSoftmax", x), Y)
    model = net.save(tmp_path, y)
    (got,) = tenon.run(model, net.inputs, "--backends", backends)
    assert got.dtype == np.int8
    assert np.abs(np.int32(got) - run_unoptimized(model, net.inputs)[0]).max() <= 1


def test_weight_only_quantisation_dequantises_inside_the_kernel(tenon, tmp_path, backends):
    image, rows, picks = reals(1, 70, 4, 4), reals(3, 70), np.int64([[69, 0], [-2, 5]])
    by_channel = varying(np.int8, 500)
    by_block = varying(uint4, 3, 90, axis=0, block_size=32)
    net = Network()
    w = net.dequantize(integers(np.int8, 500, 70, 3, 3), by_channel)
    matrix = net.dequantize(integers(uint4, 70, 90), by_block)
    left = net.input(rows)
    outputs = [
        net("Conv", net.input(image), w),
        net("MatMul", left, matrix),
        net("Gemm", left, net("Transpose", matrix), transB=1, alpha=0.5),
        net("Gather", matrix, net.input(picks)),
    ]
    model = net.save(tmp_path, *outputs)
    got = tenon.run(model, net.inputs, "--backends", backends)
    for ours, theirs in zip(got, run_unoptimized(model, net.inputs), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5 * np.abs(theirs).max(), strict=True)
    assert operators(tenon, model, *REFERENCE) == ["Conv", "MatMul", "Gemm", "Gather"]


def test_float16_layers_keep_their_weights_quantised(tenon, tmp_path, backends):
    x, w = reals(2, 80, dtype=np.float16), integers(np.int8, 80, 90)
    form = QuantParams(np.full(90, 2**-7, np.float16), np.zeros(90, np.int8), axis=1)
    net = Network()
    model = net.save(tmp_path, net("MatMul", net.input(x), net.dequantize(w, form)))
    (got,) = tenon.run(model, net.inputs, "--backends", backends)
    np.testing.assert_allclose(got, np.float16(np.float64(x) @ w / 128), rtol=2**-10, strict=True)
    nodes = tenon.json("explain", model)["nodes"]
    assert not any("[80, 90]" in node["type"] for node in nodes)


def test_quantised_inputs_work_with_data_dependent_shapes(tenon, tmp_path):
    net = Network()
    x = net.dequantize(net.input(np.uint8([131, 7, 131, 200])), X)
    kept = net("Compress", x, net.input(np.array([True, False, True, True])))
    model = net.save(tmp_path, net("NonZero", x), net.quantize(kept, Y))
    assert_same(tenon.run(model, net.inputs), run_unoptimized(model, net.inputs))


def test_a_quantised_output_may_have_a_data_dependent_shape(tenon, tmp_path):
    x = Quantized(np.int8, 0.5, 3, np.int8([7, -2, 7, 3, -2]))
    case = Case("UNIQUE", [x], options("Unique", idxOutType=2), others=[np.int32])
    got = tenon.run(case.save(tmp_path), case.inputs())
    assert_same(got, [np.int8([7, -2, 3]), np.int32([0, 1, 0, 2, 1])])


def test_a_backend_without_a_quantised_kernel_runs_the_float_one(tenon, tmp_path):
    a, b = integers(np.uint8, 9, 30), integers(np.int8, 30, 4)
    net = Network()
    gemm = net("Gemm", net.dequantize(net.input(a), X), net.dequantize(b, Y), alpha=0.25)
    model = net.save(tmp_path, net.quantize(gemm, Y))
    assert operators(tenon, model, "--backends", "cpu") == ["Cast", "Gemm", "Cast"]
    (got,) = tenon.run(model, net.inputs, "--backends", "cpu")
    assert np.abs(np.int32(got) - Y.quantize(X.dequantize(a) @ Y.dequantize(b) / 4)).max() <= 1


def test_qdq_groups_are_fused_inside_a_branch_that_reads_outer_weights(check):
    a, b = integers(np.uint8, 3, 20), integers(np.int8, 20, 7)
    columns = varying(np.int8, 7, axis=1)
    net = Network()
    x = net.input(a)
    product = net.quantize(net("MatMul", net.dequantize(x, X), net.dequantize(b, columns)), Y)
    branch = helper.make_graph(net.nodes, "b", [], [helper.make_empty_tensor_value_info(product)])
    net.nodes = []
    y = net("If", net.input(np.True_), then_branch=branch, else_branch=branch)
    check(
        net,
        (y, Y.requantize(X.centered(a) @ columns.centered(b), np.float64(X.scale) * columns.scale)),
    )


def test_an_index_outside_a_quantised_table_is_an_error(tenon, tmp_path, backends):
    net = Network()
    table = net.dequantize(integers(np.int8, 9, 4), varying(np.int8, 9))
    model = net.save(tmp_path, net("Gather", table, net.input(np.int64([9]))))
    np.save(tmp_path / "index.npy", net.inputs[0])
    done = tenon("run", model, "--input", tmp_path / "index.npy", "--backends", backends)
    assert done.returncode != 0
    assert "index 9 is outside an axis of 9 elements" in done.stderr


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (varying(np.int8, 3, axis=1), "has shape [3], but must be a scalar or [8]"),
        (varying(np.int8, 4, 2, axis=1, block_size=3), "must be a scalar or [4, 3]"),
        (varying(np.int8, 4, axis=2), "axis 2 is outside [-2, 1]"),
        (varying(np.int8, 4, block_size=-1), "block_size -1 is negative"),
        (QuantParams(np.float32(1), np.zeros(4, np.int8)), "has shape [], but the zero point [4]"),
    ],
)
def test_parameters_that_do_not_fit_are_refused(tenon, tmp_path, form, message):
    net = Network()
    y = net.dequantize(net.input(integers(np.int8, 4, 8)), form)
    assert message in refusal(tenon, net.save(tmp_path, y))
