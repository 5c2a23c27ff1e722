"""Builds small TFLite and circle models, and asks the LiteRT interpreter what they give."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

SAME, VALID = schema.Padding.SAME, schema.Padding.VALID
NONE, RELU, RELU_N1_TO_1, RELU6, TANH = range(5)


def reals(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(np.float32)


def ints(*items):
    return np.array(items, np.int32)


def options(table, **fields):
    """The tag and the table of an operator's options."""
    tag = getattr(schema.BuiltinOptions, f"{table}Options")
    return tag, getattr(schema, f"{table}OptionsT")(**fields)


class Model:
    """Tensors are numbered in the order of the calls. -1 leaves an operator's input out."""

    def __init__(self):
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.root = schema.ModelT(3, [], [self.graph], buffers=[schema.BufferT()])

    def tensor(self, dtype, shape=(), **fields):
        element = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        name = f"t{len(self.graph.tensors)}"
        self.graph.tensors.append(schema.TensorT(list(shape), element, name=name, **fields))
        return len(self.graph.tensors) - 1

    def input(self, array, open_axes=()):
        shape = [1 if axis in open_axes else n for axis, n in enumerate(array.shape)]
        signature = [-1 if axis in open_axes else n for axis, n in enumerate(array.shape)]
        self.graph.inputs.append(self.tensor(array.dtype, shape, shapeSignature=signature))
        return self.graph.inputs[-1]

    def constant(self, array, **fields):
        self.root.buffers.append(schema.BufferT(np.frombuffer(array.tobytes(), np.uint8)))
        return self.tensor(array.dtype, array.shape, buffer=len(self.root.buffers) - 1, **fields)

    def add(self, op, inputs, table=(0, None), dtype=np.float32, count=1, custom_options=None):
        """Adds a builtin by name or code, or a custom operator. Its outputs become the model's."""
        code = schema.OperatorCodeT()
        if custom_options is not None:
            code.customCode, op = op, "CUSTOM"
        code.builtinCode = getattr(schema.BuiltinOperator, op) if isinstance(op, str) else op
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        code.version = 2 if op == "BROADCAST_TO" else 1  # LiteRT has no first version of it.
        self.root.operatorCodes.append(code)
        outputs = [self.tensor(dtype) for _ in range(count)]
        operator = schema.OperatorT(len(self.root.operatorCodes) - 1, inputs, outputs, *table)
        operator.customOptions = custom_options and list(custom_options)
        self.graph.operators.append(operator)
        self.graph.outputs = outputs
        return outputs[0]

    def to_bytes(self, identifier=b"TFL3"):
        builder = flatbuffers.Builder()
        builder.Finish(self.root.Pack(builder), identifier)
        return bytes(builder.Output())

    def save(self, folder, identifier=b"TFL3"):
        path = folder / ("model.tflite" if identifier == b"TFL3" else "model.circle")
        path.write_bytes(self.to_bytes(identifier))
        return path


def run_litert(path, inputs):
    interpreter = Interpreter(
        str(path), experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    )
    indices = [details["index"] for details in interpreter.get_input_details()]
    for index, array in zip(indices, inputs, strict=True):
        interpreter.resize_tensor_input(index, array.shape)
    interpreter.allocate_tensors()
    for index, array in zip(indices, inputs, strict=True):
        interpreter.set_tensor(index, array)
    interpreter.invoke()
    return [interpreter.get_tensor(output["index"]) for output in interpreter.get_output_details()]
