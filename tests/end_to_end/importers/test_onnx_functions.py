"""Model-local functions, which the importer inlines."""

import numpy as np
import pytest
from onnx import AttributeProto, helper
from onnx.helper import make_node

from onnx_models import declare, make_model, reals, save, subgraph
from outcomes import assert_same, refusal

X = reals(2, 3, 4)


def call(name, inputs, outputs, **attributes):
    return make_node(name, inputs, outputs, domain="local", **attributes)


def referring(node, name, to, kind=AttributeProto.FLOAT):
    node.attribute.add(name=name, ref_attr_name=to, type=kind)
    return node


def function(name, inputs, outputs, nodes, opset=21, **defaults):
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("local", 1)]
    given = [helper.make_attribute(key, value) for key, value in defaults.items()]
    return helper.make_function("local", name, inputs, outputs, nodes, opsets, [], given)


def model_file(tenon, nodes, functions, outputs=("y",)):
    model = make_model(nodes, [declare("x", X)], outputs)
    model.functions.extend(functions)
    return save(model, tenon.folder)


def leaky(x, slope):
    return np.where(x < 0, x * np.float32(slope), x)


def test_attributes_pass_through_nested_calls_or_take_their_defaults(tenon):
    inner = function(
        "Inner",
        ["x"],
        ["y"],
        [referring(make_node("LeakyRelu", ["x"], ["y"]), "alpha", "slope")],
        slope=0.5,
    )
    outer = function(
        "Outer", ["x"], ["y"], [referring(call("Inner", ["x"], ["y"]), "slope", "steep")]
    )
    bare = function("Bare", inner.input, inner.output, inner.node)
    nodes = [
        call("Outer", ["x"], ["a"], steep=3.0),
        call("Outer", ["x"], ["b"]),
        call("Bare", ["x"], ["c"]),
    ]
    path = model_file(tenon, nodes, [outer, inner, bare], "abc")
    assert_same(tenon.run(path, [X]), [leaky(X, 3), leaky(X, 0.5), leaky(X, 0.01)])


def test_attribute_references_work_in_constants_and_branches(tenon):
    steps = [
        referring(make_node("Constant", [], ["k"]), "value_float", "factor"),
        make_node("Mul", ["v", "k"], ["p"]),
    ]
    branch = subgraph(steps, [], ["p"])
    nodes = [
        make_node("Size", ["v"], ["size"]),
        make_node("Cast", ["size"], ["any"], to=9),
        make_node("If", ["any"], ["out"], then_branch=branch, else_branch=branch),
    ]
    scale = function("Scale", ["v"], ["out"], nodes)
    path = model_file(tenon, [call("Scale", ["x"], ["y"], factor=4.0)], [scale])
    assert_same(tenon.run(path, [X]), [X * 4])


def test_a_function_has_its_own_opset_and_optional_operands(tenon):
    old = function("Old", ["v"], ["s"], [make_node("Softmax", ["v"], ["s"])], opset=11)
    steps = [make_node("Clip", ["v", "low"], ["c"]), make_node("Neg", ["v"], ["n"])]
    both = function("Both", ["v", "low"], ["c", "n"], steps)
    path = model_file(
        tenon, [call("Old", ["x"], ["a"]), call("Both", ["x"], ["b"])], [old, both], "ab"
    )
    assert_same(tenon.run(path, [X]), [np.exp(X) / np.exp(X).sum((1, 2), keepdims=True), X])


def test_overloads_are_told_apart(tenon):
    functions = [
        function("F", ["v"], ["w"], [make_node(op, ["v"], ["w"])]) for op in ("Neg", "Abs")
    ]
    functions[1].overload = "second"
    nodes = [call("F", ["x"], ["a"]), call("F", ["x"], ["b"], overload="second")]
    assert_same(tenon.run(model_file(tenon, nodes, functions, "ab"), [X]), [-X, np.abs(X)])


def calling(name, callee, times=1):
    nodes = [call(callee, [f"v{i}"], [f"v{i + 1}"]) for i in range(times)]
    return function(name, ["v0"], [f"v{times}"], nodes)


def chain(length, times):
    links = [calling(f"F{i}", f"F{i + 1}", times) for i in range(length)]
    return [*links, function(f"F{length}", ["v"], ["v"], [])]


@pytest.mark.parametrize(
    ("functions", "cause"),
    [
        ([calling("F0", "F1"), calling("F1", "F0")], "'F0' calls itself"),
        (chain(100, 1), "nested more than"),
        (chain(30, 2), "expand to over"),
        ([function("F0", ["v"], ["w"], [make_node("Neg", ["x"], ["w"])])], "'x' is read"),
        ([function("F0", [], ["w"], [])], "takes at most 0"),
        ([function("F0", ["v"], [], [])], "but gives 0"),
    ],
)
def test_a_function_that_cannot_be_expanded_is_refused(tenon, functions, cause):
    assert cause in refusal(tenon, model_file(tenon, [call("F0", ["x"], ["y"])], functions))
