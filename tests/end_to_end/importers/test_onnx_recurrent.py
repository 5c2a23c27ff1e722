"""RNN, GRU and LSTM, in the forms that ONNX's own tests leave out."""

import numpy as np
import pytest

from onnx_models import assert_matches_onnxruntime, one_node, reals, run_onnxruntime, save
from outcomes import assert_same, refusal

STEPS, BATCH, DEPTH, HIDDEN = 5, 3, 11, 9
GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
X = reals(STEPS, BATCH, DEPTH)
LENGTHS = np.int32([5, 0, 2])


def operands(op, directions=1, lengths=None):
    rows, state = GATES[op] * HIDDEN, reals(directions, BATCH, HIDDEN)
    weights = [reals(directions, rows, width) / 4 for width in (DEPTH, HIDDEN)]
    common = [*weights, reals(directions, 2 * rows) / 4, lengths, state]
    return [*common, state[:, ::-1] / 2, reals(directions, 3 * HIDDEN)] if op == "LSTM" else common


def layer(op, x, constants, **attributes):
    outputs = 3 if op == "LSTM" else 2
    return one_node(op, 14, x, *constants, outputs=outputs, hidden_size=HIDDEN, **attributes)


@pytest.mark.parametrize("lengths", [None, LENGTHS], ids=["full", "ragged"])
@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize("op", GATES)
def test_each_direction_with_every_input_matches_onnxruntime(tenon, op, direction, lengths):
    constants = operands(op, 2 if direction == "bidirectional" else 1, lengths)
    model = layer(op, X, constants, direction=direction, is_dynamic=True)
    assert_matches_onnxruntime(tenon, model, [X])


@pytest.mark.parametrize(
    ("op", "attributes"),
    [
        *[(op, {"clip": 0.4}) for op in GATES],
        ("GRU", {"linear_before_reset": 1}),
        ("LSTM", {"input_forget": 1}),
        ("RNN", {"activations": ["Relu"]}),
        ("RNN", {"activations": ["Softplus"]}),
        ("RNN", {"activations": ["Elu"], "activation_alpha": [0.7], "activation_beta": [0.0]}),
        ("GRU", {"activations": ["Sigmoid", "LeakyRelu"], "activation_alpha": [0.3]}),
        ("GRU", {"activations": ["sigmoid", "ThresholdedRelu"], "activation_alpha": [0.2]}),
        (
            "LSTM",
            {
                "direction": "bidirectional",
                "activations": [
                    "HardSigmoid",
                    "Softsign",
                    "Affine",
                    "Sigmoid",
                    "ScaledTanh",
                    "Tanh",
                ],
                "activation_alpha": [0.3, 0.5, 1.5],
                "activation_beta": [0.4, 0.1, 0.6],
            },
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "-".join(value),
)
def test_each_attribute_matches_onnxruntime(tenon, op, attributes):
    model = layer(op, X, operands(op, 2 if "direction" in attributes else 1), **attributes)
    assert_matches_onnxruntime(tenon, model, [X])


@pytest.mark.parametrize("op", GATES)
def test_the_batch_may_come_first(tenon, op):
    constants = operands(op, 2, LENGTHS)
    usual = save(layer(op, X, constants, direction="bidirectional"), tenon.folder)
    every, *last = run_onnxruntime(usual, [X])
    x = X.swapaxes(0, 1).copy()
    constants[4:6] = [state.swapaxes(0, 1) for state in constants[4:6]]
    model = layer(op, x, constants, direction="bidirectional", layout=1)
    want = [every.transpose(2, 0, 1, 3), *(state.swapaxes(0, 1) for state in last)]
    assert_same(tenon.run(save(model, tenon.folder), [x]), want)


def test_any_output_may_be_left_out(tenon):
    model = layer("LSTM", X, operands("LSTM")[:2])
    model.graph.node[0].output[:2] = ["", ""]
    del model.graph.output[:2]
    assert_matches_onnxruntime(tenon, model, [X])


def test_a_length_past_the_last_step_is_an_error(tenon):
    model = layer("GRU", X, operands("GRU", lengths=LENGTHS + 1))
    with pytest.raises(AssertionError, match=r"length 6 is outside \[0, 5\]"):
        tenon.run(save(model, tenon.folder), [X])


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (layer("LSTM", X, operands("GRU")), "'W'"),
        (layer("GRU", X, operands("GRU"), direction="bidirectional"), "'W'"),
        (layer("GRU", X[:, :2], operands("GRU")), "'initial_h'"),
        (layer("GRU", X, operands("GRU"), activations=["Tanh"]), "1 activations"),
        (layer("RNN", X, operands("RNN"), activations=["Swirl"]), "'Swirl'"),
    ],
)
def test_operands_that_do_not_fit_are_refused(tenon, model, cause):
    assert cause in refusal(tenon, save(model, tenon.folder))
