"""Builds small TFLite and circle models, and runs them on LiteRT for comparison."""

import re
from dataclasses import dataclass, replace
from itertools import chain

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from outcomes import assert_same

SAME, VALID = schema.Padding.SAME, schema.Padding.VALID
NONE, RELU, RELU_N1_TO_1, RELU6, TANH, SIGN_BIT = range(6)
CIRCLE = b"CIR0"

OPTIMIZED = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
REFERENCE = OpResolverType.BUILTIN_REF
XNNPACK = OpResolverType.BUILTIN  # Only this delegate has MediaPipe's operators.


def reals(*shape, seed=0):
    return np.random.default_rng([*shape, seed]).standard_normal(shape).astype(np.float32)


def ints(*items):
    return np.array(items, np.int32)


def options(table, **fields):
    """Returns the fields of an operator that hold its options: the union's tag and table."""
    name = f"{table}Options"
    made = getattr(schema, f"{name}T")(**fields)
    if hasattr(schema.BuiltinOptions, name):
        return {"builtinOptionsType": getattr(schema.BuiltinOptions, name), "builtinOptions": made}
    return {"builtinOptions2Type": getattr(schema.BuiltinOptions2, name), "builtinOptions2": made}


@dataclass
class Quantized:
    """A quantised type, or a quantised tensor if `stored` is set. `scale` broadcasts to it."""

    dtype: type
    scale: float | np.ndarray
    zero: int = 0
    stored: np.ndarray | None = None

    @staticmethod
    def covering(dtype, *arrays):
        """The type that a converter would choose for activations in the range of `arrays`."""
        low = min(0, *(array.min(initial=0) for array in arrays))
        high = max(1e-3, *(array.max(initial=0) for array in arrays))
        if dtype == np.int16:
            return Quantized(dtype, np.float32(max(high, -low) / 32767))
        scale = np.float32((high - low) / 255)
        return Quantized(dtype, scale, round(np.iinfo(dtype).min - low / scale))

    @staticmethod
    def weights(array, axis=None, dtype=np.int8, limit=127):
        """Quantises symmetrically: per tensor, or per channel along `axis`."""
        others = tuple(other for other in range(array.ndim) if other != axis)
        return Quantized(dtype, np.abs(array).max(others, keepdims=True) / limit).of(array)

    def of(self, array):
        limits = np.iinfo(self.dtype)
        steps = np.round(array.astype(np.float64) / self.scale) + self.zero
        return replace(self, stored=np.clip(steps, limits.min, limits.max).astype(self.dtype))

    def real(self):
        return np.asarray((self.stored.astype(np.float64) - self.zero) * self.scale, np.float32)

    def parameters(self):
        scales = np.ravel(self.scale).tolist()
        axis = int(np.argmax(np.shape(self.scale) or 0))
        return schema.QuantizationParametersT(
            scale=scales, zeroPoint=[self.zero] * len(scales), quantizedDimension=axis
        )


def stored(value):
    return np.asarray(value.stored if isinstance(value, Quantized) else value)


def kind_of(value):
    return value if isinstance(value, Quantized) else np.asarray(value).dtype


class Model:
    """A model, or a subgraph of the model `main`. Tensors are numbered as they are added.

    A `kind` is an element type: a NumPy dtype, a Quantized, or a TensorType name like "STRING".
    """

    def __init__(self, main=None):
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.root = main.root if main else schema.ModelT(3, [], [], buffers=[schema.BufferT()])
        self.index = len(self.root.subgraphs)
        self.root.subgraphs.append(self.graph)

    def tensor(self, kind, shape=(), **fields):
        if isinstance(kind, Quantized):
            kind, fields = kind.dtype, {"quantization": kind.parameters(), **fields}
        element = kind if isinstance(kind, str) else np.dtype(kind).name.upper()
        name = f"t{len(self.graph.tensors)}"
        made = schema.TensorT(list(shape), getattr(schema.TensorType, element), name=name, **fields)
        self.graph.tensors.append(made)
        return len(self.graph.tensors) - 1

    def input(self, value, dynamic_axes=()):
        sizes = list(enumerate(stored(value).shape))
        shape = [1 if axis in dynamic_axes else n for axis, n in sizes]
        signature = [-1 if axis in dynamic_axes else n for axis, n in sizes]
        self.graph.inputs.append(self.tensor(kind_of(value), shape, shapeSignature=signature))
        return self.graph.inputs[-1]

    def buffer(self, array):
        self.root.buffers.append(schema.BufferT(np.frombuffer(array.tobytes(), np.uint8)))
        return len(self.root.buffers) - 1

    def constant(self, value, **fields):
        array = stored(value)
        return self.tensor(kind_of(value), array.shape, buffer=self.buffer(array), **fields)

    def add_all(self, op, inputs, table, kinds, custom_options=None):
        """Adds a builtin by name or code, or a custom operator. Its outputs become the graph's.

        An input of -1 is an omitted optional input.
        """
        code = schema.OperatorCodeT()
        if custom_options is not None:
            code.customCode, op = op, "CUSTOM"
        code.builtinCode = getattr(schema.BuiltinOperator, op) if isinstance(op, str) else op
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        code.version = 2 if op == "BROADCAST_TO" else 1  # LiteRT has no version 1 of it.
        self.root.operatorCodes.append(code)
        outputs = [self.tensor(kind) for kind in kinds]
        operator = schema.OperatorT(
            len(self.root.operatorCodes) - 1, inputs, outputs, **table or {}
        )
        operator.customOptions = custom_options and list(custom_options)
        self.graph.operators.append(operator)
        self.graph.outputs = list(outputs)
        return outputs

    def add(self, op, inputs, table=None, kind=np.float32, custom_options=None):
        return self.add_all(op, inputs, table, [kind], custom_options)[0]

    def to_bytes(self, identifier=b"TFL3"):
        builder = flatbuffers.Builder()
        builder.Finish(self.root.Pack(builder), identifier)
        return bytes(builder.Output())

    def save(self, folder, identifier=b"TFL3"):
        path = folder / ("model.tflite" if identifier == b"TFL3" else "model.circle")
        path.write_bytes(self.to_bytes(identifier))
        return path

    def assert_matches_litert(self, tenon, inputs, kernels=OPTIMIZED):
        path = self.save(tenon.folder)
        assert_same(tenon.run(path, inputs), run_litert(path, inputs, kernels))


