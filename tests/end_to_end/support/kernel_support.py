"""Models of one operator, for the tests of kernels and decompositions."""

import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

from outcomes import assert_same
from quantized_models import Network

# Models use opset 21, for which ONNX Runtime has the most kernels, unless the operator is newer.
LATER_OPERATORS = {"BitCast", "CumProd", "Swish", "TensorScatter"}


def whole(*shape, low=0, high=4, dtype=np.int64):
    return np.random.default_rng(shape).integers(low, high, shape).astype(dtype)


def ints(*items):
    return np.array(items, np.int64)


def floats(*items):
    return np.array(items, np.float32)


def case(op, *inputs, outputs=1, **attributes):
    return pytest.param(
        op, [x if x is None else np.asarray(x) for x in inputs], outputs, attributes, id=op
    )


def cases(*params):
    return pytest.mark.parametrize(("op", "inputs", "outputs", "attributes"), params)


def run_onnx_reference(path, inputs):
    return ReferenceEvaluator(str(path)).run(None, {"v0": inputs[0]})


class SingleOp:
    """Builds and runs models of one operator. An input that is None is omitted."""

    def __init__(self, tenon):
        self.tenon = tenon

    def save(self, op, inputs, outputs=1, fed=1, **attributes):
        """The first `fed` inputs are graph inputs of dynamic shape, and the rest are constants."""
        net = Network()
        sources = [net.input(array, [None] * array.ndim) for array in inputs[:fed]]
        net(op, *sources, *inputs[fed:], outputs=outputs, **attributes)
        opset = 26 if op in LATER_OPERATORS else 21
        return net.save(self.tenon.folder, *net.nodes[0].output, opset=opset)

    def assert_matches(self, run_other, op, inputs, outputs, attributes, backends="cpu,reference"):
        path = self.save(op, inputs, outputs, **attributes)
        got = self.tenon.run(path, inputs[:1], "--backends", backends)
        assert_same(got, run_other(path, inputs[:1]))

    def run(self, op, *inputs, **attributes):
        """Returns the operator's first output, computed by the reference backend."""
        inputs = [x if x is None else np.asarray(x) for x in inputs]
        path = self.save(op, inputs, **attributes)
        return self.tenon.run(path, inputs[:1], "--backends", "reference")[0]

    def error(self, op, *inputs, **attributes):
        """Returns the error message of a run on the reference backend, which must fail."""
        path, data = self.save(op, inputs, **attributes), self.tenon.folder / "data.npy"
        np.save(data, inputs[0])
        done = self.tenon("run", path, "--input", data, "--backends", "reference")
        assert done.returncode > 0, done.stderr
        return done.stderr
