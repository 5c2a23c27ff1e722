"""If, Loop and Scan, whose subgraphs capture outer values by name."""

import numpy as np
import pytest
from onnx.helper import make_node

from onnx_models import (
    COUNTERS,
    assert_matches_onnxruntime,
    declare,
    hide_rank,
    make_model,
    reals,
    save,
    stored,
    subgraph,
)
from outcomes import assert_same, refusal

X = reals(4, 3)
BRANCH_INPUTS = [declare("x", X), declare("a", np.array(True))]


def branch(op, *inputs, **attributes):
    return subgraph([make_node(op, inputs, [f"{op}_out"], **attributes)], [], [f"{op}_out"])


def choose(condition, output, then_branch, else_branch):
    return make_node("If", [condition], [output], then_branch=then_branch, else_branch=else_branch)


@pytest.mark.parametrize("outer", [False, True])
@pytest.mark.parametrize("inner", [False, True])
def test_nested_branches_capture_different_values_and_differ_in_rank(tenon, outer, inner):
    nested = choose("b", "chosen", branch("Add", "negated", "w"), branch("Unsqueeze", "x", "zero"))
    nodes = [
        make_node("Neg", ["x"], ["negated"]),
        choose("a", "either", subgraph([nested], [], ["chosen"]), branch("Flatten", "x", axis=0)),
        make_node("Softmax", ["either"], ["y"], axis=0),
    ]
    inputs = [X, np.array(outer), np.array(inner)]
    declared = [declare(name, array) for name, array in zip("xab", inputs, strict=True)]
    model = make_model(nodes, declared, ["y"], stored(w=reals(3), zero=[0]), opset=13)
    assert_matches_onnxruntime(tenon, model, inputs)


def test_a_branch_with_a_shape_error_fails_only_if_it_is_taken(tenon):
    nodes = [choose("a", "y", branch("Squeeze", "x", "zero"), branch("Neg", "x"))]
    model = make_model(nodes, BRANCH_INPUTS, ["y"], stored(zero=[0]))
    path = save(model, tenon.folder)
    assert_same(tenon.run(path, [X, np.array(False)]), [-X])
    with pytest.raises(AssertionError, match=r"axis 0 of \[4, 3\] is not 1"):
        tenon.run(path, [X, np.array(True)])


def test_a_branch_may_give_an_outer_value_or_its_own_initializer(tenon):
    own = subgraph([], [], ["w"], stored(w=X + 1))
    nodes = [choose("a", "y", subgraph([], [], ["x"]), own)]
    model = make_model(nodes, BRANCH_INPUTS, ["y"], stored(w=X * 0))
    path = save(model, tenon.folder)
    assert_same(tenon.run(path, [X, np.array(True)]), [X])
    assert_same(tenon.run(path, [X, np.array(False)]), [X + 1])


@pytest.mark.parametrize(("trips", "first"), [("n", ""), ("", "yes"), ("n", "yes")])
@pytest.mark.parametrize("limit", [1, 5])
def test_a_loop_grows_a_carried_value_and_stacks_scan_outputs(tenon, trips, first, limit):
    steps = [
        make_node("Gather", ["x", "i"], ["row"]),
        make_node("Concat", ["so_far", "row"], ["longer"], axis=0),
        make_node("Shape", ["longer"], ["length"]),
        make_node("Less", ["i", "two"], ["again"])
        if first
        else make_node("Identity", ["go"], ["again"]),
    ]
    body = subgraph(steps, [*COUNTERS, declare("so_far", X, ["k"])], ["again", "longer", "length"])
    loop = make_node("Loop", [trips, first, "start"], ["y", "lengths"], body=body)
    n = np.array(limit if first else min(limit, len(X)))
    constants = stored(start=reals(2), two=2, yes=True)
    model = make_model([loop], [declare("x", X), declare("n", n)], ["y", "lengths"], constants)
    assert_matches_onnxruntime(tenon, model, [X, n])