def index_list(items, dtype):
    name = f"{np.dtype(dtype).name.capitalize()}Vector"
    return getattr(schema.SparseIndexVector, name), getattr(schema, f"{name}T")(list(items))


def sparse_constant(model, dense, order, is_compressed, block=(), index_type=np.int32):
    """Adds a sparse tensor. `block` has a size per axis, or is empty. `order` has its axes last."""
    axes = [axis for axis, size in enumerate(block) if size > 1]
    split = dense
    for axis in axes:
        shape = (*split.shape[:axis], -1, block[axis], *split.shape[axis + 1 :])
        split = np.moveaxis(split.reshape(shape), axis + 1, -1)
    entries, levels = [split.transpose(order)], []
    for compresses in is_compressed:
        kept = [[i for i, part in enumerate(e) if part.any() or not compresses] for e in entries]
        level = schema.DimensionMetadataT(int(compresses), len(entries[0]))
        if compresses:
            segments = np.cumsum([0, *map(len, kept)])
            level.arraySegmentsType, level.arraySegments = index_list(segments, index_type)
            level.arrayIndicesType, level.arrayIndices = index_list(chain(*kept), index_type)
        levels.append(level)
        entries = [entry[i] for entry, indices in zip(entries, kept, strict=True) for i in indices]
    sparsity = schema.SparsityParametersT(list(order), axes, levels)
    buffer = model.buffer(np.array(entries, dense.dtype))
    return model.tensor(dense.dtype, dense.shape, buffer=buffer, sparsity=sparsity)


def stream_litert(path, inputs, kernels=OPTIMIZED):
    """Like `tenon run --stream`: runs once for each index along the first axis of the inputs."""
    interpreter = Interpreter(str(path), experimental_op_resolver_type=kernels)
    indices = [details["index"] for details in interpreter.get_input_details()]
    for index, array in zip(indices, inputs, strict=True):
        interpreter.resize_tensor_input(index, array.shape[1:])
    interpreter.allocate_tensors()

    def contents(output):
        if 0 in output["shape"]:  # The interpreter raises an error for an empty tensor.
            return np.empty(output["shape"], output["dtype"])
        return interpreter.get_tensor(output["index"])

    steps = []
    for arrays in zip(*inputs, strict=True):
        for index, array in zip(indices, arrays, strict=True):
            interpreter.set_tensor(index, array)
        interpreter.invoke()
        steps.append([contents(output) for output in interpreter.get_output_details()])
    return [np.stack(output) for output in zip(*steps, strict=True)]


def run_litert(path, inputs, kernels=OPTIMIZED):
    outputs = stream_litert(path, [array[np.newaxis] for array in inputs], kernels)
    return [np.asarray(output[0]) for output in outputs]


def assert_within(got, want, steps):
    """Quantised outputs may differ by `steps`, and other outputs only by rounding error."""
    for ours, theirs in zip(got, want, strict=True):
        if theirs.dtype in (np.int8, np.uint8, np.int16):
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
            np.testing.assert_allclose(ours.astype(int), theirs.astype(int), rtol=0, atol=steps)
        else:
            np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-5, strict=True)


def translated_operators(repository):
    """The operator names in the TFLite importer's translator tables, read from its source."""
    sources = "".join(path.read_text() for path in repository.glob("plugins/tflite/ops/*.cpp"))
    tables = "".join(
        re.findall(r"^Translators \w+_translators\(\) \{.*?^\}", sources, re.DOTALL | re.MULTILINE)
    )
    builtins = set(re.findall(r"\{Builtin::(\w+),", tables)) - {"CUSTOM"}
    return builtins | set(re.findall(r'\{Builtin::CUSTOM,\s+\w+,\s+"(\w+)"', tables))
