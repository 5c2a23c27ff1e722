"""A small network in ONNX, TFLite and NumPy, and helpers that run `tenon train` on it."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

import tflite_models
from cli_support import assert_fails, save_json, value
from onnx_models import make_model, reals, stored
from tflite_models import options

WEIGHTS = {
    "hidden.weight": reals(5, 4) / 2,
    "hidden.bias": reals(5) / 2,
    "head.weight": reals(3, 5) / 2,
    "head.bias": reals(3) / 2,
}
HEAD = ["head.weight", "head.bias"]
X = reals(10, 4)
LABELS = np.int64([0, 2, 1, 1, 0, 2, 2, 1, 0, 2])
ONE_HOT = np.eye(3, dtype=np.float32)[LABELS]
SGD = {"name": "sgd", "learning_rate": 0.1}


def onnx_network(weights=WEIGHTS, softmax=False):
    """Two dense layers with a tanh between them, with a fixed batch size of 1."""
    nodes = [
        helper.make_node("Gemm", ["x", "hidden.weight", "hidden.bias"], ["h"], "first", transB=1),
        helper.make_node("Tanh", ["h"], ["t"]),
        helper.make_node("Gemm", ["t", *HEAD], ["logits"], "second", transB=1),
        *[helper.make_node("Softmax", ["logits"], ["shares"])] * softmax,
    ]
    output = value(nodes[-1].output[0], [1, len(weights["head.bias"])])
    return make_model(nodes, [value("x", [1, 4])], [output], stored(**weights))


def tflite_network(weights=WEIGHTS, constant=tflite_models.Model.constant):
    """The same layers, followed by a Reshape and a Softmax. `constant` adds each weight."""
    model = tflite_models.Model()

    def dense(data, layer):
        operands = [constant(model, weights[f"{layer}.{part}"]) for part in ("weight", "bias")]
        for operand, part in zip(operands, ("weight", "bias"), strict=True):
            model.graph.tensors[operand].name = f"{layer}.{part}"
        return model.add("FULLY_CONNECTED", [data, *operands], options("FullyConnected"))

    logits = dense(model.add("TANH", [dense(model.input(X[:1]), "hidden")]), "head")
    row = model.add("RESHAPE", [logits, model.constant(tflite_models.ints(1, 3))])
    shares = model.add("SOFTMAX", [row], options("Softmax", beta=1.0))
    for index in (logits, row, shares):
        model.graph.tensors[index].shape = [1, 3]
    return model


def onnx_weights(path):
    return {item.name: numpy_helper.to_array(item) for item in onnx.load(path).graph.initializer}


def softmax(logits):
    powers = np.exp(logits - logits.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def hidden_of(weights, x):
    return np.tanh(x @ weights["hidden.weight"].T + weights["hidden.bias"])


def logits_of(weights, x):
    return hidden_of(weights, x) @ weights["head.weight"].T + weights["head.bias"]


def losses_and_gradients(logits, targets, loss, reduction):
    """Returns each sample's loss, and the gradient of that loss with respect to the logits."""
    if loss == "cross_entropy":
        return -(targets * np.log(softmax(logits))).sum(1), softmax(logits) - targets
    count = logits.shape[1] if reduction == "mean" else 1
    return ((logits - targets) ** 2).sum(1) / count, 2 * (logits - targets) / count


def gradients_of(weights, x, logit_grads):
    hidden = hidden_of(weights, x)
    inner = logit_grads @ weights["head.weight"] * (1 - hidden**2)
    parts = [inner.T @ x, inner.sum(0), logit_grads.T @ hidden, logit_grads.sum(0)]
    return dict(zip(WEIGHTS, parts, strict=True))


class Optimizer:
    """The formulas and defaults in the documentation of torch.optim."""

    def __init__(self, name="sgd", **settings):
        self.name, self.steps, self.means, self.squares = name, 0, {}, {}
        self.settings = {
            "learning_rate": 1e-3,
            "weight_decay": 0.01 if name == "adamw" else 0,
            "clip_norm": np.inf,
            "momentum": 0,
            "nesterov": False,
            "betas": (0.9, 0.999),
            "epsilon": 1e-8,
            **settings,
        }

    def step(self, weights, gradients, rate_factor):
        self.steps += 1
        rate, decay = self.settings["learning_rate"] * rate_factor, self.settings["weight_decay"]
        norm = np.sqrt(sum((gradient**2).sum() for gradient in gradients.values()))
        scale = min(1, self.settings["clip_norm"] / (norm + 1e-6))
        direction = self._sgd if self.name == "sgd" else self._adam
        for name, gradient in gradients.items():
            decayed = decay * weights[name]
            if self.name == "adamw":
                weights[name] -= rate * (decayed + direction(name, gradient * scale))
            else:
                weights[name] -= rate * direction(name, gradient * scale + decayed)

    def _sgd(self, name, gradient):
        momentum = self.settings["momentum"]
        velocity = self.means[name] = momentum * self.means.get(name, 0) + gradient
        return gradient + momentum * velocity if self.settings["nesterov"] else velocity

    def _adam(self, name, gradient):
        first, second = self.settings["betas"]
        self.means[name] = first * self.means.get(name, 0) + (1 - first) * gradient
        self.squares[name] = second * self.squares.get(name, 0) + (1 - second) * gradient**2
        spread = np.sqrt(self.squares[name] / (1 - second**self.steps))
        return self.means[name] / (1 - first**self.steps) / (spread + self.settings["epsilon"])