def running_sum(*scanned):
    steps = [
        make_node("Sum", ["total", *scanned], ["next"]),
        make_node("Mul", ["next", "w"], ["shown"]),
    ]
    return subgraph(steps, ["total", *scanned], ["next", "shown"])


@pytest.mark.parametrize("hides_rank", [False, True], ids=["fixed", "unknown"])
@pytest.mark.parametrize(
    ("input_axis", "output_axis"), [(0, 0), (1, 1), (-1, -1), (2, -2), (0, -3)]
)
def test_scan_takes_any_axis_in_either_direction(tenon, input_axis, output_axis, hides_rank):
    x = reals(2, 3, 4)
    rows = np.moveaxis(x, input_axis, 0)
    scan = make_node(
        "Scan",
        ["start", "x", "x"],
        ["last", "y"],
        body=running_sum("a", "b"),
        num_scan_inputs=2,
        scan_input_axes=[input_axis] * 2,
        scan_input_directions=[0, 1],
        scan_output_axes=[output_axis],
        scan_output_directions=[1],
    )
    w = np.float32(2)
    model = make_model([scan], [declare("x", x)], ["last", "y"], stored(start=rows[0], w=w))
    totals = rows[0] + np.cumsum(rows + rows[::-1], axis=0)
    want = [totals[-1], np.moveaxis(totals[::-1] * w, 0, output_axis)]
    assert_same(tenon.run(save(hide_rank(model) if hides_rank else model, tenon.folder), [x]), want)


@pytest.mark.parametrize("direction", [0, 1])
@pytest.mark.parametrize("lengths", ["", "lengths"])
def test_scan_of_opset_8_takes_a_batch_with_sequence_lengths(tenon, direction, lengths):
    x, start = reals(2, 4, 3), reals(2, 3)
    body = running_sum("a")
    for declared in [*body.input, *body.output]:
        declared.CopyFrom(declare(declared.name, start[0]))
    scan = make_node(
        "Scan",
        [lengths, "start", "x"],
        ["last", "y"],
        body=body,
        num_scan_inputs=1,
        directions=[direction],
    )
    constants = stored(start=start, w=np.float32(2), lengths=[4, 2])
    model = make_model([scan], [declare("x", x)], ["last", "y"], constants, opset=8)
    assert_matches_onnxruntime(tenon, model, [x])


def test_scanned_inputs_must_be_equally_long(tenon):
    scan = make_node(
        "Scan", ["start", "x", "other"], ["y"], body=running_sum("a", "b"), num_scan_inputs=2
    )
    constants = stored(start=X[0], other=reals(5, 3), w=np.float32(2))
    with pytest.raises(AssertionError, match="index 4"):
        tenon.run(save(make_model([scan], [declare("x", X)], ["y"], constants), tenon.folder), [X])


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        (
            make_node("If", ["a"], ["y"], then_branch=branch("Neg", "x")),
            "'else_branch' must be a graph",
        ),
        (choose("a", "y", branch("Neg", "ghost"), branch("Neg", "x")), "'ghost'"),
        (make_node("Loop", ["", "a", "x"], ["y"], body=branch("Neg", "x")), "0 inputs"),
        (
            make_node("Loop", ["", "a", "x"], ["y"], body=subgraph([], [*COUNTERS, "v"], ["go"])),
            "needs 2",
        ),
        (make_node("Scan", ["x"], ["y"], body=running_sum(), num_scan_inputs=2), "cannot scan 2"),
        (
            make_node("Scan", ["x", "x"], ["y"], body=subgraph([], "ab", []), num_scan_inputs=1),
            "needs 1",
        ),
    ],
)
def test_a_broken_subgraph_is_refused(tenon, node, cause):
    model = make_model([node], BRANCH_INPUTS)
    assert cause in refusal(tenon, save(model, tenon.folder))
