"""Whole networks as ONNX Runtime's quantiser writes them."""

import numpy as np
import onnx
import pytest
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType

from onnx_models import reals, run_unoptimized
from quantized_models import Network, integers, operators, varying

IMAGE = reals(2, 3, 12, 12)
TOKENS = np.random.default_rng(0).integers(200, size=(2, 9))


def with_inferred_types(path):
    onnx.save(onnx.shape_inference.infer_shapes(onnx.load(path)), path)
    return path


def float_network(folder):
    net = Network()

    def layer(x, *shape, **attributes):
        weights = reals(*shape) / np.float32(np.prod(shape[1:]) ** 0.5)
        return net("Conv", x, weights, reals(shape[0]) / 4, pads=[shape[2] // 2] * 4, **attributes)

    x = net("Relu", layer(net.input(IMAGE), 8, 3, 3, 3))
    x = net("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
    x = net("Add", x, net("Clip", layer(x, 8, 1, 3, 3, group=8), np.float32(0), np.float32(6)))
    x = net("Concat", x, layer(x, 5, 8, 1, 1), axis=1)
    x = net("Flatten", net("GlobalAveragePool", layer(x, 16, 13, 3, 3)))
    return with_inferred_types(net.save(folder, net("MatMul", x, reals(16, 10))))


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, sample):
        self.batches = iter([{"v0": sample}, {"v0": -sample}])

    def get_next(self):
        return next(self.batches, None)


def static(layout, activations, weights=QuantType.QInt8, **options):
    options |= {"quant_format": layout, "activation_type": activations, "weight_type": weights}
    return lambda source, target, sample: quantization.quantize_static(
        source, target, Calibration(sample), **options
    )


STATIC = {
    "qdq": static(QuantFormat.QDQ, QuantType.QInt8, per_channel=True),
    "qdq-16": static(QuantFormat.QDQ, QuantType.QUInt16),
    "qdq-float-weights": static(
        QuantFormat.QDQ, QuantType.QUInt8, extra_options={"AddQDQPairToWeight": True}
    ),
    "qoperator": static(QuantFormat.QOperator, QuantType.QUInt8, QuantType.QUInt8),
}


def dynamic(source, target, _sample):
    quantization.quantize_dynamic(source, target, weight_type=QuantType.QUInt8)


def quantized(folder, quantize):
    quantize(float_network(folder), folder / "quantized.onnx", IMAGE)
    return folder / "quantized.onnx"


@pytest.mark.parametrize("form", STATIC)
def test_a_network_stays_in_integers_and_agrees_with_onnx_runtime(tenon, tmp_path, form):
    model = quantized(tmp_path, STATIC[form])
    (want,) = run_unoptimized(model, [IMAGE])
    (ours,) = tenon.run(model, [IMAGE], "--backends", "reference")
    graph = onnx.load(model).graph
    last = next(node for node in graph.node if node.output[0] == graph.output[0].name)
    step = next(onnx.numpy_helper.to_array(t) for t in graph.initializer if t.name == last.input[1])
    # ONNX Runtime accumulates in float32, which at 16 bits can be one step off in each layer.
    assert np.abs(np.rint((ours - want) / step)).max() <= (4 if form == "qdq-16" else 1)
    np.testing.assert_array_equal(tenon.run(model, [IMAGE])[0], ours)

    nodes = tenon.json("explain", model)["nodes"]
    assert [node["op"] for node in nodes if node["type"].startswith("float32")] == ["Cast"]
    assert [node["op"] for node in nodes].count("Transpose") == 1


def test_a_dynamically_quantised_network_agrees_with_onnx_runtime(tenon, tmp_path, backends):
    model = quantized(tmp_path, dynamic)
    (ours,) = tenon.run(model, [IMAGE], "--backends", backends)
    np.testing.assert_allclose(ours, run_unoptimized(model, [IMAGE])[0], atol=1e-5, strict=True)
    assert {"DynamicQuantizeLinear", "ConvInteger", "MatMulInteger"} <= {*operators(tenon, model)}


def test_quantised_weights_take_memory_in_line_with_the_file(tenon, tmp_path, backends):
    def peak(depth):
        net = Network()
        weights = net.dequantize(integers(np.int8, depth, 2048), varying(np.int8, 2048, axis=1))
        model = net.save(tmp_path, net("MatMul", net.input(reals(1, depth)), weights))
        return tenon.json("bench", model, "--backends", backends, "--runs", 1)["peak_rss_bytes"]

    # The mapped file plus packed weights take twice the file's size; float32 would take four times.
    assert peak(4096) - peak(1) < 3 * 4096 * 2048


def transformer(folder):
    """An embedding and a block of attention, for any number of tokens."""
    net = Network()
    x = net("Gather", reals(200, 32), net.input(TOKENS, ["batch", "tokens"]))
    x = net("LayerNormalization", x, reals(32) / 4 + 1, reals(1, 32)[0] / 4)
    heads = net("Concat", net("Shape", x, end=2), np.int64([4, -1]), axis=0)

    def project(seed, perm):
        y = net("Add", net("MatMul", x, reals(seed, 32, 32)[0] / 6), reals(seed, 32)[0] / 4)
        return net("Transpose", net("Reshape", y, heads), perm=perm)

    scores = net("MatMul", project(1, [0, 2, 1, 3]), project(2, [0, 2, 3, 1]))
    shares = net("Softmax", net("Mul", scores, np.float32(0.35)))
    mixed = net("Transpose", net("MatMul", shares, project(3, [0, 2, 1, 3])), perm=[0, 2, 1, 3])
    y = net("Add", x, net("Gelu", net("Reshape", mixed, net("Shape", x))))
    return with_inferred_types(net.save(folder, y))


@pytest.mark.parametrize("form", ["qdq", "qoperator", "dynamic"])
def test_a_transformer_matches_onnx_runtime_within_quantisation_noise(tenon, tmp_path, form):
    original = transformer(tmp_path)
    model = tmp_path / "quantized.onnx"
    (STATIC | {"dynamic": dynamic})[form](original, model, TOKENS)
    (theirs,) = run_unoptimized(model, [TOKENS])
    rounding = np.abs(theirs - run_unoptimized(original, [TOKENS])[0]).mean()
    for backends in ["cpu,reference", "reference"]:
        (ours,) = tenon.run(model, [TOKENS], "--backends", backends)
        assert np.abs(ours - theirs).mean() < rounding / 4