def train_in_numpy(
    x=X,
    targets=ONE_HOT,
    start=WEIGHTS,
    *,
    trained=tuple(WEIGHTS),
    loss="cross_entropy",
    reduction="mean",
    optimizer=SGD,
    batch_size=4,
    epochs=2,
    rate_factor=lambda step: 1,
):
    """Returns the trained weights, and the loss and accuracy of each epoch."""
    weights = {name: array.astype(np.float64) for name, array in start.items()}
    descent, results = Optimizer(**optimizer), []
    for _ in range(epochs):
        total = right = 0
        for first in range(0, len(x), batch_size):
            batch, wanted = x[first : first + batch_size], targets[first : first + batch_size]
            logits = logits_of(weights, batch)
            losses, logit_grads = losses_and_gradients(logits, wanted, loss, reduction)
            total += losses.sum()
            right += (logits.argmax(1) == wanted.argmax(1)).sum()
            gradients = gradients_of(
                weights, batch, logit_grads / (len(batch) if reduction == "mean" else 1)
            )
            chosen = {name: gradients[name] for name in trained}
            descent.step(weights, chosen, rate_factor(descent.steps))
        accuracy = {} if loss == "mse" else {"accuracy": right / len(x)}
        results.append({"loss": total / len(x), **accuracy})
    return weights, results


def assert_weights(got, want):
    assert got.keys() == want.keys()
    for name, array in want.items():
        np.testing.assert_allclose(got[name], array, rtol=1e-4, atol=1e-5, err_msg=name)


def assert_epochs(report, want):
    assert len(report["epochs"]) == len(want)
    for ours, theirs in zip(report["epochs"], want, strict=True):
        assert ("accuracy" in ours) == ("accuracy" in theirs)
        np.testing.assert_allclose([ours[key] for key in theirs], [*theirs.values()], rtol=1e-5)


class Project:
    """A folder with the network and its data. `keys` set config keys under `train`; None omits."""

    def __init__(self, tenon):
        self.tenon, self.folder = tenon, tenon.folder
        self.model, self.export = self.folder / "net.onnx", self.folder / "tuned"
        self.checkpoint = self.folder / "net.ckpt"
        onnx.save(onnx_network(), self.model)
        self.save(x=X, y=LABELS)

    def save(self, **arrays):
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)

    def config(self, outer=None, **keys):
        train = {
            "inputs": ["x.npy"],
            "targets": ["y.npy"],
            "optimizer": SGD,
            "batch_size": 4,
            "epochs": 2,
            "shuffle": False,
            "export": self.export.name,
            **keys,
        }
        train = {key: given for key, given in train.items() if given is not None}
        path = self.folder / "config.json"
        return save_json(path, model=self.model.name, threads=2, train=train, **outer or {})

    def attempt(self, *flags, **keys):
        return self.tenon("train", self.config(**keys), *flags)

    def train(self, *flags, **keys):
        return self.tenon.json("train", self.config(**keys), *flags)

    def tuned(self):
        return onnx_weights(self.export)

    def initial_weights(self, **keys):
        """Trains for no epochs, and returns the exported weights."""
        self.train(**keys, epochs=0)
        return self.tuned()

    def assert_refused(self, *words, flags=(), status=2, **keys):
        """Checks that training fails with these words in its message, and changes no file."""
        before = self.files()
        assert_fails(self.attempt(*flags, **keys), *words, status=status)
        assert self.files() == before

    def assert_trains_as(self, expected, *flags, **keys):
        """`expected` is the result of train_in_numpy."""
        report = self.train(*flags, **keys)
        assert_epochs(report, expected[1])
        assert_weights(self.tuned(), expected[0])
        return report

    def files(self):
        """The contents of every file except the config, by name."""
        paths = (path for path in self.folder.iterdir() if path.name != "config.json")
        return {path.name: path.read_bytes() for path in paths if path.is_file()}
