"""Branches, loops, variables and signatures."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from outcomes import assert_same, refusal
from tflite_models import Model, Quantized, ints, options, reals, stream_litert

X = reals(2, 3)
RUNS = reals(4, 2, 3)
FLAGS = np.array([[True], [False], [False], [True]])
ONE = np.int32([1])


def apply(graph, op, *inputs, kind=np.float32):
    return graph.add(op, list(inputs), options(op.capitalize()), kind)


def subgraph(main, fill, *examples):
    """Adds a subgraph whose outputs `fill(graph, *inputs)` returns. "RESOURCE" means a handle."""
    graph = Model(main)
    for example in examples:
        if isinstance(example, str):
            graph.graph.inputs.append(graph.tensor(example))
        else:
            graph.input(example)
    graph.graph.outputs = list(fill(graph, *graph.graph.inputs))
    return graph.index


def add_if(graph, inputs, sides, examples, kinds=(np.float32,)):
    then, otherwise = (subgraph(graph, side, *examples) for side in sides)
    table = options("If", thenSubgraphIndex=then, elseSubgraphIndex=otherwise)
    return graph.add_all("IF", inputs, table, kinds)


def add_while(graph, inputs, body, examples):
    """The first two inputs are a counter and its limit, and `body` updates the others."""

    def condition(inner, counter, limit, *_):
        return [apply(inner, "LESS", counter, limit, kind=bool)]

    def counting(inner, counter, limit, *others):
        return [
            apply(inner, "ADD", counter, inner.constant(ONE), kind=np.int32),
            limit,
            *body(inner, *others),
        ]

    examples = [ONE, ONE, *examples]
    indices = [subgraph(graph, fill, *examples) for fill in (condition, counting)]
    table = options("While", condSubgraphIndex=indices[0], bodySubgraphIndex=indices[1])
    kinds = [example if isinstance(example, str) else example.dtype for example in examples]
    return graph.add_all("WHILE", [graph.constant(ints(0)), *inputs], table, kinds)[2:]


def handle(graph, name):
    return graph.add(
        "VAR_HANDLE", [], options("VarHandle", container="", sharedName=name), "RESOURCE"
    )


def read(graph, variable, kind=np.float32):
    value = graph.add("READ_VARIABLE", [variable], kind=kind)
    graph.graph.tensors[value].shape = X.shape
    return value


def assign(graph, variable, value):
    graph.add_all("ASSIGN_VARIABLE", [variable, value], None, [])


def accumulate(graph, variable, value):
    assign(graph, variable, apply(graph, "ADD", read(graph, variable), value))


def initialize(model, **contents):
    """Each of `contents` is a value, or a function that makes one in the initialiser."""

    def fill(graph):
        for name, value in contents.items():
            assign(
                graph,
                handle(graph, name),
                value(graph) if callable(value) else graph.constant(value),
            )
        return []

    model.add_all("CALL_ONCE", [], options("CallOnce", initSubgraphIndex=subgraph(model, fill)), [])


def check_runs(tenon, model, *inputs):
    path = model.save(tenon.folder)
    assert_same(tenon.run(path, inputs, "--stream"), stream_litert(path, inputs))


@pytest.mark.parametrize("flag", FLAGS[:2])
def test_branches_may_give_different_shapes(tenon, flag):
    model = Model()
    inputs = [model.input(flag), model.input(X), model.constant(reals(3))]
    sides = (
        lambda graph, x, w: [apply(graph, "MUL", x, w), x],
        lambda graph, x, w: [apply(graph, "CONCATENATION", x, x), w],
    )
    first, second = add_if(model, inputs, sides, [X, reals(3)], [np.float32] * 2)
    model.graph.outputs = [apply(model, "NEG", first), second]
    model.assert_matches_litert(tenon, [flag, X])


@pytest.mark.parametrize("limit", [0, 1, 5])
def test_a_loop_carries_values_that_grow_and_values_that_stay(tenon, limit):
    def body(graph, rows, x, w):
        return [apply(graph, "CONCATENATION", apply(graph, "MUL", rows, w), x), x, w]

    model = Model()
    inputs = [model.input(ints(limit)), *[model.input(X)] * 2, model.constant(reals(3))]
    model.graph.outputs = add_while(model, inputs, body, [X, X, reals(3)])
    model.assert_matches_litert(tenon, [ints(limit), X])


def test_loops_and_branches_nest(tenon):
    def inner_loop(graph, x):
        return add_while(
            graph, [graph.constant(ints(2)), x], lambda g, y: [apply(g, "ADD", y, y)], [X]
        )

    def body(graph, x):
        total = graph.add("SUM", [x, graph.constant(ints(0, 1))], options("Reducer"))
        is_small = apply(graph, "LESS", total, graph.constant(np.float32(20)), kind=bool)
        return add_if(graph, [is_small, x], (inner_loop, lambda g, y: [g.add("SQRT", [y])]), [X])

    model = Model()
    model.graph.outputs = add_while(model, [model.constant(ints(5)), model.input(X)], body, [X])
    model.assert_matches_litert(tenon, [np.abs(X)])


@pytest.mark.parametrize(
    "start", [X, lambda graph: apply(graph, "EXP", graph.constant(X))], ids=["stored", "computed"]
)
def test_a_variable_starts_with_the_value_from_call_once(tenon, start):
    model = Model()
    initialize(model, total=start, frozen=X * 2)
    total = handle(model, "total")
    before = read(model, total)
    accumulate(
        model, total, apply(model, "MUL", model.input(X), read(model, handle(model, "frozen")))
    )
    model.graph.outputs = [before, read(model, total)]
    check_runs(tenon, model, RUNS)


def test_a_quantised_variable_keeps_its_value_between_runs(tenon):
    model, kind = Model(), Quantized(np.int8, 0.05, 7)
    initialize(model, last=kind.of(X))
    last = handle(model, "last")
    before = read(model, last, kind)
    assign(model, last, model.input(kind.of(X)))
    model.graph.outputs = [before]
    check_runs(tenon, model, kind.of(RUNS).stored)


def test_a_variable_without_an_initialiser_starts_as_zeros(tenon):
    model = Model()
    total = handle(model, "total")
    accumulate(model, total, model.input(X))
    read(model, total)
    assert_same(tenon.run(model.save(tenon.folder), [RUNS], "--stream"), [RUNS.cumsum(0)])


def test_each_branch_may_use_its_own_variables(tenon):
    def add_to_passed(graph, x, variable):
        accumulate(graph, variable, x)
        return [read(graph, variable)]

    def replace_named(graph, x, _):
        assign(graph, handle(graph, "last"), x)
        return [apply(graph, "NEG", x)]

    model = Model()
    initialize(model, total=X, last=-X)
    inputs = [model.input(FLAGS[0]), model.input(X), handle(model, "total")]
    results = add_if(model, inputs, (add_to_passed, replace_named), [X, "RESOURCE"])
    model.graph.outputs = [
        *results,
        *(read(model, handle(model, name)) for name in ("total", "last")),
    ]
    check_runs(tenon, model, FLAGS, RUNS)


def test_a_loop_reads_and_assigns_variables(tenon):
    def body(graph, x, variable, y):
        accumulate(graph, variable, x)
        accumulate(graph, handle(graph, "other"), read(graph, variable))
        return [x, variable, apply(graph, "SUB", y, read(graph, variable))]

    model = Model()
    initialize(model, total=X, other=-X)
    inputs = [model.input(ONE), model.input(X), handle(model, "total"), model.constant(X)]
    _, total, y = add_while(model, inputs, body, [X, "RESOURCE", X])
    model.graph.outputs = [y, read(model, total), read(model, handle(model, "other"))]
    check_runs(tenon, model, ints([2], [0], [3], [1]), RUNS)


def test_a_composite_operator_runs_its_decomposition(tenon):
    model = Model()
    index = subgraph(model, lambda graph, x: [apply(graph, "MUL", x, x)], X)
    table = options(
        "StableHLOComposite",
        name="square",
        decompositionSubgraphIndex=index,
        compositeAttributes=[0],
    )
    model.add("STABLEHLO_COMPOSITE", [model.input(X)], table)
    model.assert_matches_litert(tenon, [X])


@pytest.mark.parametrize(
    ("index", "cause"), [(0, "deep"), (1, "subgraph 1 of 1"), (-1, "subgraph -1")]
)
def test_a_call_of_the_wrong_subgraph_is_refused(tenon, index, cause):
    model = Model()
    flag = model.input(FLAGS[0])
    model.add(
        "IF", [flag, flag], options("If", thenSubgraphIndex=index, elseSubgraphIndex=index), bool
    )
    assert cause in refusal(tenon, model.save(tenon.folder))


def test_a_subgraph_must_fit_its_caller(tenon):
    model = Model()
    add_if(model, [model.input(FLAGS[0]), model.input(X)], [lambda _, x, y: [x]] * 2, [X, X])
    assert "2 inputs is given 1" in refusal(tenon, model.save(tenon.folder))


def test_a_signature_selects_a_subgraph_and_names_its_inputs_and_outputs(tenon):
    model = Model()
    apply(model, "NEG", model.input(X))
    subgraph(model, lambda graph, x, y: [apply(graph, "SUB", x, y)], X, X)
    name = schema.TensorMapT
    model.root.signatureDefs = [
        schema.SignatureDefT([name("x", 0)], [name("negated", 1)], "negate", 0),
        schema.SignatureDefT([name("less", 1), name("from", 0)], [name("rest", 2)], "subtract", 1),
    ]
    path = model.save(tenon.folder)
    assert_same(tenon.run(path, [X]), [-X])
    want = Interpreter(str(path)).get_signature_runner("subtract")(**{"from": X, "less": RUNS[0]})
    assert_same(tenon.run(path, [X, RUNS[0]], "--signature", "subtract"), [want["rest"]])
    report = tenon.json("explain", path, "--signature", "subtract")
    assert [end["name"] for end in report["inputs"] + report["outputs"]] == ["from", "less", "rest"]
    done = tenon("explain", path, "--signature", "add")
    assert done.returncode == 2
    assert "negate, subtract" in " ".join(done.stderr.split())
