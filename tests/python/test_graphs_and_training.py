"""Building graphs, training them, and sending sessions to other processes."""

import pickle
import re
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

import tenon

WEIGHTS = np.float32([[1, -2], [0.5, 0.25], [-1, 3]])
X = np.float32([[1, 2, 3], [-1, 0, 2]])
TARGET = np.ones((2, 2))


def linear():
    graph = tenon.Graph()
    x = graph.placeholder("x", np.float32, ["batch", 3])
    return graph, x @ graph.constant(WEIGHTS, "w")


def test_a_graph_computes_its_formula():
    graph, product = linear()
    assert product.port.shape == (None, 2)
    graph.output("y", graph.op("LeakyRelu", 1 - product / 2 + np.float32([1, 2]), alpha=0.5))
    top, index = graph.ops(2, "TopK", -product, [1], axis=1)
    graph.output("index", index)
    graph.output("turned", graph.op("Transpose", top, perm=(1, 0)))
    session = tenon.Session(graph)
    assert session.inputs[0].shape == ("batch", 3)
    found, inner = session.run(X), 1 - X @ WEIGHTS / 2 + [1, 2]
    np.testing.assert_allclose(found["y"], np.where(inner < 0, inner / 2, inner))
    assert found["index"].ravel().tolist() == (X @ WEIGHTS).argmin(1).tolist()
    assert found["turned"].tolist() == [(-X @ WEIGHTS).max(1).tolist()]
    assert list(session.run(X, ["turned"])) == ["turned"]


def test_a_mistake_in_a_graph_is_found_at_once():
    graph, product = linear()
    with pytest.raises(tenon.InvalidError, match="MatMul"):
        product @ WEIGHTS
    with pytest.raises(tenon.InvalidError, match="no attribute 'beta'"):
        graph.op("Relu", product, beta=1)
    with pytest.raises(tenon.InvalidError, match="another graph"):
        product + linear()[1]


@pytest.fixture
def trainer():
    graph, product = linear()
    graph.output("y", product)
    return tenon.Trainer(graph, loss="mse", learning_rate=0.1)


def test_a_step_follows_the_gradient(trainer, tmp_path):
    trainer.save(tmp_path / "start.ckpt", epoch=3)
    error = X @ WEIGHTS - TARGET
    assert trainer.step(X, TARGET) == tenon.Metrics(pytest.approx((error**2).mean()), None)
    np.testing.assert_allclose(trainer.parameters()["w"], WEIGHTS - 0.1 * X.T @ error / 2, 1e-6)
    assert trainer.load(tmp_path / "start.ckpt") == (3, 0)
    np.testing.assert_array_equal(trainer.parameters()["w"], WEIGHTS)


def test_gradients_can_be_read_and_replaced_before_the_update(trainer):
    trainer.set_parameters({"w": 2 * WEIGHTS})
    error = X @ (2 * WEIGHTS) - TARGET
    assert trainer.compute_gradients(X, TARGET).loss == pytest.approx((error**2).mean())
    np.testing.assert_allclose(trainer.gradients()["w"], X.T @ error / 2, 1e-6)
    trainer.set_gradients({"w": np.arange(6.0).reshape(2, 3).T})
    trainer.apply_gradients()
    expected = 2 * WEIGHTS - 0.1 * np.arange(6).reshape(2, 3).T
    np.testing.assert_allclose(trainer.parameters()["w"], expected, 1e-6)


def test_bad_parameters_are_refused_and_change_nothing(trainer):
    with pytest.raises(tenon.InvalidError, match=r"shape \(3, 2\), but was given \(2, 3\)"):
        trainer.set_parameters({"w": WEIGHTS.T})
    with pytest.raises(tenon.InvalidError, match="no parameter is named 'v'"):
        trainer.set_parameters({"w": -WEIGHTS, "v": WEIGHTS})
    np.testing.assert_array_equal(trainer.parameters()["w"], WEIGHTS)


def test_a_step_can_be_explained_and_observed(trainer):
    assert trainer.explain(X, TARGET)["memory"]["arena_bytes"] > 0
    events = []
    trainer.observe(events.append)
    trainer.step(X, TARGET)
    count = len(events)
    assert any("MatMul" in event.detail for event in events)
    trainer.observe(None)
    trainer.step(X, TARGET)
    assert len(events) == count


def test_a_file_is_tuned_and_exported(example, pictures, tmp_path):
    trainer = tenon.Trainer(example / "model.onnx", classes=6, optimizer="adam", learning_rate=0.01)
    for _ in range(60):
        trainer.step(pictures, range(6))
    assert trainer.evaluate(pictures, range(6)).accuracy == 1
    trainer.export(tmp_path / "tuned.onnx")
    peer = onnxruntime.InferenceSession(tmp_path / "tuned.onnx")
    name = peer.get_inputs()[0].name
    assert [peer.run(None, {name: it[None]})[0].argmax() for it in pictures] == list(range(6))


def test_a_session_pickles_as_its_path_and_options(example, pictures, monkeypatch, tmp_path):
    monkeypatch.chdir(example)
    session = tenon.Session("model.onnx", backends=["reference"])
    pickled = pickle.dumps(session)
    assert len(pickled) < 1000
    monkeypatch.chdir(tmp_path)
    copy = pickle.loads(pickled)
    assert copy.explain(pictures[:1])["backends"] == ["reference"]
    np.testing.assert_equal(copy.run(pictures[:1]), session.run(pictures[:1]))


def test_a_graph_is_pickled_as_it_was_when_its_session_was_made():
    graph, product = linear()
    graph.output("y", product)
    session = tenon.Session(graph)
    graph.output("later", -product)
    np.testing.assert_equal(pickle.loads(pickle.dumps(session)).run(X), {"y": X @ WEIGHTS})


def run_examples(repository, folder, heading):
    """Runs the code under a heading of the Python guide, in a folder with the files it needs."""
    guide = (repository / "docs/guide/python.md").read_text()
    section = guide.split(f"## {heading}\n")[1].split("\n## ")[0]
    blocks = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    (folder / "example.py").write_text("\n".join(blocks))
    (folder / "model.onnx").symlink_to(repository / "sdk/examples/fashion-mnist/model.onnx")
    pictures = np.random.default_rng(0).random((40, 1, 28, 28), np.float32)
    np.save(folder / "pictures.npy", pictures)
    np.save(folder / "labels.npy", np.arange(40) % 3)
    done = subprocess.run(
        [sys.executable, "example.py"], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return pictures, done.stdout


@pytest.mark.parametrize(
    "heading", ["Running a model", "From ONNX Runtime", "Building a graph", "Training"]
)
def test_the_guides_examples_run_and_print_something(repository, tmp_path, heading):
    assert run_examples(repository, tmp_path, heading)[1].strip()


def test_dask_scores_on_two_worker_processes(repository, tmp_path):
    pictures, printed = run_examples(repository, tmp_path, "Scoring with Dask")
    assert re.findall(r"tcp://([\d.]+):", printed) == ["127.0.0.1"] * 2
    peer = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    expected = [peer.run(None, {peer.get_inputs()[0].name: it[None]})[0][0] for it in pictures]
    np.testing.assert_allclose(np.load(tmp_path / "scores.npy"), expected, atol=1e-4)
