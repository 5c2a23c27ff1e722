"""What each key of a training config does, against the same arithmetic in NumPy."""

import json
import math

import numpy as np
import onnx
import pytest

from cli_support import assert_fails, words
from onnx_models import reals, save_text
from train_support import (
    HEAD,
    LABELS,
    ONE_HOT,
    WEIGHTS,
    X,
    assert_epochs,
    assert_weights,
    logits_of,
    losses_and_gradients,
    onnx_network,
    softmax,
    train_in_numpy,
)


def loss_of(weights, samples):
    logits = logits_of(weights, X[samples])
    return losses_and_gradients(logits, ONE_HOT[samples], "cross_entropy", "mean")[0].mean()


def test_a_last_short_batch_is_kept(project, backends):
    report = project.assert_trains_as(train_in_numpy(), "--backends", backends)
    assert (report["steps"], report["samples"], report["trained_count"]) == (6, 10, 43)
    assert report["median_step_ms"] > 0


def test_the_defaults_are_one_epoch_of_plain_sgd(project):
    expected = train_in_numpy(optimizer={}, batch_size=32, epochs=1)
    project.assert_trains_as(expected, optimizer=None, batch_size=None, epochs=None)


@pytest.mark.parametrize("reduction", ["mean", "sum"])
@pytest.mark.parametrize(
    ("loss", "targets"),
    [("cross_entropy", ONE_HOT), ("cross_entropy", softmax(reals(10, 3))), ("mse", reals(10, 3))],
    ids=["one-hot", "probabilities", "mse"],
)
def test_each_loss_and_reduction_matches_numpy(project, loss, targets, reduction):
    project.save(y=targets)
    keys = {"loss": loss, "reduction": reduction}
    project.assert_trains_as(train_in_numpy(X, targets, **keys), **keys)


def test_a_final_softmax_is_skipped_in_training_but_kept_in_the_export(project):
    onnx.save(onnx_network(softmax=True), project.model)
    project.assert_trains_as(train_in_numpy())
    assert onnx.load(project.export).graph.node[-1].op_type == "Softmax"


@pytest.mark.parametrize(
    "optimizer",
    [
        {"name": "sgd", "learning_rate": 0.1, "momentum": 0.9, "weight_decay": 0.05},
        {"name": "sgd", "learning_rate": 0.1, "momentum": 0.8, "nesterov": True},
        {"name": "sgd", "learning_rate": 0.5, "clip_norm": 0.7, "weight_decay": 0.05},
        {"name": "adam"},
        {"name": "adam", "learning_rate": 0.05, "weight_decay": 0.1, "betas": [0.5, 0.9]},
        {"name": "adamw", "learning_rate": 0.05},
        {"name": "adamw", "learning_rate": 0.05, "epsilon": 0.1, "clip_norm": 0.2},
    ],
    ids=lambda optimizer: "-".join([optimizer["name"], *[*optimizer][2:]]),
)
def test_each_optimiser_matches_numpy(project, backends, optimizer):
    expected = train_in_numpy(optimizer=optimizer)
    project.assert_trains_as(expected, "--backends", backends, optimizer=optimizer)


def test_the_rate_warms_up_and_then_follows_a_cosine(project):
    def factor(step):
        return (step + 1) / 2 if step < 2 else (1 + math.cos(math.pi * (step - 2) / 4)) / 2

    project.assert_trains_as(train_in_numpy(rate_factor=factor), schedule="cosine", warmup_steps=2)


def test_flags_replace_the_configs_values(project):
    project.save(other_x=X[::-1], other_y=LABELS[::-1])
    rate = {"learning_rate": 0.3}
    expected = train_in_numpy(X[::-1], ONE_HOT[::-1], optimizer=rate, batch_size=5, epochs=3)
    data = ["--input", project.folder / "other_x.npy", "--target", project.folder / "other_y.npy"]
    flags = ["--epochs", 3, "--batch-size", 5, "--learning-rate", 0.3]
    project.assert_trains_as(expected, *data, *flags)


@pytest.mark.parametrize(
    ("trainable", "trained"),
    [
        (["head.*"], HEAD),
        ({"last": 1}, HEAD),
        (["first"], ["hidden.weight", "hidden.bias"]),
        (["*.bias"], ["hidden.bias", "head.bias"]),
    ],
    ids=str,
)
def test_frozen_weights_do_not_change(project, trainable, trained):
    optimizer = {"name": "adamw", "learning_rate": 0.05}
    expected = train_in_numpy(trained=trained, optimizer=optimizer)
    project.assert_trains_as(expected, trainable=trainable, optimizer=optimizer)
    for name in WEIGHTS.keys() - trained:
        np.testing.assert_array_equal(project.tuned()[name], WEIGHTS[name])


