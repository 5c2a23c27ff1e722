"""Trains a case with PyTorch, through an interface like tenon.Trainer's."""

import torch

# These would be imported on first use. Importing them now keeps them in the memory baseline.
import torch._dynamo
import torchvision  # noqa: F401

from peers.runtimes import Array
from training.case import Optimizer, TrainingCase


def load_network(case: TrainingCase) -> torch.nn.Module:
    """In inference mode, as tenon trains it: frozen statistics and no dropout."""
    return torch.load(case.stem.with_suffix(".pt"), weights_only=False).eval()


def make_optimizer(
    network: torch.nn.Module, chosen: Optimizer, fused: bool
) -> torch.optim.Optimizer:
    kind = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam, "adamw": torch.optim.AdamW}
    settings = dict(chosen.settings)
    settings.pop("clip_norm", None)
    rate = settings.pop("learning_rate")
    return kind[chosen.name](network.parameters(), lr=rate, fused=fused, **settings)


class TorchTrainer:
    def __init__(
        self, case: TrainingCase, *, channels_last: bool = False, fused: bool = False
    ) -> None:
        self._layout = torch.channels_last if channels_last else torch.preserve_format
        self.network = load_network(case).to(memory_format=self._layout)
        self._clip_norm = case.optimizer.settings.get("clip_norm")
        self._optimizer = make_optimizer(self.network, case.optimizer, fused)

    def step(self, inputs: Array, classes: Array) -> float:
        loss = self.compute_gradients(inputs, classes)
        self.apply_gradients()
        return loss

    def compute_gradients(self, inputs: Array, classes: Array) -> float:
        return backpropagate(
            self.network, torch.from_numpy(inputs).to(memory_format=self._layout), classes
        )

    def apply_gradients(self) -> None:
        if self._clip_norm:
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), self._clip_norm)
        self._optimizer.step()


def backpropagate(network: torch.nn.Module, inputs: torch.Tensor, classes: Array) -> float:
    """Replaces the network's gradients, and returns the loss."""
    network.zero_grad()
    loss = torch.nn.functional.cross_entropy(network(inputs), torch.from_numpy(classes))
    loss.backward()
    return float(loss.item())
