"""Sequences, which the importer turns into tensors."""

import pytest
from onnx import TensorProto, helper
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
from outcomes import refusal

X = reals(5, 2, 7)
NUMBERS = stored(zero=0, one=1, three=3, last=-1, parts=[2, 1, 4], yes=True)
LIST = helper.make_tensor_sequence_value_info("list", TensorProto.FLOAT, None)


def model_of(nodes, outputs=("y",), shape="fixed"):
    declared = declare("x", X, ["a", "b", "c"] if shape == "dynamic" else None)
    model = make_model(nodes, [declared], outputs, NUMBERS)
    return hide_rank(model) if shape == "unknown" else model


def check(tenon, *description):
    assert_matches_onnxruntime(tenon, model_of(*description), [X])


def loop(steps, start, outputs):
    body = subgraph(steps, [*COUNTERS, LIST], ["go", *outputs])
    return make_node(
        "Loop", ["three", "yes", start], [f"all_{name}" for name in outputs], body=body
    )


@pytest.mark.parametrize("shape", ["fixed", "dynamic"])
@pytest.mark.parametrize(("split", "keepdims"), [("three", 1), ("parts", 1), ("", 1), ("", 0)])
def test_a_tensor_is_split_and_joined(tenon, split, keepdims, shape):
    nodes = [
        make_node("SplitToSequence", ["x", split], ["s"], axis=-1, keepdims=keepdims),
        make_node("SequenceAt", ["s", "one"], ["a"]),
        make_node("SequenceAt", ["s", "last"], ["b"]),
        make_node("SequenceLength", ["s"], ["c"]),
        make_node("ConcatFromSequence", ["s"], ["d"], axis=-1, new_axis=1 - keepdims),
    ]
    check(tenon, nodes, "abcd", shape)


@pytest.mark.parametrize("new_axis", [0, 1])
def test_sequence_insert_and_erase_match_onnxruntime(tenon, new_axis):
    nodes = [
        make_node("Neg", ["x"], ["negated"]),
        make_node("Abs", ["x"], ["size"]),
        make_node("SequenceConstruct", ["x", "negated"], ["a"]),
        make_node("SequenceInsert", ["a", "size", "last"], ["b"]),
        make_node("SequenceInsert", ["b", "size"], ["c"]),
        make_node("SequenceErase", ["c", "zero"], ["d"]),
        make_node("Identity", ["d"], ["e"]),
        make_node("ConcatFromSequence", ["e"], ["y"], axis=1, new_axis=new_axis),
    ]
    check(tenon, nodes)


@pytest.mark.parametrize("shape", ["fixed", "unknown"])
@pytest.mark.parametrize(("axis", "new_axis"), [(0, 0), (0, 1), (1, 0), (1, 1), (-1, 0), (-1, 1)])
def test_a_loop_reads_one_sequence_and_appends_to_another(tenon, axis, new_axis, shape):
    steps = [
        make_node("SequenceAt", ["rows", "i"], ["row"]),
        make_node("Neg", ["row"], ["negated"]),
        make_node("SequenceInsert", ["list", "row"], ["longer"]),
        make_node("SequenceInsert", ["longer", "negated"], ["longest"]),
    ]
    nodes = [
        make_node("SplitToSequence", ["x"], ["rows"], keepdims=0),
        make_node("SequenceEmpty", [], ["nothing"]),
        loop(steps, "nothing", ["longest", "row"]),
        make_node("ConcatFromSequence", ["all_longest"], ["y"], axis=axis, new_axis=new_axis),
    ]
    check(tenon, nodes, ["y", "all_row"], shape)


def test_a_loop_appends_between_other_items(tenon):
    steps = [
        make_node("Abs", ["x"], ["size"]),
        make_node("SequenceInsert", ["list", "size"], ["longer"]),
    ]
    nodes = [
        make_node("SequenceConstruct", ["x"], ["first"]),
        loop(steps, "first", ["longer"]),
        make_node("SequenceInsert", ["all_longer", "x"], ["whole"]),
        make_node("ConcatFromSequence", ["whole"], ["a"], axis=2),
        make_node("SequenceAt", ["whole", "one"], ["b"]),
        make_node("SequenceLength", ["whole"], ["c"]),
    ]
    check(tenon, nodes, "abc")


PAIR = make_node("SequenceConstruct", ["x", "x"], ["pair"])
READING_BACK = [
    make_node("SequenceAt", ["list", "last"], ["item"]),
    make_node("SequenceInsert", ["list", "item"], ["longer"]),
]


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ([make_node("SequenceConstruct", ["x"], ["y"])], "output 'y' is a sequence"),
        ([PAIR, make_node("SequenceAt", ["pair", "three"], ["y"])], "outside a sequence of 2"),
        ([PAIR, make_node("Neg", ["pair"], ["y"])], "not supported on sequences"),
        ([make_node("SplitToSequence", ["x", "zero"], ["y"])], "pieces of size 0"),
        (
            [
                PAIR,
                loop(READING_BACK, "pair", ["longer"]),
                make_node("SequenceAt", ["all_longer", "one"], ["y"]),
            ],
            "may only append",
        ),
    ],
)
def test_any_other_use_of_a_sequence_is_refused(tenon, nodes, cause):
    assert cause in refusal(tenon, save(model_of(nodes), tenon.folder))