def test_fresh_weights_follow_the_seed_and_are_trained(project):
    first, again, other = (
        project.initial_weights(reinitialize=["head.*"], seed=seed) for seed in (1, 1, 2)
    )
    assert_weights(again, first)
    np.testing.assert_array_equal(first["hidden.weight"], WEIGHTS["hidden.weight"])
    for unlike in (other, WEIGHTS):
        assert (first["head.weight"] != unlike["head.weight"]).all()
    expected = train_in_numpy(start=first, trained=[*HEAD, "hidden.bias"])
    project.assert_trains_as(expected, reinitialize=["head.*"], seed=1, trainable=["hidden.bias"])


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_the_last_layer_gets_new_classes(project, classes):
    labels = np.arange(10) % classes
    project.save(y=labels)
    start = project.initial_weights(classes=classes)
    assert start["head.weight"].shape == (classes, 5)
    assert not np.isin(start["head.weight"], WEIGHTS["head.weight"]).any()
    project.assert_trains_as(train_in_numpy(X, np.eye(classes)[labels], start), classes=classes)


def test_a_split_without_shuffling_validates_on_the_last_samples(project):
    weights, epochs = train_in_numpy(X[:7], ONE_HOT[:7])
    report = project.assert_trains_as((weights, epochs), validation_split=0.3)
    assert (report["samples"], report["validation_samples"]) == (7, 3)
    last = report["epochs"][-1]
    assert last["validation_loss"] == pytest.approx(loss_of(weights, np.s_[7:]), rel=1e-5)
    right = logits_of(weights, X[7:]).argmax(1) == LABELS[7:]
    assert last["validation_accuracy"] == pytest.approx(right.mean())


def test_a_shuffled_split_uses_each_sample_once(project):
    keys = {"validation_split": 0.4, "shuffle": True, "optimizer": {"learning_rate": 0}}
    first, second = project.train(**keys)["epochs"]
    whole = 0.6 * first["loss"] + 0.4 * first["validation_loss"]
    assert whole == pytest.approx(loss_of(WEIGHTS, np.s_[:]), rel=1e-5)
    assert first["validation_loss"] == second["validation_loss"]
    assert first["validation_loss"] != pytest.approx(loss_of(WEIGHTS, np.s_[6:]))


def test_validation_data_is_not_trained_on(project):
    project.save(vx=X[:5], vy=LABELS[:5])
    weights, epochs = train_in_numpy()
    validation = {"inputs": ["vx.npy"], "targets": ["vy.npy"]}
    last = project.assert_trains_as((weights, epochs), validation=validation)["epochs"][-1]
    assert last["validation_loss"] == pytest.approx(loss_of(weights, np.s_[:5]), rel=1e-5)


def test_zero_epochs_only_evaluates(project):
    report = project.train(epochs=0)
    assert report["evaluation"]["loss"] == pytest.approx(loss_of(WEIGHTS, np.s_[:]), rel=1e-5)
    assert project.export.read_bytes() == project.model.read_bytes()


def test_the_seed_determines_the_shuffle_order(project):
    def tuned(seed):
        project.train(shuffle=True, seed=seed)
        return project.export.read_bytes()

    assert tuned(1) == tuned(1) != tuned(2)


def test_a_memory_budget_is_met_by_splitting_batches_or_refused(project):
    x, labels = reals(256, 4), np.arange(256) % 3
    project.save(x=x, y=labels)
    expected = train_in_numpy(x, np.eye(3)[labels], batch_size=256)
    budget = project.train(batch_size=256)["memory"]["arena_bytes"] * 2 // 5
    report = project.assert_trains_as(expected, batch_size=256, memory_budget_bytes=budget)
    assert report["memory"]["arena_bytes"] <= budget
    assert report["training"]["parts"] > 1

    refused = project.attempt(batch_size=256, memory_budget_bytes=1)
    assert_fails(refused, "budget", "at least")
    least = int(refused.stderr.split("at least ")[1].split()[0])
    project.assert_trains_as(expected, batch_size=256, memory_budget_bytes=least)


