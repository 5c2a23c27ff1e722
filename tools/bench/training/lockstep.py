"""Follows a PyTorch run, and compares each step that tenon takes from the same weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch

from peers.runtimes import Array, Arrays
from training.case import TrainingCase
from training.kinks import KinkMatcher, has_pool_tie
from training.pairing import Pairing
from training.pytorch import TorchTrainer, backpropagate, load_network

# Both are fractions of the norm of all gradients together.
ZERO = 1e-12  # A float64 gradient below this is analytically zero, like an attention key's bias.
SCALE_OF_ZERO = 1e-3  # The error in such a gradient is measured relative to this.


@dataclass(frozen=True, order=True)
class Error:
    relative: float
    parameter: str


@dataclass(frozen=True)
class Step:
    loss: float
    gradient: Error
    update: Error
    moved_units: int
    plain_gradient: Error  # Against PyTorch without KinkMatcher.
    torch_gradient: Error  # PyTorch's float32 against its own float64, without KinkMatcher.


def norm(array: Array) -> float:
    return float(np.sqrt(np.square(array, dtype=np.float64).sum()))


def relative(difference: float, scale: float) -> float:
    """Infinite for a NaN or a scale of zero, so that neither passes."""
    return abs(difference) / scale if scale > 0 and np.isfinite(difference) else np.inf


def worst_error(found: Arrays, expected: Arrays, scales: dict[str, float]) -> Error:
    return max(
        Error(relative(norm(found[name] - expected[name]), scale), name)
        for name, scale in scales.items()
    )


def gradient_scales(exact: Arrays) -> dict[str, float]:
    norms = {name: norm(gradient) for name, gradient in exact.items()}
    whole = norm(np.array(list(norms.values())))
    return {name: n if n > ZERO * whole else SCALE_OF_ZERO * whole for name, n in norms.items()}


def values_of(network: torch.nn.Module) -> dict[str, Array]:
    return {name: value.detach().numpy().copy() for name, value in network.named_parameters()}


def gradients_of(network: torch.nn.Module) -> dict[str, Array]:
    return {name: value.grad.numpy().copy() for name, value in network.named_parameters()}


def as_float64(inputs: Array) -> torch.Tensor:
    return torch.from_numpy(inputs.astype(np.float64) if inputs.dtype == np.float32 else inputs)


def tie_free_batches(case: TrainingCase, exact: torch.nn.Module) -> Iterator[tuple[Array, Array]]:
    """Takes each batch from twice as many samples, preferring those with no max-pool near-tie."""
    size = case.batch_size
    for start in count(0, 2 * size):
        inputs, classes = case.samples(start, 2 * size)
        rows = np.argsort(has_pool_tie(exact, as_float64(inputs)), kind="stable")[:size]
        yield inputs[rows], classes[rows]


class Lockstep:
    def __init__(self, case: TrainingCase, threads: int) -> None:
        self._torch = TorchTrainer(case)
        self._exact = load_network(case).double()
        self._tenon = case.trainer(threads)
        self._pairing = Pairing(self._tenon.parameters(), values_of(self._torch.network))
        self._batches = tie_free_batches(case, self._exact)

    def step(self) -> Step:
        network = self._torch.network
        self._exact.load_state_dict(network.state_dict())
        batch = inputs, classes = next(self._batches)
        before = values_of(network)
        self._tenon.set_parameters(self._pairing.from_torch(before))
        loss = self._tenon.compute_gradients(*batch).loss
        found = self._pairing.to_torch(self._tenon.gradients())

        backpropagate(self._exact, as_float64(inputs), classes)
        exact = gradients_of(self._exact)
        scales = gradient_scales(exact)
        kinks = KinkMatcher(found)
        with kinks.applied_to(network):
            self._torch.compute_gradients(*batch)
        expected = gradients_of(network)
        expected_loss = self._torch.compute_gradients(*batch)
        plain = gradients_of(network)
        return Step(
            loss=relative(loss - expected_loss, expected_loss),
            gradient=worst_error(found, expected, scales),
            update=self._update_error(before, plain),
            moved_units=kinks.moved,
            plain_gradient=worst_error(found, plain, scales),
            torch_gradient=worst_error(plain, exact, scales),
        )

    def _update_error(self, before: Arrays, gradients: Arrays) -> Error:
        """Gives both optimisers the same gradients. Each keeps its own state between steps."""
        self._tenon.set_gradients(self._pairing.from_torch(gradients))
        self._tenon.apply_gradients()
        self._torch.apply_gradients()
        expected = values_of(self._torch.network)
        scales = {name: norm(expected[name] - before[name]) for name in before}
        return worst_error(self._pairing.to_torch(self._tenon.parameters()), expected, scales)


def free_run(case: TrainingCase, threads: int, steps: int) -> list[tuple[float, float]]:
    """Returns tenon's and PyTorch's loss at each step, with each training its own weights."""
    tenon, peer = case.trainer(threads), TorchTrainer(case)
    size = case.batch_size
    batches = (case.samples(step * size, size) for step in range(steps))
    return [(tenon.step(*batch).loss, peer.step(*batch)) for batch in batches]