def test_a_model_with_two_inputs_and_two_outputs_trains(project):
    text = "g (float[n, 4] a, float[n, 2] b) => (p, q) { p = MatMul(a, w) q = Add(p, b) }"
    w, b, p, q = reals(4, 2), reals(10, 2), reals(10, 3)[:, :2], reals(10, 5)[:, :2]
    project.model = save_text(project.folder, text, w=w)
    project.save(b=b, p=p, q=q)
    data = {"inputs": {"b": "b.npy", "a": "x.npy"}, "targets": ["p.npy", "q.npy"]}
    report = project.train(**data, loss="mse", batch_size=10, epochs=1)
    errors = np.stack([X @ w - p, X @ w + b - q])
    assert_epochs(report, [{"loss": (errors**2).sum() / 20}])
    assert_weights(project.tuned(), {"w": w - 0.1 * X.T @ errors.sum(0) * 2 / 20})


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"epoch": 2}, ["epoch", "'epochs'"]),
        ({"optimizer": "adan"}, ["adan", "adam"]),
        ({"optimizer": {"name": "adam", "momentum": 0.9}}, ["adam", "momentum"]),
        ({"optimizer": {"learning_rate": -1}}, ["learning_rate", "at least 0"]),
        ({"optimizer": {"lr": 1, "learning_rate": 1}}, ["twice"]),
        ({"batch_size": 0}, ["batch_size"]),
        ({"trainable": ["classifier.*"]}, ["classifier.*", "head.weight"]),
        ({"trainable": {"last": 3}}, ["only 2"]),
        ({"reinitialize": ["nothing"]}, ["nothing"]),
        ({"validation_split": 0.99}, ["validation_split", "none"]),
        ({"checkpoint_steps": 2}, ["needs a 'checkpoint'"]),
        ({"inputs": None}, ["train.inputs"]),
        ({"targets": None}, ["targets"]),
    ],
)
def test_a_bad_config_is_refused_with_its_cause(project, keys, said):
    assert_fails(project.attempt(**keys), *said)
    assert not project.export.exists()


def test_the_parser_the_schema_and_the_manual_have_the_same_keys(project, repository):
    def offered(**keys):
        return project.attempt(**keys).stderr.strip().split("the keys are ")[1].split(", ")

    schema = json.loads((repository / "config/run.schema.json").read_text())
    outer = [*schema["properties"]["train"]["properties"]]
    inner = [*schema["$defs"]["optimizer"]["properties"]]
    assert offered(qqqqq=1) == outer
    assert offered(optimizer={"qqqqq": 1}) == inner
    manual = (repository / "docs/reference/training-config.md").read_text()
    assert [key for key in outer + inner if f"`{key}`" not in manual] == []


def test_explain_shows_a_steps_memory_by_kind(tenon, project):
    config = project.config(optimizer="adam")
    report = tenon.json("explain", config)
    assert {item["name"]: tuple(item["shape"]) for item in report["parameters"]} == {
        name: array.shape for name, array in WEIGHTS.items()
    }
    memory = report["memory"]
    assert (memory["parameter_bytes"], memory["optimizer_bytes"]) == (43 * 4, 2 * 43 * 4)
    kinds = {kind["name"]: kind for kind in memory["kinds"]}
    assert kinds["activations"]["bytes"] >= 4 * 5 * 4
    assert kinds["parameter gradients"]["bytes"] >= 43 * 4
    assert 0 < memory["lower_bound_bytes"] <= memory["arena_bytes"]
    assert not project.export.exists()
    assert ["KIND", "AT", "THE", "PEAK", "IN", "ALL"] in words(tenon("explain", config).stdout)
    assert project.train(optimizer="adam")["memory"]["arena_bytes"] == memory["arena_bytes"]


def test_explain_shows_that_frozen_layers_take_no_memory(tenon, project):
    whole = tenon.json("explain", project.config(optimizer="adam"))["memory"]
    head = tenon.json("explain", project.config(optimizer="adam", trainable={"last": 1}))["memory"]
    assert head["optimizer_bytes"] == 2 * 18 * 4
    assert head["arena_bytes"] < whole["arena_bytes"]


def test_explain_needs_no_data(tenon, project):
    with_data = tenon.json("explain", project.config())["memory"]["arena_bytes"]
    (project.folder / "x.npy").unlink()
    done = tenon("explain", project.config(), "--json")
    assert json.loads(done.stdout)["memory"]["arena_bytes"] == with_data
    assert "without the data" in done.stderr
